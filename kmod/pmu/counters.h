/* SPDX-License-Identifier: GPL-2.0 */
/* One CPU's counters. Only that CPU touches them, with interrupts off. */
#ifndef INVPKG_PMU_COUNTERS_H
#define INVPKG_PMU_COUNTERS_H

#include "core_type.h"

/* A mask has a bit for each slot. */
struct invpkg_slots {
	/* Counting what is wanted of them, since the slice began. */
	u8 active;
	/* The base set's, and those of them that no session has borrowed just now. */
	u8 base;
	u8 own;
	/* Those that the module asks perf for. */
	u8 held;
	/* A session on the running thread could not have its slots for this slice. */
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
	 * An active slot's event, and its total when the slice began. The others
	 * have one that stays at 0, so that a reader need not test each slot.
	 */
	struct perf_event *source[INVPKG_MAX_COUNTERS];
	u64 last[INVPKG_MAX_COUNTERS];

	struct perf_event *event[INVPKG_MAX_COUNTERS];
	/* What each slot counts now, and what the base set has it count. */
	u64 key[INVPKG_MAX_COUNTERS];
	u64 base_key[INVPKG_MAX_COUNTERS];
};

void invpkg_slots_init(struct invpkg_slots *slots);
/* A NULL @type is an offline CPU's. @events: in, the ones to use; out, those to release. */
void invpkg_slots_install(struct invpkg_slots *slots, const struct invpkg_type *type,
			  struct perf_event **events);

/* Call between slices: what a slot counted since it was last read is dropped if it changes. */
void invpkg_slots_program(struct invpkg_slots *slots, unsigned long mask, const u64 *key);
/* Whether a round can have the slots in @mask count @key, when other rounds have @taken theirs. */
static inline bool invpkg_slots_available(const struct invpkg_slots *slots, unsigned int mask,
					  const u64 *key, unsigned int taken)
{
	/* On the portable path a slot counts what it was created to count. */
	const u64 *fixed_key = slots->direct ? slots->key : slots->base_key;
	unsigned int fixed = mask & (slots->direct ? taken : ~slots->base);

	for (; fixed; fixed &= fixed - 1)
		if (fixed_key[__ffs(fixed)] != key[__ffs(fixed)])
			return false;
	return !(mask & ~slots->held);
}

/* Makes @wanted the active slots, as far as they have counters. */
void invpkg_slots_activate(struct invpkg_slots *slots, unsigned int wanted);
/* Reads all through the perf driver. A slot that has lost its counter stops being active. */
void invpkg_slots_read_carefully(struct invpkg_slots *slots, u64 *total);

#endif /* INVPKG_PMU_COUNTERS_H */
