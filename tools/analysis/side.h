/* SPDX-License-Identifier: GPL-2.0 */
/* A side is one of the two things that are compared, whichever kind of file it came from. */
#ifndef ANALYSIS_SIDE_H
#define ANALYSIS_SIDE_H

#include <stdio.h>

#include "capture/read/read.h"
#include "util/util.h"

/* These limit a result of stat, of which only the cells of its runs are kept in memory. */
#define SIDE_MAX_RUNS		10000
#define SIDE_MAX_CELLS		1000000

struct side_run {
	struct counts *counts;
	uint64_t elapsed_ns;
};

/* A clock or a sensor, averaged over the side. */
struct side_level {
	enum sensor_kind kind;
	const char *name;
	double mean;
};

struct side {
	/* The argument as the user typed it. */
	const char *label;
	char *path;
	const char *target;
	struct plan *plan;
	/* All runs together, and each of them. */
	struct side_run sum, *runs;
	unsigned int nr_runs;
	/* It covers a command from start to end, so that totals mean something. */
	bool whole;
	/* A sentence on a run that crashed, failed or was denied, or NULL. It owns the text. */
	char *failure;
	/* The user wants verdicts in spite of @failure. */
	bool ignore_failure;
	/* What was counted from the first frame to the last, or NULL. */
	struct counts *framed;
	struct capture_frames frames;
	struct side_level *levels;
	unsigned int nr_levels;
	/* NULL if it has no timeline. */
	struct capture *capture;
	struct capture_window window;

	/* private: */
	char *saved_target;
};

/* @name is FILE or FILE@FROM-TO, and @reports is as for -M or NULL. Exits on failure. */
void side_open(struct side *side, const char *name, const char *reports);
void side_close(struct side *side);

/* Reads what "stat --json" printed. Returns NULL, or the fault, to be freed. */
char *side_read_json(struct side *side, FILE *file, const char *reports);

/* The loaders of both kinds of file call these. The side takes @counts over. */
void side_add_run(struct side *side, struct counts *counts, uint64_t elapsed_ns);
void side_add_level(struct side *side, enum sensor_kind kind, const char *name, double mean);

/* The level of @side that stands for the same thing as @like, or NULL. */
const struct side_level *side_find_level(const struct side *side, const struct side_level *like);

#endif
