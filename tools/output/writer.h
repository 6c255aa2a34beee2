/* SPDX-License-Identifier: GPL-2.0 */
/* What result.c asks of each format, and what the formats share. */
#ifndef OUTPUT_WRITER_H
#define OUTPUT_WRITER_H

#include "csv.h"
#include "result.h"
#include "table.h"
#include "util/number.h"
#include "util/text.h"

#define FIGURE_LEN	(NUMBER_LEN + 3)

/* A position among the quantities of a plan. To start, zero all but @plan. */
struct quantity_walk {
	const struct plan *plan;
	unsigned int event, report, metric;
};

/* These give each event and each metric once, and return false after the last. */
bool next_event(struct quantity_walk *walk, struct quantity *quantity);
bool next_metric(struct quantity_walk *walk, struct quantity *quantity);

/* Returns the number of samples of all events together. */
uint64_t count_samples(const struct counts *counts, int core);

struct total {
	const char *title;
	const struct counts *counts;
	struct counts *const *runs;
	unsigned int nr_runs;
	/* If this is not NULL, it is @counts with the whole GPU's in place of the target's own. */
	const struct counts *whole_gpu;
};

/* Returns the standard deviation of one run, or NAN unless two runs have a value. */
double quantity_stddev(const struct quantity *quantity, struct counts *const *runs,
		       unsigned int nr_runs);

/* An entry of a section is a task, an item or an interval. An item may be for an interval too. */
struct entry {
	const struct invpkg_row *task;
	const char *cgroup;
	const struct result_item *item;
	/* The item is these CPUs, unless this is NULL. */
	const struct result_cpus *cpus;
	uint64_t start_ns, end_ns;
	const struct counts *counts;
};

struct result_writer {
	void (*begin)(struct result *result);
	void (*total)(struct result *result, const struct total *total);
	void (*begin_section)(struct result *result, const char *key);
	void (*entry)(struct result *result, const struct entry *entry);
	void (*end_section)(struct result *result);
	void (*end)(struct result *result);
};

extern const struct result_writer text_writer, json_writer, csv_writer, perf_writer;

struct result {
	const struct result_writer *writer;
	struct output *output;
	const struct plan *plan;
	/* The plan's events, then each of its metrics once. */
	struct quantity *quantities;
	char **notes;
	unsigned int nr_quantities, nr_notes;
	unsigned int flags;
	/* Its column is never left out. */
	struct quantity kept;

	/* These describe the current section. @noun is NULL outside a section. */
	bool threads;
	char *noun;
	const struct counts *sum;

	/* The rest is the private state of the writers. */
	struct json_stream json;
	struct csv csv;
	struct printbuf *estimates, *reasons;
	struct section *section;
	bool in_process, printed;
};

/* Prints the notes on standard error, for formats that cannot hold them. */
void notes_to_stderr(struct result *result);

/* Whether people get to see @quantity at all. */
bool text_shows(const struct result *result, const struct quantity *quantity);
/* Whether @metric belongs to the report "default", which nobody asked for. */
bool is_default_metric(const struct plan *plan, const struct metric *metric);
/* Prints a blank line, unless nothing has been printed yet. */
void text_separate(struct result *result);
/* Returns a pointer into @buffer, or a constant. */
const char *text_figure(char buffer[FIGURE_LEN], const struct quantity *quantity,
			const struct figure *figure);
double coverage_percent(double coverage);
void text_total(struct result *result, const struct total *total);

#endif
