# SPDX-License-Identifier: GPL-2.0
# libinvpkg and the invpkg command. A directory's local.mk may add to GENERATED.

include config.mk

RST2MAN		?= $(shell command -v rst2man)
UDEVDIR		?= $(PREFIX)/lib/udev/rules.d
SYSTEMDDIR	?= $(PREFIX)/lib/systemd/system
soname		:= libinvpkg.so.0
# From the lowest layer up, above lib. "make lint" checks that no call goes the other way.
folders		:= util metrics source capture analysis output cmd

GENERATED	:= $(O)/metrics/builtin.c
include $(wildcard */local.mk */*/local.mk)

sources		= $(sort $(wildcard $(addsuffix /*.c,$1) $(addsuffix /*/*.c,$1)))
lib_objects	:= $(patsubst %.c,$(O)/%.o,$(wildcard lib/*.c)) $(O)/lib/event_table.o
main_object	:= $(O)/cmd/main.o
tool_objects	:= $(patsubst %.c,$(O)/%.o,$(call sources,$(folders))) \
		   $(patsubst %.c,%.o,$(filter %.c,$(GENERATED)))
objects		:= $(lib_objects) $(tool_objects)
flags		:= $(call remember,flags,$(CC) $(all_cflags) $(all_ldflags) $(static))
members		:= $(call remember,members,$(objects))

pages		:= $(if $(RST2MAN)$(filter uninstall,$(MAKECMDGOALS)),$(wildcard $(top)/Documentation/man/*.rst))
manuals		:= $(pages:$(top)/Documentation/man/%.rst=$(O)/man/%)
command		:= $(O)/bin/invpkg
configured	:= $(patsubst packaging/%.in,$(O)/%,$(wildcard packaging/*.in))
shared		:= $(if $(static),,$(O)/$(soname))

all: $(command) $(shared) $(O)/libinvpkg.a $(O)/tools.a $(configured) $(manuals) \
     $(O)/completion/invpkg

$(lib_objects): private EXTRA = -fPIC -fno-semantic-interposition
# A symbol that is bound at its first call would add the dynamic linker's work to a self-read.
$(O)/lib/self.o: private EXTRA = -fPIC -fno-semantic-interposition -fno-plt

$(O)/%.o: %.c $(flags) | $(GENERATED)
	$(call show,CC) $(CC) $(all_cflags) $(EXTRA) -MMD -MP -MT $@ -c -o $@ $<

$(O)/%.o: $(O)/%.c $(flags)
	$(call show,CC) $(CC) $(all_cflags) $(EXTRA) -MMD -MP -MT $@ -c -o $@ $<

tables := $(wildcard metrics/data/*/*)
$(O)/metrics/builtin.c: metrics/embed.sh $(tables) $(call remember,tables,$(tables))
	$(call show,GEN) sh metrics/embed.sh metrics/data >$@

$(O)/libinvpkg.a: $(lib_objects)
$(O)/tools.a: $(filter-out $(main_object),$(tool_objects))
$(O)/libinvpkg.a $(O)/tools.a: $(members)
	$(call show,AR) $(RM) $@; $(AR) qcs $@ $(filter %.o,$^)

$(O)/$(soname): $(O)/libinvpkg.a lib/libinvpkg.map
	$(call show,LD) $(CC) $(all_ldflags) -shared -Wl,-soname,$(soname) \
		-Wl,-z,defs -Wl,--version-script=lib/libinvpkg.map \
		-o $@ -Wl,--whole-archive $< -Wl,--no-whole-archive $(lib_libs)
	@ln -sf $(soname) $(O)/libinvpkg.so

$(command): $(main_object) $(O)/tools.a $(O)/libinvpkg.a
	$(call show,LD) $(CC) $(all_ldflags) $(static) -o $@ $^ $(all_libs)

substitute = sed -e 's|@VERSION@|$(VERSION)|g; s|@BINDIR@|$(BINDIR)|g; s|@LIBDIR@|$(LIBDIR)|g' \
		 -e 's|@INCLUDEDIR@|$(INCLUDEDIR)|g'
$(configured): $(O)/%: packaging/%.in $(call remember,paths,$(substitute))
	$(call show,GEN) $(substitute) $< >$@

$(O)/completion/invpkg: packaging/invpkg.bash
	$(call show,GEN) cp $< $@

$(O)/man/%: $(top)/Documentation/man/%.rst
	$(call show,MAN) $(RST2MAN) --halt=warning $< $@

# Everything that is installed, as MODE:SOURCE:DIRECTORY.
put = $(foreach file,$2,$1:$(file):$3)
files = $(call put,755,$(command),$(BINDIR)) \
	$(call put,644,$(shared) $(O)/libinvpkg.a,$(LIBDIR)) \
	$(call put,644,$(O)/libinvpkg.pc,$(LIBDIR)/pkgconfig) \
	$(call put,644,$(wildcard lib/invpkg*.h lib/*.f90),$(INCLUDEDIR)) \
	$(call put,644,$(wildcard $(top)/uapi/*.h $(top)/uapi/*.yaml),$(INCLUDEDIR)/invpkg_uapi) \
	$(call put,644,$(O)/completion/invpkg,$(DATADIR)/bash-completion/completions) \
	$(call put,644,packaging/70-invpkg.rules,$(UDEVDIR)) \
	$(call put,644,$(filter %.service,$(configured)) $(wildcard packaging/*.timer),$(SYSTEMDDIR)) \
	$(foreach page,$(manuals),644:$(page):$(MANDIR)/man$(subst .,,$(suffix $(page))))
field = $(word $1,$(subst :, ,$2))
target = $(DESTDIR)$(call field,3,$1)/$(notdir $(call field,2,$1))

define install_file
	install -D -m $(call field,1,$1) $(call field,2,$1) $(call target,$1)

endef

install: all
	$(foreach file,$(files),$(call install_file,$(file)))
	$(if $(shared),ln -sf $(soname) $(DESTDIR)$(LIBDIR)/libinvpkg.so)
	$(if $(DESTDIR),,-ldconfig)

uninstall:
	$(RM) $(foreach file,$(files),$(call target,$(file))) $(DESTDIR)$(LIBDIR)/libinvpkg.so
	[ ! -d $(DESTDIR)$(INCLUDEDIR)/invpkg_uapi ] || rmdir $(DESTDIR)$(INCLUDEDIR)/invpkg_uapi
	$(if $(DESTDIR),,-ldconfig)

-include $(objects:.o=.d)
