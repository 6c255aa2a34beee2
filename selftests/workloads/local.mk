# SPDX-License-Identifier: GPL-2.0
# On arm64 the loop is the whole program: no loader and no C library run.
ifneq ($(findstring aarch64,$(shell $(CC) -dumpmachine)),)
$(O)/workloads/loop: private EXTRA = -static -nostartfiles
$(O)/workloads/mix: private EXTRA = -static
endif

$(O)/workloads/region-cases: private EXTRA = -fopenmp
$(O)/workloads/two-functions: private EXTRA = -O1 -g -fPIE -pie -fno-omit-frame-pointer
$(O)/workloads/callers: private EXTRA = -O2 -g -fomit-frame-pointer

# One program as distributions ship it: stripped, and its debug file.
OBJCOPY ?= $(shell $(CC) -print-prog-name=objcopy)
GENERATED += $(addprefix $(O)/workloads/changing-code.,stripped debug)
$(O)/workloads/changing-code: private EXTRA = -g -Wl,--build-id
$(O)/workloads/changing-code.stripped: $(O)/workloads/changing-code
	$(call show,GEN) $(OBJCOPY) --strip-all $< $@
$(O)/workloads/changing-code.debug: $(O)/workloads/changing-code
	$(call show,GEN) $(OBJCOPY) --only-keep-debug $< $@
