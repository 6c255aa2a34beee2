/* SPDX-License-Identifier: GPL-2.0 */
/* One CPU's counters. Only that CPU touches them, with interrupts off. */
#ifndef INVPKG_PMU_COUNTERS_H
#define INVPKG_PMU_COUNTERS_H

#include "arch.h"
#include "core_type.h"
#include "rivals.h"

/* Each u8 is a mask, with a bit for each counter. A switch reads only as far as @counting. */
struct invpkg_counters {
	/* These have counted the wanted event since the slice began. */
	u8 active;
	/* The base set's counters, and those of them that no session has borrowed just now. */
	u8 base;
	u8 own;
	/* The counters that the core type wants, whether or not perf has given them. */
	u8 held;
	/* A session on the running thread could not have its counters for this slice. */
	bool contested;
	/* The module programs the registers itself. Otherwise it is on the portable path. */
	bool direct;
	/* The counters must be read through the perf driver, and not from their registers. */
	bool careful;
	/* The base set is in place. While it is not, run time counts as not covered. */
	bool installed;

	/* A counter that is not active has a dummy event that stays at 0, which spares a test. */
	struct invpkg_counting counting[INVPKG_MAX_COUNTERS];

	struct perf_event *event[INVPKG_MAX_COUNTERS];
	/* What each counter counts now, and what the base set has it count. */
	u64 key[INVPKG_MAX_COUNTERS];
	u64 base_key[INVPKG_MAX_COUNTERS];

	/* perf has moved these to fixed-function hardware, which cannot count their event. */
	u8 misplaced;
	/* No overflow interrupt extends the counters, so they must be rewound. */
	bool may_wrap;
	/* The counters that perf may displace, and those of them that have been given up. */
	u8 flexible;
	u8 yielded;
	struct invpkg_rivals rivals;
	/* For an active flexible counter, invpkg_time_displaced() when it became active. */
	u64 displaced[INVPKG_MAX_COUNTERS];
};

/* Counters on their way between reserve.h and a CPU. Zero it to begin. */
struct invpkg_reservation {
	struct perf_event *event[INVPKG_MAX_COUNTERS];
	u8 yielded;
};

void invpkg_counters_init(struct invpkg_counters *counters);
/*
 * Makes the CPU use the counters in @reservation, and leaves there the ones that it no
 * longer needs. @type is NULL for a CPU that is going offline.
 */
void invpkg_counters_install(struct invpkg_counters *counters, const struct invpkg_type *type,
			     struct invpkg_reservation *reservation);

/*
 * Makes the counters in @mask count @key. Call it between slices, since a counter that
 * changes loses what it has counted since it was last read.
 */
void invpkg_counters_program(struct invpkg_counters *counters, unsigned long mask, const u64 *key);
/* Whether the counters in @mask can count @key, when other rounds have those in @taken. */
static inline bool invpkg_counters_available(const struct invpkg_counters *counters,
					     unsigned int mask, const u64 *key, unsigned int taken)
{
	/* On the portable path a counter counts what it was created to count. */
	const u64 *fixed_key = counters->direct ? counters->key : counters->base_key;
	unsigned int fixed = mask & (counters->direct ? taken : ~counters->base);

	for (; fixed; fixed &= fixed - 1)
		if (fixed_key[__ffs(fixed)] != key[__ffs(fixed)])
			return false;
	return !(mask & ~counters->held);
}

/* Makes @wanted the active counters. Returns false if some of them could not be had. */
bool invpkg_counters_activate(struct invpkg_counters *counters, unsigned int wanted);

/* This serves the portable path, and the direct one where an NMI may rewrite a register. */
static __always_inline bool invpkg_read_through_driver(struct perf_event *event, u64 *total)
{
	if (unlikely(event->state != PERF_EVENT_STATE_ACTIVE))
		return false;
	event->pmu->read(event);
	*total = local64_read(&event->count);
	return true;
}

/* Reads through the perf driver. A counter that is or was away stops being active. */
void invpkg_counters_read_carefully(struct invpkg_counters *counters, u64 *total);
/* Rewinds the counters that are due, if any. One that may have wrapped stops being active. */
bool invpkg_counters_rewind(struct invpkg_counters *counters);

#endif /* INVPKG_PMU_COUNTERS_H */
