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
	/* With 0 it repeats until it is interrupted. */
	unsigned int repeats;
	/* How often -d was given. */
	unsigned int detail;
	bool rerun, per_thread;
};

struct stat_job {
	struct stat_options options;
	struct host host;
	struct plan *plan;
	struct result *result;
	int exit_status;

	/* Each repeat has an entry in these: its total, the elapsed time, and what went wrong or NULL. */
	struct counts **runs;
	uint64_t *elapsed_ns;
	char **failures;
	unsigned int nr_runs;

	/* These are the last repeat's source, and with --rerun the command's own merged counts. */
	struct source *source;
	struct counts *first_process;
	/* How the repeat under way has gone, over all its passes. */
	struct outcome outcome;
	/* The flags of every task of every repeat. */
	unsigned int row_flags;
};

/* Prints everything but the intervals, which are printed as they end. */
void stat_print(struct stat_job *job);

#endif
