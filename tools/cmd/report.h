/* SPDX-License-Identifier: GPL-2.0 */
/* What the files of "invpkg report" share. */
#ifndef CMD_REPORT_H
#define CMD_REPORT_H

#include "analysis/summary.h"
#include "capture/input.h"
#include "capture/read/groups.h"
#include "output/result.h"

/* In text, this follows the name of an inlined function. */
#define INLINED	" (inlined)"

struct grouping_name {
	/* After --by, and for one row. */
	const char *noun;
	/* In JSON. */
	const char *key;
	enum capture_by by;
	/* With BY_PROCESS, what to sum the processes by. */
	enum capture_group group;
};

/* Returns the grouping that --by names, or NULL. */
const struct grouping_name *report_find_grouping(const char *noun);

struct report_job {
	struct output output;
	const struct grouping_name *grouping;
	/* The user chose no grouping, so people get the hottest functions too. */
	bool overview;
	/* Print a call tree in place of the rows, and turn it towards the callers. */
	bool tree, callers;
	/* The only function to look at, or NULL. */
	const char *function;
	/* The heading of the column to order rows by, or NULL. */
	const char *sort;
	/* Rows to print; 0 is all. */
	size_t limit;
	bool limit_given;
	/* The step of the timeline to print, or 0 for none. */
	uint64_t step_ns;

	struct capture *capture;
	struct capture_window window;
	/* It is begun on the plan of the rows that are being printed. */
	struct result *result;
	/* These flags go to result_begin(). */
	unsigned int flags;
	struct stalls stalls;
};

static inline bool for_people(const struct report_job *job)
{
	return job->output.format == OUTPUT_TABLE;
}

/* report_job.c. The first two exit if the recording is damaged. */
void report_check(int error);

static inline struct capture_table *report_query(struct report_job *job, enum capture_by by)
{
	return input_query(job->capture, &job->window, by);
}

/* Adds a sentence under the last rows, in any format. */
__printf(2, 3) void report_note(struct report_job *job, const char *format, ...);
/* Go on to rows of another plan. */
void report_use_plan(struct report_job *job, const struct plan *plan);
void report_end_result(struct report_job *job);
/* For people: end the result, so that a table of our own can follow. */
struct table *report_table(struct report_job *job);

/* report_rows.c */
void report_tasks(struct report_job *job, struct capture_table *processes);
void report_regions(struct report_job *job);
void report_note_hidden(struct report_job *job, size_t hidden);

/* report_code.c */
void report_code(struct report_job *job);
void report_hottest(struct report_job *job);

/* report_tree.c */
void report_tree(struct report_job *job);
_Noreturn void report_no_function(const struct report_job *job);

/* report_sort.c */
void report_check_sort(const struct report_job *job);
struct capture_table *report_sorted(const struct report_job *job, struct capture_table *table);
/* The sampled event that --sort names, or else the usual one. It is NULL if none was sampled. */
const struct event *report_leading_event(const struct report_job *job);

/* report_context.c */
void report_header(struct report_job *job, const struct capture_table *total);
/* Fills in @table's summaries, and must come before it is printed. */
void report_judge(struct report_job *job, struct capture_table *table);
void report_stalls(struct report_job *job);
void report_frames(struct report_job *job);
void report_sensors(struct report_job *job);

#endif
