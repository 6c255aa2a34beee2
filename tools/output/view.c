// SPDX-License-Identifier: GPL-2.0
/* Chooses a view's columns, and groups, filters and sorts its rows. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "metrics/overlap.h"
#include "source/cgroups.h"
#include "view.h"

const char *const view_nouns[] = { "processes", "threads", "cgroups" };

const char *view_heading(const struct view *view, unsigned int column)
{
	static const char *const ids[] = { "pid", "tid", "tasks" };

	return column == COLUMN_ID ? ids[view->by] : view->columns[column].name;
}

/* The view takes ownership of @name. */
static void add_column(struct view *view, char *name, struct quantity quantity, double rate)
{
	bool repeated = false;

	for (unsigned int i = 0; i < view->nr_columns; i++)
		repeated |= strcmp(view->columns[i].name, name) == 0;
	if (repeated || view->nr_columns == VIEW_MAX_COLUMNS) {
		free(name);
		return;
	}
	quantity.core = CORE_ALL;
	quantity.rate = rate;
	view->columns[view->nr_columns++] = (struct view_column){ name, quantity };
}

/*
 * A screen has room for only a few GPU metrics: the verdict, how long and how fast the
 * GPU ran, and how busy its units were.
 */
static bool is_wanted(const struct report *report, const struct metric *metric)
{
	if (!report_is_gpu(report))
		return metric->kind != METRIC_AMOUNT;
	if (metric->kind == METRIC_AMOUNT)
		return metric->role == ROLE_ACTIVE && !metric->depth;
	return !strcmp(metric->name, "bound") || !strcmp(metric->name, "gpu_busy") ||
	       !strcmp(metric->unit, "Hz") ||
	       (metric->kind == METRIC_PERCENT &&
		(metric->role == ROLE_CORE || metric->role == ROLE_UNIT));
}

/* A narrow screen loses its last columns, so a CPU verdict and its main figures go first. */
static bool goes_first(const struct report *report, const struct metric *metric)
{
	return !report_is_gpu(report) && report->metrics[0].headline && !metric->depth;
}

static void add_report(struct view *view, const struct report *report, bool first)
{
	for (unsigned int i = 0; i < report->nr_metrics; i++) {
		const struct metric *metric = &report->metrics[i];
		bool amount = metric->kind == METRIC_AMOUNT;

		if (is_wanted(report, metric) && goes_first(report, metric) == first)
			add_column(view, xasprintf("%s%s", metric->name, amount ? "/s" : ""),
				   (struct quantity){ .metric = metric }, amount ? NSEC_PER_SEC : 0);
	}
}

static void clear_columns(struct view *view)
{
	while (view->nr_columns)
		free(view->columns[--view->nr_columns].name);
}

void view_set_columns(struct view *view, const struct plan *plan)
{
	clear_columns(view);
	add_column(view, xstrdup("pid"), (struct quantity){}, 0);
	add_column(view, xstrdup("name"), (struct quantity){}, 0);
	add_column(view, xstrdup("cpu%"), (struct quantity){ .event = plan_find_event(plan, "task-clock") },
		   100);
	for (unsigned int i = 0; i < plan->nr_reports; i++)
		add_report(view, plan->reports[i], true);
	for (unsigned int i = 0; i < plan->nr_reports; i++)
		add_report(view, plan->reports[i], false);
	for (unsigned int i = 0; i < plan->nr_events; i++) {
		const struct event *event = plan->events[i];

		if (event->asked || (event_is(event, "gpu.jobs") && plan_counted(plan, event)))
			add_column(view, xasprintf("%s/s", event->key), (struct quantity){ .event = event },
				   NSEC_PER_SEC);
	}
	if (view->sort >= view->nr_columns)
		view->sort = COLUMN_CPU;
}

unsigned int view_default_sort(const struct view *view)
{
	for (unsigned int i = 0; i < view->nr_columns; i++)
		if (!strcmp(view->columns[i].name, "gpu_busy"))
			return i;
	return COLUMN_CPU;
}

static int busiest_core(const struct view *view, const struct counts *counts)
{
	const struct event *clock = view->columns[COLUMN_CPU].quantity.event;
	int busiest = 0;

	for (int core = 1; core < (int)counts->plan->machine.nr_core_types; core++)
		if (counts_read(counts, clock, core).count > counts_read(counts, clock, busiest).count)
			busiest = core;
	return busiest;
}

struct figure view_read(const struct view *view, const struct view_row *row, unsigned int column)
{
	struct quantity quantity = view->columns[column].quantity;
	struct figure figure = quantity_read_rate(&quantity, row->counts, view->interval_ns);

	if (!figure.apart)
		return figure;
	quantity.core = busiest_core(view, row->counts);
	figure = quantity_read_rate(&quantity, row->counts, view->interval_ns);
	figure.apart = true;
	return figure;
}

const char *view_text(char buffer[NUMBER_LEN], const struct view *view, const struct view_row *row,
		      unsigned int column)
{
	struct figure figure = view_read(view, row, column);
	double value = figure.value;
	const char *prefix = " kMGTPE";
	const char *mark = figure.impossible ? "!" : "";

	if (figure.absent)
		return "-";
	if (figure.text) {
		snprintf(buffer, NUMBER_LEN, "%.*s%s", NUMBER_LEN - 2, figure.text, mark);
		return buffer;
	}
	for (; fabs(value) >= 9999.5 && prefix[1]; prefix++)
		value /= 1000;
	snprintf(buffer, NUMBER_LEN, "%s%.*f%.*s%s%s", figure.state == FIGURE_PARTIAL ? "~" : "",
		 (fabs(value) < 99.95) + (fabs(value) < 9.995), value, *prefix != ' ', prefix,
		 mark, figure.apart ? "*" : "");
	return buffer;
}

/* A cgroup's row owns its name and its counts. */
static void free_row(struct view_row *row)
{
	if (row->task)
		return;
	free((char *)row->name);
	free((struct counts *)row->counts);
}

static void clear_rows(struct view *view)
{
	while (view->nr_rows)
		free_row(&view->rows[--view->nr_rows]);
	view->nr_exited = 0;
}

static int by_cgroup(const void *left, const void *right)
{
	uint64_t a = ((const struct view_row *)left)->task->row.cgroup;
	uint64_t b = ((const struct view_row *)right)->task->row.cgroup;

	return (a > b) - (a < b);
}

static void group_rows(struct view *view)
{
	struct counts *sum = NULL;
	uint64_t cgroup = 0;
	size_t count = 0;

	qsort(view->rows, view->nr_rows, sizeof(*view->rows), by_cgroup);
	for (size_t i = 0; i < view->nr_rows; i++) {
		const struct monitor_task *task = view->rows[i].task;

		if (!sum || task->row.cgroup != cgroup) {
			cgroup = task->row.cgroup;
			sum = counts_new(task->counts->plan);
			view->rows[count++] = (struct view_row){
				.name = xstrdup(cgroup_path(cgroup)), .counts = sum,
			};
		}
		counts_add_process(sum, task->counts);
		sum->elapsed_ns = view->interval_ns;
		sum->summary = (struct summary){};
		view->rows[count - 1].id++;
	}
	view->nr_rows = count;
}

static bool matches(const struct view *view, const struct view_row *row)
{
	char *end;
	long id = strtol(view->filter, &end, 10);

	if (strcasestr(row->name, view->filter))
		return true;
	return row->task && !*end && (id == row->id || id == row->task->row.pid);
}

static void filter_rows(struct view *view)
{
	size_t count = 0;

	for (size_t i = 0; i < view->nr_rows; i++) {
		if (matches(view, &view->rows[i]))
			view->rows[count++] = view->rows[i];
		else
			free_row(&view->rows[i]);
	}
	view->nr_rows = count;
}

static double sort_key(const struct view *view, const struct view_row *row)
{
	struct figure figure;

	if (view->sort <= COLUMN_NAME)
		return view->sort == COLUMN_ID ? -row->id : 0;
	if (view->sort == COLUMN_CPU)
		return row->cpu;
	figure = view_read(view, row, view->sort);
	if (figure.absent)
		return NAN;
	return figure.text ? -figure.text[0] : figure.value;
}

/*
 * Figures sort in descending order, and names and ids in ascending. An absent figure
 * is always last.
 */
static int by_key(const void *left, const void *right, void *data)
{
	const struct view_row *a = left, *b = right;
	const struct view *view = data;
	int order = (a->key < b->key) - (a->key > b->key);

	if (isnan(a->key) != isnan(b->key))
		return isnan(a->key) ? 1 : -1;
	if (view->sort == COLUMN_NAME)
		order = strcasecmp(a->name, b->name);
	if (order)
		return view->reverse ? -order : order;
	if (a->cpu != b->cpu)
		return a->cpu < b->cpu ? 1 : -1;
	return a->id - b->id;
}

static void sort_rows(struct view *view)
{
	for (struct view_row *row = view->rows; row < view->rows + view->nr_rows; row++) {
		row->cpu = row->task && !row->task->active ? 0 : view_read(view, row, COLUMN_CPU).value;
		row->key = sort_key(view, row);
	}
	qsort_r(view->rows, view->nr_rows, sizeof(*view->rows), by_key, view);
}

static bool is_listed(const struct view *view, const struct monitor *monitor,
		      const struct monitor_task *task)
{
	const struct event *clock = view->columns[COLUMN_CPU].quantity.event;
	const struct event *busy = plan_find_event(monitor->plan, "gpu.busy_time");
	/* The base set has no last row for a thread, so its process stands in. */
	bool stands_in = task->exited && !monitor_sees_thread_exits(monitor);

	if (task->row.kind == INVPKG_ROW_THREAD)
		return view->by == VIEW_THREADS && !stands_in;
	if (task->row.kind == INVPKG_ROW_PROCESS)
		return view->by != VIEW_THREADS || stands_in;
	return counts_read(task->counts, clock, CORE_ALL).count ||
	       (busy && counts_read(task->counts, busy, CORE_ALL).count);
}

void view_set_rows(struct view *view, const struct monitor *monitor)
{
	clear_rows(view);
	view->interval_ns = monitor->interval_ns;
	view->rows = xreallocarray(view->rows, monitor->nr_tasks + 1, sizeof(*view->rows));
	for (size_t i = 0; i < monitor->nr_tasks; i++) {
		const struct monitor_task *task = monitor->tasks[i];
		bool thread = task->row.kind == INVPKG_ROW_THREAD;

		if (!is_listed(view, monitor, task))
			continue;
		view->nr_exited += task->exited;
		view->rows[view->nr_rows++] = (struct view_row){
			.task = task, .id = thread ? task->row.tid : task->row.pid,
			.name = row_name(&task->row), .counts = task->counts,
		};
	}
	if (view->by == VIEW_CGROUPS)
		group_rows(view);
	if (*view->filter)
		filter_rows(view);
	if (monitor->whole_gpu)
		view->rows[view->nr_rows++] = (struct view_row){
			.name = xstrdup("(whole GPU)"), .counts = counts_dup(monitor->whole_gpu),
		};
	sort_rows(view);
}

void view_free(struct view *view)
{
	clear_rows(view);
	clear_columns(view);
	free(view->rows);
}
