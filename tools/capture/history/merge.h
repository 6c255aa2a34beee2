/* SPDX-License-Identifier: GPL-2.0 */
/* Joins parts of a history into one recording. Thinning and every query are made of this. */
#ifndef CAPTURE_HISTORY_MERGE_H
#define CAPTURE_HISTORY_MERGE_H

#include "capture/read/read.h"
#include "parts.h"

struct merge_input {
	const struct part *part;
	struct capture *capture;
};

struct merge {
	/* The oldest comes first. They may differ in their events and their core types. */
	const struct merge_input *inputs;
	unsigned int nr_inputs;
	/* The dates to take. Each is rounded to the nearest boundary between two intervals. */
	int64_t from_ns, to_ns;
	/* The steps of the counts and of the sensors. 0 keeps those of the parts. */
	int64_t step_ns, sensor_step_ns;
	/* Processes that lived for less than this are summed by name and cgroup. */
	int64_t brief_ns;
	/* The result is to be a part itself. */
	bool is_part;

	/* These are results: the dates that it covers, and for how much of that nothing was recorded. */
	int64_t start_ns, end_ns, unrecorded_ns;
	/* The longest step of a part that it took counts from, or 0 if it has none. */
	int64_t coarsest_ns;
};

/* Writes a new recording at @path, which is removed again on failure. */
int merge_write(struct merge *merge, const char *path);

#endif
