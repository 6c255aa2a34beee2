/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reading a recording. Memory grows with its tasks and code locations, not
 * with its length: the walks decode one batch at a time. Only capture_frames()
 * and BY_SAMPLED_REGION keep a few words for each span. What a callback is
 * given lasts until it returns, but for strings and tasks, which last until
 * capture_close(). A callback that returns non-zero ends the walk, and the walk
 * returns that value.
 */
#ifndef CAPTURE_READ_H
#define CAPTURE_READ_H

#include "capture/format/files.h"
#include "capture/format/recording.h"

struct capture {
	struct capture_header header;
	uint64_t duration_ns;
	/* Why it ends early, as a sentence, or NULL if it is whole. */
	const char *cut_short;
	/* A sentence on how the run crashed, failed or was denied, or NULL. */
	const char *failure;
	/* Why there are no samples, or NULL. */
	const char *no_samples;
	/* Sentences to show with any report, @failure, @cut_short and losses included. */
	const char **notes;
	unsigned int nr_notes;
	uint64_t nr_samples, lost_samples, nr_spans;
	/* The recorder's own CPU time and wake-ups while it recorded, or 0 if they are unknown. */
	uint64_t recorder_ns, recorder_wakeups;

	/* The plans of counted rows, of sampled rows and of regions' own counts. */
	struct plan *plan, *sampled_plan, *region_plan;

	/* Indexed by id: the first entry is unused, and is counted in @nr_tasks. */
	struct capture_task *tasks;
	unsigned int nr_tasks;
	struct capture_sensor *sensors;
	unsigned int nr_sensors;
	/* In order of their start. */
	struct capture_gap *gaps;
	unsigned int nr_gaps;

	/* If set, long walks call this with the share done, from 0 to 1. */
	void (*progress)(double done);

	/* If set before the first query: a file with symbols, a directory of them or a sysroot. */
	const char *symbols;

	/* private: */
	struct reader *reader;
};

/*
 * @reports is the text of -M, or NULL for those that were recorded. The report
 * "default" is always added, first.
 */
struct capture *capture_open(const char *path, const char *reports);
void capture_close(struct capture *capture);

/* Part of a recording. All zeroes, or a NULL pointer, select the whole. */
struct capture_window {
	/* An interval, sample or span is inside if it starts in [from, to). */
	uint64_t from_ns, to_ns;
	/* The id of the only process to look at, or 0. */
	unsigned int process;
	/* Leave out what the CPUs did while idle, which only a recording of everything has. */
	bool without_idle;
	/* The id of the only thread to look at, or 0. It serves totals and samples, not rows of tasks. */
	unsigned int thread;
};

enum capture_by {
	/* Counted, on capture.plan. */
	BY_TOTAL,
	BY_PROCESS,
	BY_THREAD,
	/* Counted by the program itself, on capture.region_plan. */
	BY_REGION,
	/* Sampled, on capture.sampled_plan. */
	BY_SAMPLED_REGION,
	BY_MODULE,
	BY_FUNCTION,
	BY_LINE,
	/* As BY_FUNCTION, with inclusive counts and with rows for functions that are only in stacks. */
	BY_CALLER,
};

#define NOT_SAMPLED	"[not sampled]"

struct capture_row {
	/* The task's comm, the region, the module, the function or "file:line". */
	const char *name;
	/* By process and by thread. */
	const struct capture_task *task;
	/* In rows of code, one location of the row. Fields finer than the row are arbitrary. */
	struct capture_location location;
	/* By region: passes through it, and their time. Nested regions are included. */
	uint64_t calls, time_ns;
	/* In a sampled row, over all events. */
	uint64_t samples;
	/* By module, function and line, one row has what was counted and no sample stands for. */
	bool unsampled;
	/* What rows are ordered by. */
	double weight;
	/* This goes into the row's counts. It is empty until the caller fills it in. */
	struct summary summary;

	/* private: */
	void *sums, *inclusive;
};

struct capture_table {
	const struct plan *plan;
	/* The window, cut to the recording and, for counted rows, to whole intervals. */
	uint64_t from_ns, to_ns;
	/* The sum of the rows; for regions, which nest, NULL. */
	struct counts *total;
	/* The busiest first. BY_TOTAL has none. */
	struct capture_row *rows;
	size_t nr_rows;

	/* private: */
	struct capture *capture;
	struct counts *scratch, *sampled, *unsampled;
	void (*expand)(struct capture_table *table, const struct capture_row *row);
};

struct capture_table *capture_query(struct capture *capture, const struct capture_window *window,
				    enum capture_by by);
/* A row's counts, which last until the next call on this table. */
const struct counts *capture_row_counts(struct capture_table *table, const struct capture_row *row);
/* The same for a row BY_CALLER together with all that it calls. Recursion counts once. */
const struct counts *capture_row_inclusive(struct capture_table *table, const struct capture_row *row);
/* The main event of sampled rows, or NULL if none was sampled. */
const struct event *capture_leading_event(const struct capture *capture);
/* In a sampled table, the share of a slot's events that fell in its samples' periods. */
double capture_sampled_share(const struct capture_table *table, unsigned int slot);
/* Order the rows again, after changing their weights. */
void capture_table_sort(struct capture_table *table);
void capture_table_free(struct capture_table *table);

struct capture_point {
	uint64_t start_ns, end_ns;
	/* NULL for BY_TOTAL. */
	const struct capture_task *task;
	const struct counts *counts;
};

/*
 * Walk the timeline in order of time, BY_TOTAL, BY_PROCESS or BY_THREAD.
 * Intervals that start in the same multiple of @step_ns are merged; 0 merges
 * none. A task has no point where it did nothing, but BY_TOTAL has one for
 * every interval. Steps that are multiples of 250 ms read only the batches' sums.
 */
int capture_timeline(struct capture *capture, const struct capture_window *window,
		     enum capture_by by, uint64_t step_ns,
		     int (*visit)(const struct capture_point *point, void *data), void *data);

/* Each thread's spans come in the order in which they ended. */
int capture_spans(struct capture *capture, const struct capture_window *window,
		  int (*visit)(const struct capture_span *span, void *data), void *data);

/* The GPU jobs that were queued in the window, in the order in which they ended. */
int capture_jobs(struct capture *capture, const struct capture_window *window,
		 int (*visit)(const struct capture_job *job, void *data), void *data);

/* @sensor indexes capture.sensors. Each sensor's readings come in order of time. */
int capture_readings(struct capture *capture, const struct capture_window *window,
		     int (*visit)(unsigned int sensor, uint64_t time_ns, double value, void *data),
		     void *data);

struct capture_level {
	/* The rest is valid only if there were readings. */
	uint64_t readings;
	double min, mean, max;
};

/* Summarise each sensor, into an array of capture.nr_sensors. */
int capture_levels(struct capture *capture, const struct capture_window *window,
		   struct capture_level *levels);

/* The finished spans of the region "frame". */
struct capture_frames {
	uint64_t count;
	/* From the start of the first to the end of the last: divide this by @count. */
	struct capture_window window;
	uint64_t mean_ns, median_ns, p99_ns, max_ns;
};

int capture_frames(struct capture *capture, const struct capture_window *window,
		   struct capture_frames *frames);

struct capture_stack {
	const struct capture_task *process;
	/* The innermost first. Inlined functions have frames. Without header.stacks there is one frame. */
	const struct capture_location *const *frames;
	unsigned int depth;
	/* The samples taken here, and the events that they stand for, scaled as in a table. */
	uint64_t samples, value;
};

/*
 * Visit each process's distinct chains of functions once, for an event of
 * sampled_plan. A last stack, of no real process, has what was not sampled.
 */
int capture_stacks(struct capture *capture, const struct capture_window *window,
		   const struct event *event,
		   int (*visit)(const struct capture_stack *stack, void *data), void *data);

/*
 * Parse the argument of --from or --to: seconds, or a number followed by "s",
 * "ms" or "us".
 */
int capture_parse_time(const char *text, uint64_t *ns);

#endif
