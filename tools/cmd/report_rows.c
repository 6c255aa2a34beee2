// SPDX-License-Identifier: GPL-2.0
/* The rows of a report: tasks, their sums by name or cgroup, and regions. */
#include <stdlib.h>
#include <string.h>

#include "capture/format/common.h"
#include "output/table.h"
#include "report.h"
#include "source/command.h"
#include "util/text.h"

static size_t rows_to_show(const struct report_job *job, const struct capture_table *table)
{
	return job->limit ? MIN(job->limit, table->nr_rows) : table->nr_rows;
}

void report_note_hidden(struct report_job *job, size_t hidden)
{
	if (hidden)
		report_note(job, "%zu more row%s left out; -n 0 shows all.", hidden,
			    hidden == 1 ? " is" : "s are");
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
	struct row_with_command whole;

	snprintf(header.comm, sizeof(header.comm), "%s", task->comm);
	result_task_in(job->result, row_with_command(&whole, &header, task->command), task->cgroup_path,
		       capture_row_counts(table, row));
}

static void print_processes(struct report_job *job, struct capture_table *processes)
{
	bool with_threads = job->grouping->by == BY_THREAD || job->output.format == OUTPUT_JSON;
	struct capture_table *threads = with_threads ? report_sorted(job, report_query(job, BY_THREAD)) : NULL;
	size_t shown = rows_to_show(job, report_sorted(job, processes));
	/* A list of rows for each process; both hold an index plus one. */
	size_t *first = xcalloc(job->capture->nr_tasks, sizeof(*first));
	size_t *next = xcalloc(job->capture->nr_tasks, sizeof(*next));

	for (size_t i = threads ? threads->nr_rows : 0; i; i--) {
		unsigned int process = threads->rows[i - 1].task->process;

		next[i - 1] = first[process];
		first[process] = i;
	}
	report_use_plan(job, job->capture->plan);
	result_section(job->result, "processes", "process");
	for (const struct capture_row *row = processes->rows; row < processes->rows + shown; row++) {
		print_task(job, processes, row);
		for (size_t i = first[row->task->id]; threads && i; i = next[i - 1])
			print_task(job, threads, &threads->rows[i - 1]);
	}
	report_note_hidden(job, processes->nr_rows - shown);
	capture_table_free(threads);
	free(first);
	free(next);
}

static void print_groups(struct report_job *job, const struct grouping_name *grouping,
			 struct capture_table *groups)
{
	size_t shown = rows_to_show(job, report_sorted(job, groups));

	report_use_plan(job, groups->plan);
	result_section(job->result, grouping->key, grouping->noun);
	for (const struct capture_row *row = groups->rows; row < groups->rows + shown; row++)
		result_group(job->result, row->name, row->calls, row->task->command,
			     capture_row_counts(groups, row));
	report_note_hidden(job, groups->nr_rows - shown);
}

void report_tasks(struct report_job *job, struct capture_table *processes)
{
	bool may_sum = job->overview && for_people(job) && !job->limit_given;
	const struct grouping_name *grouping = may_sum ? report_find_grouping("comm") : job->grouping;
	struct capture_table *groups = grouping->group ? capture_group(processes, grouping->group) : NULL;

	if (!groups || (may_sum && !result_prefers_groups(processes->total, processes->nr_rows,
							  groups->nr_rows, job->limit))) {
		print_processes(job, processes);
	} else {
		print_groups(job, grouping, groups);
		if (may_sum)
			report_note(job, "Processes are summed by name; --by process lists them.");
	}
	capture_table_free(groups);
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
	report_note_hidden(job, table->nr_rows - shown);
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

/* A region has exact counts of the events that never leave a counter, and samples of the rest. */
void report_regions(struct report_job *job)
{
	struct capture_table *counted = report_sorted(job, report_query(job, BY_REGION));
	struct capture_table *sampled = report_sorted(job, report_query(job, BY_SAMPLED_REGION));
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
