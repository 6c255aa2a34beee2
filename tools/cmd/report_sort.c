// SPDX-License-Identifier: GPL-2.0
/* Orders a report's rows by the column that --sort names. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "output/writer.h"
#include "report.h"

/* These are the columns that hold neither an event nor a metric. */
enum column {
	SORT_FIGURE, SORT_NAME, SORT_PATH, SORT_PID, SORT_SAMPLES, SORT_COVERAGE,
	SORT_INCLUSIVE, SORT_CALLS, SORT_TIME
};

static enum column column_of(const struct report_job *job)
{
	static const struct {
		const char *heading;
		enum column column;
	} columns[] = {
		{ "name", SORT_NAME }, { "command", SORT_NAME }, { "module", SORT_PATH },
		{ "pid", SORT_PID }, { "tid", SORT_PID }, { "samples", SORT_SAMPLES },
		{ "coverage", SORT_COVERAGE }, { "inclusive", SORT_INCLUSIVE },
		{ "calls", SORT_CALLS }, { "time", SORT_TIME }, { "function", SORT_NAME },
	};

	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		if (!strcasecmp(job->sort, columns[i].heading))
			return columns[i].column;
	return strcasecmp(job->sort, job->grouping->noun) != 0 ? SORT_FIGURE : SORT_NAME;
}

const struct event *report_leading_event(const struct report_job *job)
{
	const struct plan *plan = job->capture->sampled_plan;
	struct quantity quantity;

	if (job->sort && result_find_column(plan, job->sort, &quantity) &&
	    plan_counted(plan, quantity.event))
		return quantity.event;
	return capture_leading_event(job->capture);
}

static bool has_column(const struct report_job *job, enum column column)
{
	enum capture_by by = job->grouping->by;
	struct quantity quantity;

	switch (column) {
	case SORT_FIGURE:
		return result_find_column(job->capture->plan, job->sort, &quantity);
	case SORT_PID:
		return by < BY_REGION;
	case SORT_CALLS:
	case SORT_TIME:
		return by == BY_REGION;
	case SORT_SAMPLES:
		return by >= BY_REGION;
	case SORT_PATH:
		return by >= BY_MODULE;
	case SORT_INCLUSIVE:
		return by == BY_FUNCTION && job->capture->header.stacks;
	default:
		return true;
	}
}

void report_check_sort(const struct report_job *job)
{
	const struct plan *sampled = job->capture->sampled_plan;
	struct quantity quantity;

	if (!job->sort)
		return;
	if (!has_column(job, column_of(job)))
		usage_error("--sort: by %s, the recording has no event, metric or column '%s'; to group the rows otherwise, use --by",
			    job->grouping->noun, job->sort);
	if (job->grouping->by >= BY_MODULE && column_of(job) == SORT_FIGURE &&
	    (!result_find_column(sampled, job->sort, &quantity) ||
	     (quantity.event && quantity.event->slot < 0)))
		usage_error("--sort: '%s' was counted but not sampled, so no %s has it", job->sort,
			    job->grouping->noun);
}

static double least_coverage(const struct counts *counts)
{
	double least = 1;

	for (unsigned int i = 0; i < counts->plan->nr_events; i++) {
		struct figure figure = counts_read(counts, counts->plan->events[i], CORE_ALL);

		least = figure.absent ? least : fmin(least, figure.coverage);
	}
	return least;
}

static double weight_of(struct capture_table *table, const struct capture_row *row,
			enum column column, const struct quantity *quantity)
{
	switch (column) {
	case SORT_PID:
		return -(double)(row->task ? row->task->tid ?: row->task->pid : 0);
	case SORT_SAMPLES:
		return (double)row->samples;
	case SORT_CALLS:
		return (double)row->calls;
	case SORT_TIME:
		return (double)row->time_ns;
	case SORT_COVERAGE:
		return least_coverage(capture_row_counts(table, row));
	case SORT_INCLUSIVE:
		return quantity_rough(quantity, capture_row_inclusive(table, row));
	default:
		return quantity_rough(quantity, capture_row_counts(table, row));
	}
}

/* Rows of one name keep their usual order. */
static int compare_names(const void *left, const void *right, void *column)
{
	const struct capture_row *a = left, *b = right;
	int order = *(enum column *)column == SORT_NAME ? strcmp(a->name, b->name) :
		    strcmp(basename(a->location.module), basename(b->location.module));

	return order ?: (a->weight < b->weight) - (a->weight > b->weight);
}

struct capture_table *report_sorted(const struct report_job *job, struct capture_table *table)
{
	struct quantity quantity = quantity_of_event(capture_leading_event(job->capture));
	enum column column;

	if (!job->sort || !table->nr_rows)
		return table;
	column = column_of(job);
	if (column == SORT_NAME || column == SORT_PATH) {
		qsort_r(table->rows, table->nr_rows, sizeof(*table->rows), compare_names, &column);
		return table;
	}
	if (column == SORT_FIGURE && !result_find_column(table->plan, job->sort, &quantity))
		return table;
	for (size_t i = 0; i < table->nr_rows; i++)
		table->rows[i].weight = weight_of(table, &table->rows[i], column, &quantity);
	capture_table_sort(table);
	return table;
}
