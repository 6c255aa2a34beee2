/* SPDX-License-Identifier: GPL-2.0 */
/* Shared by stat.c, which measures, and stat_print.c. */
#ifndef CMD_STAT_H
#define CMD_STAT_H

#include "capture/format/outcome.h"
#include "options.h"
#include "output/result.h"
#include "source/source.h"

struct stat_options {
	struct output output;
	struct selection selection;
	struct target target;
	uint64_t interval_ns, delay_ns;
	/* 0 is until interrupted. */
	unsigned int repeats;
	bool rerun, per_thread;
};

struct stat_job {
	struct stat_options options;
	struct host host;
	struct plan *plan;
	struct result *result;
	int exit_status;

	/* Of each repeat: the total, the elapsed time, and what went wrong or NULL. */
	struct counts **runs;
	uint64_t *elapsed_ns;
	char **failures;
	unsigned int nr_runs;

	/* Of the last repeat: its source, and with --rerun the command's own merged counts. */
	struct source *source;
	struct counts *first_process;
	/* Of the repeat under way, over all its passes. */
	struct outcome outcome;
	/* Of every repeat. */
	unsigned int row_flags;
};

/* Everything but the intervals. */
void stat_print(struct stat_job *job);

#endif
