/* SPDX-License-Identifier: GPL-2.0 */
/* A view shows a monitor's tasks as rows and columns: grouped, filtered and sorted. */
#ifndef OUTPUT_VIEW_H
#define OUTPUT_VIEW_H

#include "analysis/monitor.h"
#include "tracks.h"
#include "util/number.h"
#include "util/text.h"

#define VIEW_MAX_COLUMNS	64
#define VIEW_FILTER_LEN		64

enum view_by { VIEW_PROCESSES, VIEW_THREADS, VIEW_CGROUPS };

/* Every view starts with these columns. A cgroup shows its number of processes as its id. */
enum { COLUMN_ID, COLUMN_NAME, COLUMN_CPU };

struct view_column {
	/* The heading, and the word that --sort takes. */
	char *name;
	struct quantity quantity;
};

struct view_row {
	/* NULL for a cgroup, and for the whole GPU. */
	const struct monitor_task *task;
	int id;
	const char *name;
	const struct counts *counts;

	/* private: */
	double key, cpu;
};

struct view {
	enum view_by by;
	/* A row is shown if this is part of its name, in any letter case, or its whole id. */
	char filter[VIEW_FILTER_LEN];
	unsigned int sort;
	bool reverse;

	struct view_column columns[VIEW_MAX_COLUMNS];
	unsigned int nr_columns;
	struct view_row *rows;
	size_t nr_rows, nr_exited;
	uint64_t interval_ns;
};

/* "pid", "tid" or "tasks", then the columns' names. */
const char *view_heading(const struct view *view, unsigned int column);
/* "processes", "threads" or "cgroups". */
extern const char *const view_nouns[];

void view_set_columns(struct view *view, const struct plan *plan);
/* The rows last until the next monitor_refresh(). */
/* GPU use where that is shown, and otherwise CPU use. */
unsigned int view_default_sort(const struct view *view);
void view_set_rows(struct view *view, const struct monitor *monitor);
void view_free(struct view *view);

/*
 * Reads a column from COLUMN_CPU on. A figure with no total is given for the row's
 * busiest core type, with @apart set.
 */
struct figure view_read(const struct view *view, const struct view_row *row, unsigned int column);
/* Formats that figure: "-" if absent, "~" before an estimate and "*" after one core type's. */
const char *view_text(char buffer[NUMBER_LEN], const struct view *view, const struct view_row *row,
		      unsigned int column);

#endif
