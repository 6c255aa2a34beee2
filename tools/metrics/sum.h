/* SPDX-License-Identifier: GPL-2.0 */
/* Events and the terms of formulas share these functions, which sum cells into a figure. */
#ifndef METRICS_SUM_H
#define METRICS_SUM_H

#include "counts.h"

#define NOT_PER_CORE		"it is not kept per core type"
#define NONE_IN_TURNS		"not a true 0: none came in its turns, but some may have between them"

/* Walk the set bits of a mask of core types. */
#define for_each_core(core, mask) \
	for (unsigned int left = mask, core; left && (core = __builtin_ctz(left), 1); \
	     left &= left - 1)

/* total.c */

/* Counts from two core types add only if the event means the same on both. */
bool event_adds(const struct event *event, unsigned int core_a, unsigned int core_b);
/* Returns an absent figure unless every core type in @cores has the quantity, in one family. */
struct figure total_check(const struct core_support *support, unsigned int cores);
/* Returns a mask of the core type as which counts that never ran are read. */
unsigned int first_core_with(const struct core_support *support, const struct plan *plan);

/* counts.c */

struct cell_sum {
	uint64_t value, shared, samples;
	double counted, run;
	/* @scaled is extrapolated to @run_seen, the run time of the cells that counted at all. */
	double scaled, run_seen;
	/* The variance of @scaled, from the cells that took turns. */
	double variance;
	const char *reason;
	/* The caveat of the event on one of the core types that it ran on, or NULL. */
	const char *caveat;
	/* One cell has neither a count nor a time, so nobody knows how much is missing. */
	bool hole;
	/* One cell is 0 for an event that a hypervisor may have filtered. */
	bool doubtful_zero;
};

static inline bool is_sampled(const struct counts *counts, const struct event *event)
{
	return counts->sampled && event->scope != SCOPE_GPU;
}

/* The core types that @counts ran on, or only @core if that is not CORE_ALL. */
unsigned int counts_cores(const struct counts *counts, int core);
void cell_sum_add(struct cell_sum *sum, const struct counts *counts, const struct event *event,
		  unsigned int slot, unsigned int core);
struct figure cell_sum_read(const struct cell_sum *sum, const struct counts *counts,
			    const struct event *event);

#endif
