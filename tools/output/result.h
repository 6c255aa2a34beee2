/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writes the counts and reports of one plan as a table, JSON or CSV. Pieces
 * come out in the order of the calls, and none is needed after its call:
 *
 *	result_begin()
 *	result_section("intervals"), result_interval() ...
 *	result_total()
 *	result_section("processes"), result_task() ...
 *	result_section("functions"), result_item() ...
 *	result_end()
 *
 * For people, the total is each report in full and then a list of every count. A
 * section is a table with a column for each metric and each event asked for.
 */
#ifndef OUTPUT_RESULT_H
#define OUTPUT_RESULT_H

#include "json.h"

/* Tables have a column for every event, asked for or not. */
#define RESULT_ALL_EVENTS	(1 << 0)
/* Print each row at once. JSON is then one object a line, with nothing around. */
#define RESULT_LIVE		(1 << 1)
/* Threads or CPUs will follow. perf's formats then have them in place of the total. */
#define RESULT_IN_PARTS		(1 << 2)
/* For people, these leave out a total's reports, its counts, or all that is the GPU's. */
#define RESULT_NO_REPORTS	(1 << 3)
#define RESULT_NO_COUNTS	(1 << 4)
#define RESULT_NO_GPU		(1 << 5)
/* For people, other text has come before, from which a blank line sets the result apart. */
#define RESULT_CONTINUES	(1 << 6)
/* A table of tasks says how long ago each ended. */
#define RESULT_AGES		(1 << 8)

struct result;

/* A row that is not a process or a thread: a function, a region, a line. */
struct result_item {
	const char *name;
	/* This says where the item is, such as a function's module. It may be NULL. */
	const char *detail;
	/* If this is not NULL, its members are added to the item's JSON object. */
	struct json_object *json;
};

/* A CPU, or the CPUs of a core. */
struct result_cpus {
	/* As perf has it: "CPU3", or "S0-D0-C3" for a core. */
	const char *name;
	/* A CPU's number; or if @nr_cpus is not 0, that of the first of a core's. */
	unsigned int cpu, nr_cpus;
	/* The counts are those of this interval, or else the mean of these runs. */
	uint64_t start_ns, end_ns;
	struct counts *const *runs;
	unsigned int nr_runs;
};

/* @output must be open. JSON starts with "format" and "machine". */
struct result *result_begin(struct output *output, const struct plan *plan, unsigned int flags);
void result_end(struct result *result);

/* Adds a member to the JSON document. Other formats drop it. */
void result_json(struct result *result, const char *key, struct json_object *value);

/* Returns the stream of a JSON document, for the caller to write one member. */
struct json_stream *result_json_stream(struct result *result);

/* Adds a sentence for the user, which goes under the tables, in "notes", or to stderr. */
__printf(2, 3) void result_note(struct result *result, const char *format, ...);

/* @title is for people, and untrusted. */
void result_total(struct result *result, const char *title, const struct counts *total);

/* This is result_total() for the mean of @runs, with its spread. JSON gains "stddev". */
void result_mean(struct result *result, const char *title, const struct counts *mean,
		 struct counts *const *runs, unsigned int nr_runs);

/* @key names the JSON array, such as "functions"; @noun one row: "function". */
void result_section(struct result *result, const char *key, const char *noun);

/*
 * Promises that the section's tasks are parts of @sum, which must outlive it. A
 * table then knows its columns and their widths, and need not keep its rows.
 */
void result_section_sum(struct result *result, const struct counts *sum, bool threads);

/* Finds the event or metric that has this key, or whose column has this heading. */
bool result_find_column(const struct plan *plan, const char *heading, struct quantity *quantity);
/* However narrow the terminal, tables keep the column of this key or heading. It may be NULL. */
void result_keep_column(struct result *result, const char *heading);

/*
 * Only the header and the command line of @row are read, so a caller may fill one in.
 * A thread that follows its process goes into that one's "threads".
 */
void result_task(struct result *result, const struct invpkg_row *row,
		 const struct counts *counts);
/* The same with the path of the task's cgroup, or NULL. */
void result_task_in(struct result *result, const struct invpkg_row *row, const char *cgroup,
		    const struct counts *counts);
void result_item(struct result *result, const struct result_item *item,
		 const struct counts *counts);

void result_cpus(struct result *result, const struct result_cpus *cpus, const struct counts *counts);

/* A sum of processes, by what the section's noun says. @command is the busiest one's, or NULL. */
void result_group(struct result *result, const char *name, uint64_t nr_processes,
		  const char *command, const struct counts *counts);
/*
 * Whether people who get @nr_rows rows, and have not said of what, learn more from sums by
 * name than from the busiest processes. A GPU's verdict is for one process, so not with that.
 */
bool result_prefers_groups(const struct counts *total, size_t nr_processes, size_t nr_names,
			   size_t nr_rows);

/* The times are from the start of counting. The interval is written at once. */
void result_interval(struct result *result, uint64_t start_ns, uint64_t end_ns,
		     const struct counts *counts);

#endif
