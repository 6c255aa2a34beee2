/* SPDX-License-Identifier: GPL-2.0 */
/* One CPU's counters. Only that CPU touches them, with interrupts off. */
#ifndef INVPKG_PMU_COUNTERS_H
#define INVPKG_PMU_COUNTERS_H

#include "core_type.h"

/* A mask has a bit for each counter. */
struct invpkg_counters {
	/* Counting what is wanted of them, since the slice began. */
	u8 active;
	/* The base set's, and those of them that no session has borrowed just now. */
	u8 base;
	u8 own;
	/* Those that the module asks perf for. */
	u8 held;
	/* A session on the running thread could not have its counters for this slice. */
	bool contested;
	/* perf moved these to counters that we cannot program. */
	u8 misplaced;
	/* The registers can be programmed. */
	bool direct;
	/* They must be read through the perf driver. */
	bool careful;
	/* Without the base set, no slice is fully counted. */
	bool installed;

	/*
	 * An active counter's event, and its total when the slice began. The others
	 * have one that stays at 0, so that a reader need not test each counter.
	 */
	struct perf_event *counting[INVPKG_MAX_COUNTERS];
	u64 last[INVPKG_MAX_COUNTERS];

	struct perf_event *event[INVPKG_MAX_COUNTERS];
	/* What each counter counts now, and what the base set has it count. */
	u64 key[INVPKG_MAX_COUNTERS];
	u64 base_key[INVPKG_MAX_COUNTERS];
};

/* Counters on their way between reserve.h and a CPU. Zero it to begin. */
struct invpkg_reservation {
	struct perf_event *event[INVPKG_MAX_COUNTERS];
};

void invpkg_counters_init(struct invpkg_counters *counters);
/* A NULL @type is an offline CPU's. @events: in, the ones to use; out, those to release. */
void invpkg_counters_install(struct invpkg_counters *counters, const struct invpkg_type *type,
			  struct invpkg_reservation *reservation);

/* Call between slices: what a counter counted since it was last read is dropped if it changes. */
void invpkg_counters_program(struct invpkg_counters *counters, unsigned long mask, const u64 *key);
/* Whether a round can have the counters in @mask count @key, when other rounds have @taken theirs. */
static inline bool invpkg_counters_available(const struct invpkg_counters *counters, unsigned int mask,
					  const u64 *key, unsigned int taken)
{
	/* On the portable path a counter counts what it was created to count. */
	const u64 *fixed_key = counters->direct ? counters->key : counters->base_key;
	unsigned int fixed = mask & (counters->direct ? taken : ~counters->base);

	for (; fixed; fixed &= fixed - 1)
		if (fixed_key[__ffs(fixed)] != key[__ffs(fixed)])
			return false;
	return !(mask & ~counters->held);
}

/* Makes @wanted the active counters, as far as they have counters. */
bool invpkg_counters_activate(struct invpkg_counters *counters, unsigned int wanted);
/* Reads all through the perf driver. A counter that has lost its counter stops being active. */
void invpkg_counters_read_carefully(struct invpkg_counters *counters, u64 *total);

#endif /* INVPKG_PMU_COUNTERS_H */
