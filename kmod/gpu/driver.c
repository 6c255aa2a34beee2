// SPDX-License-Identifier: GPL-2.0
/* Remembers whether, and since when, the GPU's driver has been one whose jobs we see. */
#include <linux/ktime.h>

#include "device.h"
#include "driver.h"
#include "sched_probe.h"

bool invpkg_driver_scheduled __read_mostly;
/* When a Mali last had a driver without drm_sched: U64_MAX while it has, and 0 if never. */
static atomic64_t unseen_until_ns;

void invpkg_driver_bound(struct device *dev)
{
	if (!dev->driver || !invpkg_gpu_is_mali(dev))
		return;
	if (invpkg_gpu_has_scheduler(dev))
		WRITE_ONCE(invpkg_driver_scheduled, true);
	else
		atomic64_set(&unseen_until_ns, U64_MAX);
}

void invpkg_driver_leaving(struct device *dev)
{
	if (!invpkg_gpu_is_mali(dev))
		return;
	if (invpkg_gpu_has_scheduler(dev))
		WRITE_ONCE(invpkg_driver_scheduled, false);
	else
		atomic64_set(&unseen_until_ns, ktime_get_ns());
}

bool invpkg_driver_may_be_followed(void)
{
	return invpkg_jobs_traced() && atomic64_read(&unseen_until_ns) != U64_MAX;
}

bool invpkg_gpu_jobs_counted(const struct invpkg_gpu_package *package, u64 since_ns)
{
	if (since_ns < (u64)atomic64_read(&unseen_until_ns))
		return false;
	return package || (READ_ONCE(invpkg_driver_scheduled) && invpkg_jobs_traced());
}
