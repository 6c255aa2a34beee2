/* SPDX-License-Identifier: GPL-2.0 */
/* Shared by stat.c, which measures, and the files that print its results. */
#ifndef CMD_STAT_H
#define CMD_STAT_H

#include "capture/format/outcome.h"
#include "capture/read/groups.h"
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
	bool rerun, per_thread, per_cpu, per_core;
	/* What --by says to sum the processes by, and whether it was given. */
	enum capture_group group;
	bool by_given;
};

/* A row of -A or of --per-core. */
struct stat_cpus {
	struct result_cpus cpus;
	/* Its counts at the last reading, at the end of the last interval, and in the repeat under way. */
	struct counts *now, *before, *repeat;
	struct counts **runs;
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

	/* The rows of CPUs or cores, and for each CPU that has been seen the index of its row plus 1. */
	struct stat_cpus *cpu_rows;
	unsigned int nr_cpu_rows, row_of_cpu[INVPKG_MAX_CPUS];
};

/* stat_runs.c: takes from a pass of --rerun the slots that it counted; or with @pass 0, all. */
void stat_merge_pass(struct counts **merged, const struct counts *counts, unsigned int pass);
uint64_t stat_divide(uint64_t sum, unsigned int count);
struct counts *stat_mean(struct counts *const *runs, unsigned int nr_runs);

/* stat_cpus.c: these do nothing without -A and --per-core. */
void stat_cpus_print_interval(struct stat_job *job, const struct source *source, uint64_t start_ns);
void stat_cpus_end_pass(struct stat_job *job, const struct source *source, unsigned int pass);
void stat_cpus_end_repeat(struct stat_job *job);
void stat_cpus_print(struct stat_job *job);
void stat_cpus_free(struct stat_job *job);

/* stat_processes.c: what has to be known of the processes before anything is printed. */
struct stat_survey {
	/* The run time of each process's busiest thread, and of the busiest of all. */
	uint64_t *thread_ns, busiest_thread_ns;
	size_t processes, running;
};

/* free() the result's @thread_ns. */
struct stat_survey stat_survey(struct stat_job *job);
void stat_print_processes(struct stat_job *job, const struct stat_survey *survey);

/* Prints everything but the intervals, which are printed as they end. */
void stat_print(struct stat_job *job);

#endif
