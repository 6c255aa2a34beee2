/* SPDX-License-Identifier: GPL-2.0 */
/* Gets an event from whichever driver has a core type's PMU: perf's, or the module's own. */
#ifndef INVPKG_PMU_DRIVER_H
#define INVPKG_PMU_DRIVER_H

#include "own.h"
#include "perf.h"

static inline struct perf_event *invpkg_driver_create(const struct invpkg_core_type *info,
						      const struct invpkg_code *code,
						      unsigned int cpu, enum invpkg_perf_mode mode)
{
	if (info->flags & INVPKG_CORE_OWN_DRIVER)
		return invpkg_own_create(info, code, cpu, mode != INVPKG_PERF_DISABLED);
	return invpkg_perf_create(code, cpu, mode);
}

static inline void invpkg_driver_release(struct perf_event *event)
{
	if (invpkg_is_own(event))
		invpkg_own_release(event);
	else
		perf_event_release_kernel(event);
}

#endif /* INVPKG_PMU_DRIVER_H */
