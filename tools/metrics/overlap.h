/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Processes can be on the GPU at once, so their busy times do not add up to the GPU's.
 * A source takes the overlap out of its total where it can. Any other sum that may
 * hold one is marked as partial, and is the most that the GPU can have worked.
 */
#ifndef METRICS_OVERLAP_H
#define METRICS_OVERLAP_H

#include "counts.h"

static inline bool event_is_gpu_time(const struct event *event)
{
	return event->kind == EVENT_GPU_BUSY || event->kind == EVENT_GPU_CLOCK;
}

/* Returns the cell of EVENT_GPU_BUSY or EVENT_GPU_CLOCK, or NULL if the plan lacks it. */
struct cell *counts_gpu_time(const struct counts *counts, enum event_kind kind);

/* Whether @counts have busy time that another process may have had too. */
bool counts_may_overlap(const struct counts *counts);
void counts_mark_overlap(struct counts *sum);
/* This is counts_add(), for a process that is not in @sum yet. */
void counts_add_process(struct counts *sum, const struct counts *process);

#endif
