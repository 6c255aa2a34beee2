// SPDX-License-Identifier: GPL-2.0
#include "roster.h"

/* What was last written of a task. */
struct roster_entry {
	uint64_t end_ns;
	unsigned int flags;
	pid_t tid;
	char comm[INVPKG_COMM_LEN];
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

static bool is_current(const struct roster_entry *entry, const struct invpkg_row *row)
{
	return entry->flags == row->flags && entry->tid == row->tid &&
	       !strncmp(entry->comm, row->comm, sizeof(entry->comm));
}

static unsigned int write_task(struct roster *roster, struct writer *writer, unsigned int id,
			       const struct invpkg_row *row, uint64_t time_ns)
{
	struct capture_task task = {
		.id = id,
		.process = roster->process,
		.kind = kinds[row->kind],
		.pid = row->pid,
		.tid = row->tid,
		.ppid = row->ppid,
		.uid = row->uid,
		.cgroup = row->cgroup,
		.comm = row->comm,
		.flags = row->flags,
		.exit_status = row->exit_status,
		.exited = row->flags & INVPKG_ROW_FINAL,
		.start_ns = roster_time(roster, row->start_ns),
		.end_ns = time_ns,
	};
	struct roster_entry *entry = id ? &roster->entries[id - 1] :
					  ARRAY_APPEND(roster->entries, roster->nr_entries);

	writer_task(writer, &task);
	entry->end_ns = task.exited ? MAX(time_ns, 1) : 0;
	entry->flags = row->flags;
	entry->tid = row->tid;
	memcpy(entry->comm, row->comm, sizeof(entry->comm));
	if (task.kind == TASK_OUTSIDE)
		roster->outside = task.id;
	if (row->pid || task.kind == TASK_IDLE)
		index_set(&roster->by_thread, row->pid, row->tid, task.id);
	if (task.exited && task.kind == TASK_PROCESS && row->pid)
		*ARRAY_APPEND(roster->ended, roster->nr_ended) = row->pid;
	return task.id;
}

unsigned int roster_update(struct roster *roster, struct writer *writer,
			   const struct invpkg_row *row, uint64_t time_ns)
{
	/* The sums have no id, and neither have the idle threads, which are told by their CPU. */
	uint32_t scope = row->kind | (row->id ? 0 : (uint32_t)(row->tid + 1) << 8);
	unsigned int id = index_get(&roster->by_row, scope, row->id);

	if (row->kind >= ARRAY_SIZE(kinds) || (row->kind == INVPKG_ROW_THREAD && !roster->process))
		return 0;
	if (!id || !is_current(&roster->entries[id - 1], row)) {
		id = write_task(roster, writer, id, row, time_ns);
		index_set(&roster->by_row, scope, row->id, id);
	}
	if (row->kind != INVPKG_ROW_THREAD)
		roster->process = id;
	return id;
}

void roster_free(struct roster *roster)
{
	index_free(&roster->by_row);
	index_free(&roster->by_thread);
	free(roster->entries);
	free(roster->ended);
}

unsigned int roster_find(const struct roster *roster, pid_t pid, pid_t tid)
{
	/* perf gives no number to a task outside our pid namespace, and the idle tasks are too. */
	if (!pid && roster->outside)
		return roster->outside;
	return index_get(&roster->by_thread, pid, tid) ?: index_get(&roster->by_thread, pid, 0);
}

uint64_t roster_end(const struct roster *roster, unsigned int task)
{
	return task ? roster->entries[task - 1].end_ns : 0;
}

pid_t roster_take_ended(struct roster *roster)
{
	while (roster->nr_ended) {
		pid_t pid = roster->ended[--roster->nr_ended];

		/* A new process may have the pid by now. */
		if (roster_end(roster, roster_find(roster, pid, 0)))
			return pid;
	}
	return 0;
}
