/* SPDX-License-Identifier: GPL-2.0 */
/* What the files of "invpkg report" share. */
#ifndef CMD_REPORT_H
#define CMD_REPORT_H

#include "analysis/summary.h"
#include "capture/input.h"
#include "output/result.h"

struct grouping_name {
	/* After --by, and for one row. */
	const char *noun;
	/* In JSON. */
	const char *key;
	enum capture_by by;
};

struct report_job {
	struct output output;
	const struct grouping_name *grouping;
	/* The event to order rows by, or NULL. */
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
	bool printed;
	struct stalls stalls;
};

static inline bool for_people(const struct report_job *job)
{
	return job->output.format == OUTPUT_TABLE;
}

/* These exit if the recording is damaged. */
void report_check(int error);

static inline struct capture_table *report_query(struct report_job *job, enum capture_by by)
{
	return input_query(job->capture, &job->window, by);
}

/* Go on to rows of another plan. */
void report_use_plan(struct report_job *job, const struct plan *plan);
/* For people: end the result, so that a table of our own can follow. */
struct table *report_table(struct report_job *job);

/* report_rows.c */
void report_tasks(struct report_job *job, struct capture_table *processes);
void report_locations(struct report_job *job);
void report_regions(struct report_job *job);

/* report_context.c */
void report_header(struct report_job *job, const struct capture_table *total);
/* Fills in @table's summaries, and must come before it is printed. */
void report_judge(struct report_job *job, struct capture_table *table);
void report_stalls(struct report_job *job);
void report_frames(struct report_job *job);
void report_sensors(struct report_job *job);

#endif
