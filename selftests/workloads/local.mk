# SPDX-License-Identifier: GPL-2.0
# On arm64 the loop is the whole program: no loader and no C library run.
ifneq ($(findstring aarch64,$(shell $(CC) -dumpmachine)),)
$(O)/workloads/loop: private EXTRA = -static -nostartfiles
$(O)/workloads/mix: private EXTRA = -static
endif

$(O)/workloads/region-cases: private EXTRA = -fopenmp
$(O)/workloads/two-functions: private EXTRA = -O1 -g -fPIE -pie -fno-omit-frame-pointer
