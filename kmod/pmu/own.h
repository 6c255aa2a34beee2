/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The module's own driver, for a PMU that perf does not have. Its counters are
 * perf_event structures that perf knows nothing of, filled in as arm_pmu would fill
 * them. So everything that reads or programs a counter serves both kinds.
 */
#ifndef INVPKG_PMU_OWN_H
#define INVPKG_PMU_OWN_H

#include "event.h"

#define INVPKG_OWN_PMU_NAME "invpkg"

#ifdef CONFIG_ARM64

/*
 * Like invpkg_perf_create(), on a CPU of the type that @info describes. Fails with
 * EBUSY if something else has started the PMU, and with EAGAIN while paused.
 */
struct perf_event *invpkg_own_create(const struct invpkg_core_type *info,
				     const struct invpkg_code *code, unsigned int cpu,
				     bool enabled);
/* A CPU's PMU is stopped again when its last event goes. */
void invpkg_own_release(struct perf_event *event);
bool invpkg_is_own(const struct perf_event *event);
/* While paused, no counter is given out. Under invpkg_lock. */
void invpkg_own_pause(bool pause);

int invpkg_own_init(void);
void invpkg_own_exit(void);

#else

static inline struct perf_event *invpkg_own_create(const struct invpkg_core_type *info,
						   const struct invpkg_code *code,
						   unsigned int cpu, bool enabled)
{
	return ERR_PTR(-ENOENT);
}

static inline void invpkg_own_release(struct perf_event *event) {}
static inline bool invpkg_is_own(const struct perf_event *event) { return false; }
static inline void invpkg_own_pause(bool pause) {}
static inline int invpkg_own_init(void) { return 0; }
static inline void invpkg_own_exit(void) {}

#endif /* CONFIG_ARM64 */
#endif /* INVPKG_PMU_OWN_H */
