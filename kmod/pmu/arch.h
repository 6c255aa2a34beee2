/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What an architecture provides for the direct path, on which the module reads and
 * programs the registers itself. Without that, it takes the portable path, and reads
 * every counter through the perf driver.
 */
#ifndef INVPKG_PMU_ARCH_H
#define INVPKG_PMU_ARCH_H

#include <linux/perf_event.h>

#include "uapi/invpkg.h"

/* An event that is being counted, and its total when the slice began. */
struct invpkg_counting {
	struct perf_event *event;
	u64 last;
};

#ifdef CONFIG_ARM64
#include "pmu/arm64/registers.h"
#else

#include <linux/sched/clock.h>

#ifdef CONFIG_ARM
#include "pmu/arm/registers.h"
#else

/* Run time is kept in this clock's ticks. The two forms agree where both are allowed. */
static inline u64 invpkg_clock(void) { return local_clock(); }
static inline u64 invpkg_clock_quick(void) { return local_clock(); }
static inline u64 invpkg_clock_hz(void) { return NSEC_PER_SEC; }

/* On the CPU itself: fills in what its registers tell. True if it can take the direct path. */
static inline bool invpkg_arch_identify(struct invpkg_core_type *info) { return false; }
/* On the CPU itself: whether it needs the slower, safer way to read counters and the clock. */
static inline bool invpkg_arch_needs_care(void) { return true; }

/*
 * Returns the event's key: a number that is equal for events that count the same
 * thing, or 0 if the core lacks this one. On the direct path it is also what
 * invpkg_arch_program() takes.
 */
static inline u64 invpkg_arch_key(const struct invpkg_core_type *info,
				  const struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	/* Intel's AnyThread bit would count the sibling CPU's tasks too. */
	if (IS_ENABLED(CONFIG_X86) && attr->type >= PERF_TYPE_RAW && attr->config & BIT(21))
		return 0;
	return attr->config | (u64)attr->type << 52 | (u64)attr->exclude_user << 61 |
	       (u64)attr->exclude_kernel << 62 | BIT_ULL(63);
}

/* The number of the Arm event that a key counts, or 0. */
static inline u16 invpkg_arch_code(u64 key) { return 0; }
static inline bool invpkg_arch_is_cycles(u64 key) { return false; }
static inline bool invpkg_arch_is_instructions(u64 key) { return false; }
/* Whether the event is on a counter that can count anything else. */
static inline bool invpkg_arch_can_retype(const struct perf_event *event) { return false; }

/* Initialises an event that reads as 0. */
#define INVPKG_ARCH_ZERO_EVENT {}

/*
 * These need interrupts off, and fail if an event has no counter. A read may take the same
 * amount off an event's total and off its @last, so only their difference has a meaning.
 */
static inline bool invpkg_arch_read(struct invpkg_counting *counting, u64 *total, unsigned int nr)
{
	return false;
}

static inline bool invpkg_arch_program(struct perf_event *event, u64 key) { return false; }
/* Call between programming counters and reading them. */
static inline void invpkg_arch_sync(void) {}

#endif /* CONFIG_ARM */

/* What lets user space read the counters; INVPKG_SELF_GRANT is our pattern. */
static inline u64 invpkg_arch_user_access(void) { return 0; }
static inline void invpkg_arch_set_user_access(u64 value) {}
/*
 * Fills in the step by which a self-reader gets what the event has counted since its total
 * was @total. Returns false if the event has no counter.
 */
static inline bool invpkg_arch_self_step(struct perf_event *event, u64 total,
					 struct invpkg_self_step *step)
{
	return false;
}

#endif /* CONFIG_ARM64 */
#endif /* INVPKG_PMU_ARCH_H */
