/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Gives the whole GPU's counts in place of a target's.
 *
 * Where a GPU was shared for most of a target's time on it, the target's own counts say
 * little. Own and shared together are then shown, as the whole GPU's in that time.
 *
 * A source allows this with two times, which it keeps as the shared amounts of events that
 * have no use for one. That of gpu.busy_time is the part of the cells' run time that was
 * shared, and so counts an overlap once for each process. That of gpu.clock_cycles is how
 * long the GPU worked while it was shared, or 0 if that is unknown.
 */
#ifndef METRICS_WHOLE_GPU_H
#define METRICS_WHOLE_GPU_H

#include "counts.h"

#define WHOLE_GPU_NOTE	"The GPU's figures are those of the whole GPU, other processes' work included, as little of it could be told apart."

bool counts_need_whole_gpu(const struct counts *counts);
/* Turns the GPU's counts into the whole GPU's, and leaves the others alone. */
void counts_to_whole_gpu(struct counts *counts);

#endif
