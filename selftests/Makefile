# SPDX-License-Identifier: GPL-2.0
#
# AREA/NAME.c becomes the program NAME, and AREA/NAME.f90 NAME-f90. Scripts and
# data are copied beside them, so that the output directory runs on any board.
# An area's local.mk may set flags for one program:
#	$(O)/AREA/NAME: private EXTRA = -fopenmp

include ../tools/config.mk

# A kernel tree's tools/testing/selftests; by default, from Debian's source package.
KSELFTEST	?= $(shell board/fetch-harness)
KSELFTEST	:= $(if $(filter clean uninstall,$(MAKECMDGOALS)),,$(KSELFTEST))
AREAS		?= $(filter-out board fuzz lib packaging $(SKIP),$(patsubst %/,%,$(wildcard */)) examples)
destination	:= $(DESTDIR)$(LIBEXECDIR)/invpkg/selftests

all_cflags	+= -I. -idirafter $(KSELFTEST)
flags		:= $(call remember,flags,$(CC) $(all_cflags) $(all_ldflags))
tools		:= $(out)/tools

# The library's examples build as if they were the area examples/.
vpath examples/% ../tools/lib
sources		= $(wildcard $(AREAS:%=%/*.$1)) \
		  $(patsubst ../tools/lib/%,%,$(wildcard $(AREAS:%=../tools/lib/%/*.$1)))
c_programs	:= $(patsubst %.c,$(O)/%,$(call sources,c))
f_programs	:= $(patsubst %.f90,$(O)/%-f90,\
			$(if $(shell command -v $(firstword $(FC))),$(call sources,f90)))
helpers		:= $(patsubst %.c,$(O)/%.o,$(wildcard lib/*.c))
data		:= $(addprefix $(O)/,$(shell find $(wildcard $(AREAS)) lib -type f \
			! -name '*.[chS]' ! -name '*.f90' ! -name '*.mk'))
outputs		= $(c_programs) $(f_programs) $(data) $(GENERATED)

$(O)/examples/%: private EXTRA = -fopenmp
include $(wildcard $(AREAS:%=%/local.mk))

# The tools come first, in a make of their own, so that this one sees their age.
all:
	@$(MAKE) -C ../tools O=$(out)
	@$(MAKE) O=$(out) programs

programs: $(outputs)
	@:

$(O)/%.o: %.c $(flags)
	$(call show,CC) $(CC) $(all_cflags) -MMD -MP -MT $@ -c -o $@ $<

$(O)/helpers.a: $(helpers) $(call remember,members,$(helpers))
	$(call show,AR) $(RM) $@; $(AR) qcs $@ $(helpers)

# Unit tests reach into the command's own code.
$(filter $(O)/unit/%,$(c_programs)): $(tools)/tools.a

$(c_programs): $(O)/%: %.c $(O)/helpers.a $(tools)/libinvpkg.a $(flags) $(wildcard $(AREAS:%=%/local.mk))
	$(call show,CC) $(CC) $(all_cflags) $(EXTRA) -MMD -MP -MT $@ -c -o $@.o $< && \
		$(CC) $(all_ldflags) -o $@ $@.o $(filter %.o,$^) -Wl,--start-group $(filter %.a,$^) \
		-Wl,--end-group $(EXTRA) $(if $(filter -static,$(EXTRA)),,$(all_libs))

$(O)/invpkg.o: $(wildcard ../tools/lib/*.f90) $(flags)
	$(call show,FC) $(FC) $(FFLAGS) -Wall -J$(O) -c -o $@ $<

$(f_programs): $(O)/%-f90: %.f90 $(O)/invpkg.o $(tools)/libinvpkg.a
	$(call show,FC) $(FC) $(FFLAGS) -Wall -I$(O) -J$(@D) $(LDFLAGS) -o $@ $^ $(EXTRA) $(lib_libs)

$(data): $(O)/%: %
	@mkdir -p $(@D); cp -f $< $@

# libFuzzer's targets. fuzz/run builds these with the compiler and flags that they need.
$(O)/fuzz/%: fuzz/%.c $(tools)/tools.a $(tools)/libinvpkg.a $(flags)
	$(call show,CC) $(CC) $(all_cflags) $(all_ldflags) -fsanitize=fuzzer -o $@ $< \
		$(filter %.a,$^) $(all_libs)

install: all
	mkdir -p $(destination)
	@cd $(O) && cp -p --parents $(outputs:$(O)/%=%) $(abspath $(destination))

uninstall:
	$(RM) -r $(destination)

# For the linters: one flag a line, valid in any directory.
print-cflags:
	@printf '%s\n' $(patsubst -I.%,-I$(CURDIR)/.%,$(all_cflags)) | sed 's/"/\\"/g'

.PHONY: programs print-cflags
-include $(helpers:.o=.d) $(c_programs:=.d)
