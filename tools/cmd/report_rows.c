// SPDX-License-Identifier: GPL-2.0
/* The rows of a report: tasks, locations in the code, and regions. */
#include <stdlib.h>
#include <string.h>

#include "capture/format/common.h"
#include "output/table.h"
#include "report.h"
#include "util/text.h"

/* For people, a row past the limit still shows if it has this much of any event. */
#define NOTABLE_SHARE	0.1

/* Events that do not add over core types are still comparable between rows. */
static double amount_of(const struct counts *counts, const struct event *event)
{
	struct figure figure = counts_read(counts, event, CORE_ALL);
	double sum = figure.value;

	for (unsigned int i = 0; figure.apart && i < counts->plan->machine.nr_core_types; i++)
		sum += counts_read(counts, event, (int)i).value;
	return sum;
}

static struct capture_table *sorted(struct report_job *job, struct capture_table *table)
{
	const struct event *event = job->sort ? plan_find_event(table->plan, job->sort) : NULL;

	for (size_t i = 0; event && i < table->nr_rows; i++)
		table->rows[i].weight = amount_of(capture_row_counts(table, &table->rows[i]), event);
	if (event)
		capture_table_sort(table);
	return table;
}

static size_t rows_to_show(const struct report_job *job, const struct capture_table *table)
{
	return job->limit ? MIN(job->limit, table->nr_rows) : table->nr_rows;
}

static void note_hidden(struct report_job *job, size_t hidden)
{
	if (hidden)
		result_note(job->result, "%zu more rows are left out; -n 0 shows all.", hidden);
}

static void print_task(struct report_job *job, struct capture_table *table,
		       const struct capture_row *row)
{
	static const unsigned int kinds[NR_TASK_KINDS] = {
		[TASK_PROCESS]		= INVPKG_ROW_PROCESS,
		[TASK_THREAD]		= INVPKG_ROW_THREAD,
		[TASK_IDLE]		= INVPKG_ROW_IDLE,
		[TASK_EXITED]		= INVPKG_ROW_EXITED,
		[TASK_UNTRACKED]	= INVPKG_ROW_UNTRACKED,
		[TASK_GPU_SHARED]	= INVPKG_ROW_GPU_SHARED,
		[TASK_OUTSIDE]		= INVPKG_ROW_OUTSIDE,
	};
	const struct capture_task *task = row->task;
	struct invpkg_row header = {
		.kind = kinds[task->kind],
		.flags = task->flags | (task->exited ? INVPKG_ROW_FINAL : 0),
		.start_ns = task->start_ns,
		.cgroup = task->cgroup,
		.pid = task->pid,
		.tid = task->tid,
		.ppid = task->ppid,
		.uid = task->uid,
		.nr_threads = task->nr_threads,
		.exit_status = task->exit_status,
	};

	snprintf(header.comm, sizeof(header.comm), "%s", task->comm);
	result_task(job->result, &header, capture_row_counts(table, row));
}

void report_tasks(struct report_job *job, struct capture_table *processes)
{
	bool with_threads = job->grouping->by == BY_THREAD || job->output.format == OUTPUT_JSON;
	struct capture_table *threads = with_threads ? sorted(job, report_query(job, BY_THREAD)) : NULL;
	size_t shown = rows_to_show(job, sorted(job, processes));
	/* A list of rows for each process; both hold an index plus one. */
	size_t *first = xcalloc(job->capture->nr_tasks, sizeof(*first));
	size_t *next = xcalloc(job->capture->nr_tasks, sizeof(*next));

	for (size_t i = threads ? threads->nr_rows : 0; i; i--) {
		unsigned int process = threads->rows[i - 1].task->process;

		next[i - 1] = first[process];
		first[process] = i;
	}
	result_section(job->result, "processes", "process");
	for (const struct capture_row *row = processes->rows; row < processes->rows + shown; row++) {
		print_task(job, processes, row);
		for (size_t i = first[row->task->id]; threads && i; i = next[i - 1])
			print_task(job, threads, &threads->rows[i - 1]);
	}
	note_hidden(job, processes->nr_rows - shown);
	capture_table_free(threads);
	free(first);
	free(next);
}

static uint64_t samples_of(const struct counts *counts, unsigned int slot)
{
	uint64_t samples = 0;

	for (unsigned int core = 0; core < counts->plan->machine.nr_core_types; core++)
		samples += counts_cell((struct counts *)counts, slot, core)->samples;
	return samples;
}

static double share_of(const struct capture_table *table, const struct counts *counts,
		       unsigned int slot)
{
	const struct event *event = table->plan->slots[slot].event;
	double total = amount_of(table->total, event);

	return total > 0 ? amount_of(counts, event) / total : 0;
}

static bool is_shown(const struct report_job *job, struct capture_table *table, size_t index)
{
	const struct capture_row *row = &table->rows[index];
	const struct counts *counts;

	if (index < rows_to_show(job, table))
		return true;
	if (!for_people(job) || job->limit_given || (row->samples < FEW_SAMPLES && !row->unsampled))
		return false;
	counts = capture_row_counts(table, row);
	for (unsigned int slot = 0; slot < table->plan->nr_slots; slot++)
		if (share_of(table, counts, slot) >= NOTABLE_SHARE)
			return true;
	return false;
}

/* What tells a row from others of the same name. */
static const char *detail_of(const struct report_job *job, const struct capture_row *row)
{
	const struct capture_location *location = &row->location;

	if (job->grouping->by == BY_MODULE || row->unsampled)
		return NULL;
	if (job->grouping->by == BY_LINE && location->function)
		return location->function;
	return for_people(job) ? basename(location->module) : location->module;
}

static void put_coverage(struct table *shares, const struct capture_table *table)
{
	table_row(shares);
	for (unsigned int slot = 0; slot < table->plan->nr_slots; slot++)
		table_printf(shares, "%.1f%%", 100 * capture_sampled_share(table, slot));
	table_text(shares, "(coverage)");
}

/* Ratios say how a function behaves. This says whether it matters. */
static void print_shares(struct report_job *job, struct capture_table *table)
{
	const struct plan *plan = table->plan;
	struct table *shares = report_table(job);

	fprintf(job->output.file, "Each %s's share of each event, with its samples:\n\n",
		job->grouping->noun);
	for (unsigned int slot = 0; slot < plan->nr_slots; slot++)
		table_column(shares, plan->slots[slot].event->key, COLUMN_RIGHT);
	table_column(shares, job->grouping->noun, 0);
	table_column(shares, "", COLUMN_OPTIONAL);
	for (size_t i = 0; i < table->nr_rows; i++) {
		const struct counts *counts;

		if (!is_shown(job, table, i))
			continue;
		counts = capture_row_counts(table, &table->rows[i]);
		table_row(shares);
		for (unsigned int slot = 0; slot < plan->nr_slots; slot++) {
			if (samples_of(counts, slot))
				table_printf(shares, "%.1f%% (%ju)", 100 * share_of(table, counts, slot),
					     (uintmax_t)samples_of(counts, slot));
			else if (share_of(table, counts, slot) > 0)
				table_printf(shares, "%.1f%%", 100 * share_of(table, counts, slot));
			else
				table_text(shares, ".");
		}
		table_text(shares, table->rows[i].name);
		table_text(shares, detail_of(job, &table->rows[i]));
	}
	put_coverage(shares, table);
	table_end(shares);
}

static struct json_object *json_location(const struct report_job *job, const struct capture_row *row)
{
	const struct capture_location *location = &row->location;
	struct json_object *object = json_object_new_object();

	json_set_text(object, "module", location->module);
	if (job->grouping->by == BY_LINE) {
		json_set_text(object, "function", location->function);
		json_set_text(object, "file", location->file);
		json_set(object, "line", location->file ? json_object_new_uint64(location->line) : NULL);
	}
	json_set_u64(object, "samples", row->samples);
	return object;
}

static void note_unsampled(struct report_job *job, struct capture_table *table,
			   const struct capture_row *row)
{
	const struct counts *counts = capture_row_counts(table, row);

	for (unsigned int slot = 0; slot < table->plan->nr_slots; slot++) {
		double share = share_of(table, counts, slot);

		if (share < NOTABLE_SHARE)
			continue;
		result_note(job->result,
			    "No sample stands for %.0f%% of %s, which is the row %s. --by process has all of it. For short programs or rare events, record with a smaller -c.",
			    100 * share, table->plan->slots[slot].event->key, row->name);
		return;
	}
}

void report_locations(struct report_job *job)
{
	struct capture_table *table = sorted(job, report_query(job, job->grouping->by));
	uint64_t samples = 0;
	size_t hidden = 0;

	if (for_people(job) && table->nr_rows)
		print_shares(job, table);
	report_use_plan(job, table->plan);
	result_section(job->result, job->grouping->key, job->grouping->noun);
	for (size_t i = 0; i < table->nr_rows; i++) {
		const struct capture_row *row = &table->rows[i];
		struct result_item item = { .name = row->name, .detail = detail_of(job, row) };

		if (!is_shown(job, table, i)) {
			hidden++;
			continue;
		}
		if (job->output.format == OUTPUT_JSON)
			item.json = json_location(job, row);
		result_item(job->result, &item, capture_row_counts(table, row));
	}
	note_hidden(job, hidden);
	for (size_t i = 0; i < table->nr_rows; i++) {
		samples += table->rows[i].samples;
		if (table->rows[i].unsampled)
			note_unsampled(job, table, &table->rows[i]);
	}
	if (!samples && !job->capture->no_samples)
		result_note(job->result, "No sample fell here. For a short run, record with a smaller -c.");
	capture_table_free(table);
}

static void print_region_table(struct report_job *job, struct capture_table *table)
{
	size_t shown = rows_to_show(job, table);

	report_use_plan(job, table->plan);
	result_section(job->result, "regions", "region");
	for (const struct capture_row *row = table->rows; row < table->rows + shown; row++) {
		char *detail = xasprintf("%ju call%s, %.3f ms", (uintmax_t)row->calls,
					 row->calls == 1 ? "" : "s",
					 (double)row->time_ns / NSEC_PER_MSEC);

		result_item(job->result, &(struct result_item){ row->name, detail, NULL },
			    capture_row_counts(table, row));
		free(detail);
	}
	note_hidden(job, table->nr_rows - shown);
}

static void put_region(struct json_stream *stream, struct capture_table *counted,
		       const struct capture_row *row, struct capture_table *sampled)
{
	struct json_figures figures = { .counts = capture_row_counts(counted, row) };

	for (size_t i = 0; i < sampled->nr_rows; i++) {
		if (sampled->rows[i].name == row->name && sampled->rows[i].samples)
			figures.fallback = capture_row_counts(sampled, &sampled->rows[i]);
	}
	json_open(stream, NULL, '{');
	json_put_text(stream, "name", row->name);
	json_put_u64(stream, "calls", row->calls);
	json_put_u64(stream, "time_ns", row->time_ns);
	json_put_figures(stream, &figures);
	if (figures.fallback) {
		json_open(stream, "sampled", '{');
		json_put_figures(stream, &(struct json_figures){
			.counts = figures.fallback, .core_types = true,
		});
		json_close(stream, '}');
	}
	json_close(stream, '}');
}

static void print_regions_json(struct report_job *job, struct capture_table *counted,
			       struct capture_table *sampled)
{
	struct json_stream *stream = result_json_stream(job->result);

	json_open(stream, "regions", '[');
	for (size_t i = 0; i < rows_to_show(job, counted); i++)
		put_region(stream, counted, &counted->rows[i], sampled);
	json_close(stream, ']');
}

/* The program counts what always has a counter. Samples stand in for what takes turns. */
void report_regions(struct report_job *job)
{
	struct capture_table *counted = sorted(job, report_query(job, BY_REGION));
	struct capture_table *sampled = sorted(job, report_query(job, BY_SAMPLED_REGION));
	bool needs_samples = false;

	for (unsigned int i = 0; i < sampled->plan->nr_slots; i++) {
		const struct event *event = plan_find_event(counted->plan,
							    sampled->plan->slots[i].event->key);

		needs_samples |= !event || event->slot < 0;
	}
	if (job->output.format == OUTPUT_JSON) {
		print_regions_json(job, counted, sampled);
	} else {
		if (for_people(job) || !needs_samples)
			print_region_table(job, counted);
		if (needs_samples)
			print_region_table(job, sampled);
	}
	if (!job->capture->nr_spans)
		result_note(job->result, "There are no regions. They come from invpkg_region_begin() in a command that record starts.");
	capture_table_free(counted);
	capture_table_free(sampled);
}
