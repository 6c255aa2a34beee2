// SPDX-License-Identifier: GPL-2.0
/* Writes a source's tasks to a recording, and finds them again by pid and tid. */
#include "source/cgroups.h"
#include "source/command.h"
#include "task_table.h"

/* What was last written of a task. */
struct task_entry {
	uint64_t end_ns;
	unsigned int flags;
	pid_t tid;
	char comm[INVPKG_COMM_LEN];
};

/* One task's use of a pid and a tid. The kernel gives the numbers out again once a task has ended. */
struct number_use {
	uint64_t since_ns;
	unsigned int task;
	/* The use before this one, as an index in @uses plus one, or 0. */
	unsigned int earlier;
};

static const enum task_kind kinds[] = {
	[INVPKG_ROW_PROCESS] = TASK_PROCESS,
	[INVPKG_ROW_THREAD] = TASK_THREAD,
	[INVPKG_ROW_IDLE] = TASK_IDLE,
	[INVPKG_ROW_EXITED] = TASK_EXITED,
	[INVPKG_ROW_UNTRACKED] = TASK_UNTRACKED,
	[INVPKG_ROW_GPU_SHARED] = TASK_GPU_SHARED,
	[INVPKG_ROW_OUTSIDE] = TASK_OUTSIDE,
};

static bool is_current(const struct task_entry *entry, const struct invpkg_row *row)
{
	return entry->flags == row->flags && entry->tid == row->tid &&
	       !memcmp(entry->comm, row->comm, sizeof(entry->comm));
}

/* One reading can have several tasks with the same numbers, in any order. */
static void add_use(struct task_table *tasks, const struct capture_task *task, uint64_t since_ns)
{
	unsigned int latest = index_get(&tasks->by_thread, task->pid, task->tid), *link = &latest;
	struct number_use *use = ARRAY_APPEND(tasks->uses, tasks->nr_uses);

	while (*link && tasks->uses[*link - 1].since_ns > since_ns)
		link = &tasks->uses[*link - 1].earlier;
	*use = (struct number_use){ since_ns, task->id, *link };
	*link = tasks->nr_uses;
	index_set(&tasks->by_thread, task->pid, task->tid, latest);
}

static unsigned int write_task(struct task_table *tasks, struct writer *writer, unsigned int id,
			       unsigned int process, const struct task *from, uint64_t time_ns)
{
	const struct invpkg_row *row = &from->row;
	char *command = task_command(from);
	struct capture_task task = {
		.id = id,
		.process = process,
		.kind = kinds[row->kind],
		.pid = row->pid,
		.tid = row->tid,
		.ppid = row->ppid,
		.uid = row->uid,
		.cgroup = row->cgroup,
		.comm = row->comm,
		.command = command,
		.flags = row->flags,
		.exit_status = row->exit_status,
		.exited = row->flags & INVPKG_ROW_FINAL,
		.start_ns = task_table_time(tasks, row->start_ns),
		.end_ns = time_ns,
	};
	struct task_entry *entry = id ? &tasks->entries[id - 1] :
					ARRAY_APPEND(tasks->entries, tasks->nr_entries);

	/* A last row may have no command line, and must then leave the one that was written. */
	if (task.kind == TASK_PROCESS && (command || !id))
		task.cgroup_path = cgroup_path(row->cgroup);
	writer_task(writer, &task);
	free(command);
	/* A thread that runs exec takes over the tid of its process's first thread. */
	if ((row->pid || task.kind == TASK_IDLE) && (!id || entry->tid != row->tid))
		add_use(tasks, &task, id ? time_ns : task.start_ns);
	entry->end_ns = task.exited ? MAX(time_ns, 1) : 0;
	entry->flags = row->flags;
	entry->tid = row->tid;
	memcpy(entry->comm, row->comm, sizeof(entry->comm));
	if (task.kind == TASK_OUTSIDE)
		tasks->outside = task.id;
	if (task.exited && task.kind == TASK_PROCESS && row->pid)
		*ARRAY_APPEND(tasks->ended, tasks->nr_ended) = row->pid;
	return task.id;
}

unsigned int task_table_current(const struct task_table *tasks, struct task *task)
{
	unsigned int id = (uintptr_t)task->data;

	if (!id) {
		id = index_get(&tasks->by_id, 0, task->id);
		task->data = (void *)(uintptr_t)id;
	}
	return id && is_current(&tasks->entries[id - 1], &task->row) ? id : 0;
}

unsigned int task_table_update(struct task_table *tasks, struct writer *writer,
			       const struct task *task, uint64_t time_ns)
{
	unsigned int id = index_get(&tasks->by_id, 0, task->id);

	if (!id || !is_current(&tasks->entries[id - 1], &task->row)) {
		id = write_task(tasks, writer, id, index_get(&tasks->by_id, 0, task->process_id),
				task, time_ns);
		index_set(&tasks->by_id, 0, task->id, id);
	}
	return id;
}

void task_table_free(struct task_table *tasks)
{
	index_free(&tasks->by_id);
	index_free(&tasks->by_thread);
	free(tasks->entries);
	free(tasks->uses);
	free(tasks->ended);
	task_table_forget_runs(tasks);
}

static unsigned int find_use(const struct task_table *tasks, pid_t pid, pid_t tid, uint64_t time_ns)
{
	unsigned int at = index_get(&tasks->by_thread, pid, tid);

	while (at && tasks->uses[at - 1].since_ns > time_ns)
		at = tasks->uses[at - 1].earlier;
	return at ? tasks->uses[at - 1].task : 0;
}

unsigned int task_table_find(const struct task_table *tasks, pid_t pid, pid_t tid, uint64_t time_ns)
{
	/* perf gives no number to a task outside our pid namespace, and the idle tasks are too. */
	if (!pid && tasks->outside)
		return tasks->outside;
	return find_use(tasks, pid, tid, time_ns) ?: find_use(tasks, pid, 0, time_ns);
}

uint64_t task_table_end(const struct task_table *tasks, unsigned int task)
{
	return task ? tasks->entries[task - 1].end_ns : 0;
}

pid_t task_table_take_ended(struct task_table *tasks)
{
	while (tasks->nr_ended) {
		pid_t pid = tasks->ended[--tasks->nr_ended];

		/* A new process may have the pid by now. */
		if (task_table_end(tasks, task_table_find(tasks, pid, 0, UINT64_MAX)))
			return pid;
	}
	return 0;
}

void task_table_note_run(struct task_table *tasks, unsigned int task)
{
	index_set(&tasks->runs, task, tasks->nr_run_ends, 1);
}

void task_table_end_runs(struct task_table *tasks, uint64_t end_ns)
{
	*ARRAY_APPEND(tasks->run_ends, tasks->nr_run_ends) = end_ns;
}

bool task_table_ran(const struct task_table *tasks, unsigned int task, uint64_t time_ns)
{
	unsigned int low = 0, high = tasks->nr_run_ends;

	while (low < high) {
		unsigned int middle = (low + high) / 2;

		if (tasks->run_ends[middle] < time_ns)
			low = middle + 1;
		else
			high = middle;
	}
	return index_get(&tasks->runs, task, low);
}

void task_table_forget_runs(struct task_table *tasks)
{
	index_free(&tasks->runs);
	free(tasks->run_ends);
	tasks->runs = (struct index){};
	tasks->run_ends = NULL;
	tasks->nr_run_ends = 0;
}
