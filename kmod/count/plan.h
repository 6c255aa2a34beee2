/* SPDX-License-Identifier: GPL-2.0 */
/* A plan is what the switch hook needs to know of a session: what to count, and for whom. */
#ifndef INVPKG_COUNT_PLAN_H
#define INVPKG_COUNT_PLAN_H

#include "pmu/event.h"
#include "store/access.h"

#define INVPKG_NO_COUNTER U8_MAX

/* A round is the events of a session that are on the counters at the same time. */
struct invpkg_round {
	u64 key[INVPKG_MAX_COUNTERS];
	/*
	 * A number other than 0, which rounds share if they program a core type's
	 * counters alike.
	 */
	u64 shape;
	/* Masks: the counters that it uses, and the base set's that it turns to other events. */
	u8 counters;
	u8 borrowed;
	/* Each event's counter, or INVPKG_NO_COUNTER if its group is not in this round. */
	u8 counter_of[INVPKG_MAX_EVENTS];
};

/* A session's rounds on one core type. With more than one, they take turns: see rotation.h. */
struct invpkg_layout {
	struct invpkg_round *rounds;
	unsigned int nr_rounds;
	/* Where this core type's counts begin among a member's words. */
	unsigned int offset;
	/*
	 * The counters that a privileged session leaves to perf. Unprivileged ones may
	 * not take them.
	 */
	u8 spared;
	/* What the perf events of its own counters were created to count. */
	struct invpkg_code code[INVPKG_MAX_COUNTERS];
};

/* All of it is fixed once the session is open. */
struct invpkg_plan {
	struct invpkg_layout layout[INVPKG_MAX_CORE_TYPES];
	const struct invpkg_viewer *owner;
	/* The page of a thread that may read the registers itself, and the address of its code. */
	struct invpkg_self_page *page;
	u64 actions;
	unsigned int nr_events;
	/* The size of a member's counts on all core types, in 64-bit words. */
	unsigned int nr_words;
	/* NULL unless the session has a timeline; and then where a member's track begins in it. */
	struct invpkg_timeline *timeline;
	unsigned int track_offset;
	/* The CPUs to count on, or NULL for all. */
	const struct cpumask *cpus;
	/* NULL unless the session keeps a sum for each CPU: see cpu_sums.h. */
	struct invpkg_cpu_sums __percpu *cpu_sums;
	bool rotates;
	bool measures_gpu;
};

#endif /* INVPKG_COUNT_PLAN_H */
