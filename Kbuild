# SPDX-License-Identifier: GPL-2.0
invpkg_root := $(dir $(lastword $(MAKEFILE_LIST)))
invpkg_objects = $(patsubst $(invpkg_root)%.c,%.o,$(wildcard $(addprefix $(invpkg_root),$(1))))

include $(invpkg_root)kmod/util/probes.mk

obj-m := invpkg.o
invpkg-y := $(call invpkg_objects,kmod/main.c \
		$(patsubst %,kmod/%/*.c,util pmu store count session abi))
invpkg-$(CONFIG_ARM) += $(call invpkg_objects,kmod/pmu/arm/*.c)
invpkg-$(CONFIG_ARM64) += $(call invpkg_objects,kmod/pmu/arm64/*.c)
invpkg-y += $(filter-out kmod/gpu/jobs.o,$(call invpkg_objects,kmod/gpu/*.c))
ccflags-y += -I$(invpkg_root) -I$(invpkg_root)kmod

# INVPKG_NO_DRM=1 leaves out what needs DRM, even on a kernel that has it.
ifneq ($(if $(INVPKG_NO_DRM),,$(CONFIG_DRM_SCHED)),)
invpkg-y += $(call invpkg_objects,kmod/gpu/jobs.c \
		$(if $(have_gate),kmod/gpu/panfrost/*.c,kmod/gpu/old_panfrost/*.c))
ccflags-y += -DINVPKG_HAVE_DRM
endif
