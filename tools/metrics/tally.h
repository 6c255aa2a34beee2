/* SPDX-License-Identifier: GPL-2.0 */
/* Summing cells into a reading: shared by events and the terms of formulas. */
#ifndef METRICS_TALLY_H
#define METRICS_TALLY_H

#include "counts.h"

#define DIFFERS_BY_CORE		"it differs between core types"
#define NOT_PER_CORE		"it is not kept per core type"
#define NONE_IN_TURNS		"not a true 0: none came in its turns, but some may have between them"

/* Walk the set bits of a mask of core types. */
#define for_each_core(core, mask) \
	for (unsigned int left = mask, core; left && (core = __builtin_ctz(left), 1); \
	     left &= left - 1)

struct tally {
	uint64_t value, shared, samples;
	double counted, run;
	/* Extrapolated to @run_seen, the run time of the cells that counted at all. */
	double scaled, run_seen;
	/* The variance of @scaled, from the cells that took turns. */
	double variance;
	const char *reason;
	/* A cell has no count, and no time by which to weigh that. */
	bool hole;
};

static inline bool is_sampled(const struct counts *counts, const struct event *event)
{
	return counts->sampled && event_is_cpu_counter(event);
}

/* The core types that the row ran on, or only @core if that is not CORE_ALL. */
unsigned int counts_cores(const struct counts *counts, int core);
void tally_add(struct tally *tally, const struct counts *counts, const struct event *event,
	       unsigned int slot, unsigned int core);
struct figure tally_read(const struct tally *tally, const struct counts *counts,
			 const struct event *event);

#endif
