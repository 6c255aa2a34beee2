/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Whether the GPU has a driver whose jobs we see. The scheduler's tracepoint is
 * no proof of that: a kernel may have drm_sched, and a driver that does without.
 */
#ifndef INVPKG_GPU_DRIVER_H
#define INVPKG_GPU_DRIVER_H

#include <linux/device.h>

/* A driver on drm_sched is bound to a Mali, or that of any GPU has shown itself by a job. */
extern bool invpkg_driver_scheduled;

static inline void invpkg_driver_saw_job(void)
{
	if (unlikely(!READ_ONCE(invpkg_driver_scheduled)))
		WRITE_ONCE(invpkg_driver_scheduled, true);
}

/* For any device on the platform bus, under its lock. */
void invpkg_driver_bound(struct device *dev);
void invpkg_driver_leaving(struct device *dev);
/* False if there is no scheduler to watch, or the Mali's driver is known to do without it. */
bool invpkg_driver_may_be_followed(void);

#endif /* INVPKG_GPU_DRIVER_H */
