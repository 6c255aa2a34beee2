/* SPDX-License-Identifier: GPL-2.0 */
/* Recognises a Mali and its driver, and says why its units cannot be counted. */
#ifndef INVPKG_GPU_DEVICE_H
#define INVPKG_GPU_DEVICE_H

#include <linux/device.h>

#include "gpu.h"

/* Hold the device's lock for these three. */
bool invpkg_gpu_is_bound_to(struct device *dev, const char *driver);
bool invpkg_gpu_is_mali(struct device *dev);
/* Whether the driver of a Mali is one that uses drm_sched. */
bool invpkg_gpu_has_scheduler(struct device *dev);

/* For a machine where @driver has no GPU: says what it has instead. Takes devices' locks. */
void invpkg_gpu_explain_absence(struct invpkg_gpu_info *info, const char *driver);
void invpkg_gpu_set_names(struct invpkg_gpu_info *info, struct device *dev);
__printf(3, 4) void invpkg_gpu_set_absent(struct invpkg_gpu_info *info,
					  enum invpkg_gpu_absence absent, const char *format, ...);

#endif /* INVPKG_GPU_DEVICE_H */
