/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A set of counts belongs to one process, thread, function or interval. Sources
 * fill in its cells, one for each slot and core type. Writers read figures from
 * it, one for each event, and need not look at cells.
 */
#ifndef METRICS_COUNTS_H
#define METRICS_COUNTS_H

#include <stddef.h>

#include "figure.h"
#include "plan.h"

/* This stands in place of the index of a core type, for the total over all of them. */
#define CORE_ALL	(-1)

/* The reason of a cell whose uncounted time went to other events' turns. */
#define REASON_TURNS	"it took turns with other events"

struct cell {
	/* As counted, never scaled. */
	uint64_t value;
	/*
	 * Time counted and time run, in any one unit. Nothing ran on a
	 * core type if @run is 0 in all its cells there. Software counts and
	 * GPU jobs are always exact and may leave both 0.
	 */
	uint64_t counted, run;
	/* What a GPU counter counted while other processes were running too. */
	uint64_t shared;
	/* The variance of @value that the source measured, if the event takes turns. */
	uint64_t variance;
	/* In sampled counts, the number of samples behind @value. */
	uint64_t samples;
	/*
	 * Why time went uncounted, or NULL. It is the reason for absence where
	 * @counted is 0. The string must outlive the counts.
	 */
	const char *reason;
};

/* What no sum of cells can tell. Whoever has the threads or the timeline fills it in. */
struct summary {
	/* The run time of the thread that ran longest, or 0 if that is unknown. */
	uint64_t busiest_thread_ns;
	/* A GPU core's cycles in the intervals that were judged one by one, and in the stalled ones. */
	double judged_cycles, stalled_cycles;
};

struct counts {
	const struct plan *plan;
	/* Values are sums of sampling periods, and so estimates. */
	bool sampled;
	/* The elapsed time that the counts cover at most, or 0 if that is unknown. */
	uint64_t elapsed_ns;
	struct summary summary;
	struct cell cells[];
};

/* A set of counts is one block of counts_size() bytes. Release it with free(). */
struct counts *counts_new(const struct plan *plan);
struct counts *counts_dup(const struct counts *counts);
size_t counts_size(const struct plan *plan);
/* Zero a set of counts, or make one in the caller's own memory. */
void counts_init(struct counts *counts, const struct plan *plan);

static inline struct cell *counts_cell(struct counts *counts, unsigned int slot,
				       unsigned int core)
{
	return &counts->cells[slot * counts->plan->machine.nr_core_types + core];
}

static inline void cell_spoil(struct cell *cell, uint64_t run, const char *reason)
{
	*cell = (struct cell){ .run = run ?: 1, .reason = reason };
}

static inline void cell_subtract(struct cell *cell, const struct cell *less)
{
	if (cell->value < less->value || cell->counted < less->counted || cell->run < less->run ||
	    cell->shared < less->shared || cell->samples < less->samples) {
		/* If the later count is absent, its own reason says more than ours. */
		cell_spoil(cell, cell->run > less->run ? cell->run - less->run : 0,
			   (cell->counted ? NULL : cell->reason) ?:
			   "the count went down between two readings");
		return;
	}
	/* Nothing was lost in between, so the reason is that of an earlier loss. */
	if (cell->counted && cell->run - less->run == cell->counted - less->counted)
		cell->reason = NULL;
	cell->value -= less->value;
	cell->counted -= less->counted;
	cell->run -= less->run;
	cell->shared -= less->shared;
	cell->variance -= less->variance;
	cell->samples -= less->samples;
}

/* Both sets must have the same plan. A cell that went down becomes absent. */
void counts_add(struct counts *sum, const struct counts *more);
void counts_subtract(struct counts *later, const struct counts *earlier);

/* Whether no cell has counted anything. */
bool counts_are_zero(const struct counts *counts);
bool counts_ran_on(const struct counts *counts, unsigned int core);
/* This does not check bounds, as quantity_read() does. */
struct figure counts_read(const struct counts *counts, const struct event *event, int core);

#endif
