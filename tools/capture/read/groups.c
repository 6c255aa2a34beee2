// SPDX-License-Identifier: GPL-2.0
/* Names the group of each process, and adds the processes up. */
#include <inttypes.h>

#include "groups.h"
#include "metrics/overlap.h"
#include "private.h"
#include "source/rows.h"

static char *group_name(const struct capture_task *task, enum capture_group by)
{
	if (task->kind != TASK_PROCESS && !task->nr_summed)
		return xasprintf("(%s)", task->comm);
	if (by == GROUP_BY_COMM)
		return xstrdup(task->comm);
	/* Release 0.1 kept only the cgroup's id. */
	return task->cgroup_path ? xstrdup(task->cgroup_path) :
				   xasprintf("(cgroup %" PRIu64 ")", task->cgroup);
}

static void expand_group(struct capture_table *table, const struct capture_row *row)
{
	memcpy(table->scratch, row->sums, counts_size(table->plan));
	counts_set_duration(table->scratch, table->to_ns - table->from_ns);
}

struct capture_table *capture_group(struct capture_table *processes, enum capture_group by)
{
	struct capture *capture = processes->capture;
	struct capture_window window = { .from_ns = processes->from_ns, .to_ns = processes->to_ns };
	struct capture_table *table = query_table_new(capture, processes->plan, &window);
	struct index members = {};
	struct names names = {};

	table->expand = expand_group;
	table->total = counts_dup(processes->total);
	for (size_t i = 0; i < processes->nr_rows; i++) {
		const struct capture_row *process = &processes->rows[i];
		const struct capture_task *task = process->task;
		char *name = group_name(task, by);
		unsigned int id = names_add(&names, name);
		uint64_t member = task->start_ns << 22 ^ (uint64_t)task->pid;
		struct capture_row *row;

		if (id > table->nr_rows)
			*ARRAY_APPEND(table->rows, table->nr_rows) = (struct capture_row){
				.name = reader_keep(capture->reader, xstrdup(name)),
				.task = task,
				.sums = counts_new(table->plan),
			};
		free(name);
		row = &table->rows[id - 1];
		counts_add_process(row->sums, capture_row_counts(processes, process));
		row->weight += process->weight;
		/* In a history, a process has a task for each program that it ran. */
		if (task->kind != TASK_PROCESS) {
			row->calls += task->nr_summed;
		} else if (!index_get(&members, id, member)) {
			index_set(&members, id, member, 1);
			row->calls++;
		}
	}
	index_free(&members);
	names_free(&names);
	capture_table_sort(table);
	return table;
}
