# SPDX-License-Identifier: GPL-2.0
# On Arm the loop is the whole program: no loader and no C library run.
machine := $(shell $(CC) -dumpmachine)
ifneq ($(filter aarch64%,$(machine)),)
$(O)/workloads/loop: private EXTRA = -static -nostartfiles
$(O)/workloads/mix: private EXTRA = -static
else ifneq ($(filter arm%,$(machine)),)
$(O)/workloads/loop: private EXTRA = -static -nostartfiles -marm
endif

# Only this one needs OpenGL's headers.
ifneq ($(shell $(call have_header,EGL/egl.h)),1)
c_programs := $(filter-out %/gpu-gl,$(c_programs))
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
