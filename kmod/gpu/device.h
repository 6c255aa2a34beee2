/* SPDX-License-Identifier: GPL-2.0 */
#ifndef INVPKG_GPU_DEVICE_H
#define INVPKG_GPU_DEVICE_H

#include <linux/device.h>

#include "gpu.h"

/* Whether we can count the units of a device with this driver. Hold the device's lock. */
bool invpkg_gpu_is_countable(struct device *dev);
/* These two need that lock too. The second is for a Mali, and asks if its driver uses drm_sched. */
bool invpkg_gpu_is_mali(struct device *dev);
bool invpkg_gpu_has_scheduler(struct device *dev);
/* For a machine with no such device: says what it has instead. Takes devices' locks. */
void invpkg_gpu_explain_absence(struct invpkg_gpu_info *info);
void invpkg_gpu_set_names(struct invpkg_gpu_info *info, struct device *dev);
__printf(3, 4) void invpkg_gpu_set_absent(struct invpkg_gpu_info *info,
					  enum invpkg_gpu_absence absent, const char *format, ...);

#endif /* INVPKG_GPU_DEVICE_H */
