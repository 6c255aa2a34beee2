/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Summarises a recording's threads and intervals for the GPU's verdict.
 *
 * The GPU's verdict needs two things that a recording's sums do not hold: the time of the
 * busiest thread, and the intervals in which the core stalled. report and compare both
 * take them from here, and so agree.
 */
#ifndef ANALYSIS_SUMMARY_H
#define ANALYSIS_SUMMARY_H

#include <stdio.h>

#include "capture/read/read.h"

/* The percentage in the gpu report's rule for a stall, for those who quote it. */
#define STALL_UNITS_BELOW	50

struct stretch {
	uint64_t from_ns, to_ns;
};

struct stalls {
	/* Runs of stalled intervals. Release the array with free(). */
	struct stretch *stretches;
	size_t nr_stretches;
	/* The core's cycles in them, and in all intervals. */
	double cycles, all_cycles;
	/* The verdict "stall_cause" on them together. */
	struct figure cause;
};

/* These do nothing for a recording with no GPU report, and exit if it is damaged. */
void stalls_find(struct stalls *stalls, struct capture *capture, const struct capture_window *window);

/*
 * Fills in the summaries of @table's total and of its rows, which must be
 * processes. @stalls, if it is not NULL, gets those of the total.
 */
void summarise(struct capture_table *table, struct capture *capture,
	       const struct capture_window *window, struct stalls *stalls);

/* Whether some figure of the GPU's was measured, and every such figure is exactly 0. */
bool gpu_was_unused(const struct counts *total);

/* What the core waited for in @counts, given that it waited. */
struct figure stall_cause(const struct counts *counts);

/* "The stalls are from 410 to 806 ms@whose, in 20 stretches (...)". There must be some. */
void stalls_put_times(FILE *file, const struct stalls *stalls, const char *whose);
/* "The cause is latency: ...". */
void stalls_put_cause(FILE *file, const struct figure *cause);

#endif
