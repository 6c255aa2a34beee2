/* SPDX-License-Identifier: GPL-2.0 */
/* Single samples, for a reader that needs their times, which tables and stacks sum away. */
#ifndef CAPTURE_READ_SAMPLE_WALK_H
#define CAPTURE_READ_SAMPLE_WALK_H

#include "read.h"

struct capture_sample {
	uint64_t time_ns;
	const struct capture_task *process;
	/* @slot is one of capture.sampled_plan, and @stack is for capture_walk_frames(). */
	unsigned int slot, core, stack;
	/* It comes from a later run of --rerun, so its time is not on the timeline. */
	bool later_run;
};

/* How the samples of a slot are scaled in a table of the same window. */
struct capture_weight {
	/* The events that one sample stands for, by core type. */
	double sample[MACHINE_MAX_CORE_TYPES];
	/* The events that no sample stands for. */
	double unsampled;
};

/*
 * Visits the samples in no set order, and then fills in a weight for each slot.
 * Returns 0, or a negative errno value with error_message().
 */
int capture_walk_samples(struct capture *capture, const struct capture_window *window,
			 void (*visit)(const struct capture_sample *sample, void *data), void *data,
			 struct capture_weight *weights);

/* Visits the frames of a sample's stack, the outermost first. */
void capture_walk_frames(const struct capture *capture, unsigned int stack,
			 void (*visit)(const struct capture_location *frame, void *data), void *data);

#endif
