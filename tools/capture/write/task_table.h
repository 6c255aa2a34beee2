/* SPDX-License-Identifier: GPL-2.0 */
/* The task table numbers the tasks of a recording that is being made, and holds its start. */
#ifndef CAPTURE_TASK_TABLE_H
#define CAPTURE_TASK_TABLE_H

#include "capture/format/common.h"
#include "source/source.h"
#include "util/index.h"
#include "write.h"

struct task_table {
	/* CLOCK_MONOTONIC at the start of the recording. */
	uint64_t start_ns;

	/* private: */
	struct task_entry *entries;
	struct number_use *uses;
	unsigned int nr_entries, nr_uses;
	/* From the source's id of a task to its number, and from a pid and a tid to their latest use, plus one. */
	struct index by_id, by_thread;
	/* The task that stands for all outside our pid namespace, or 0. */
	unsigned int outside;
	pid_t *ended;
	unsigned int nr_ended;
	/* The ends of the intervals that are remembered, and by its index the tasks that ran in each. */
	uint64_t *run_ends;
	unsigned int nr_run_ends;
	struct index runs;
};

/* Returns the number of @task in the recording, or 0 if it is new or has changed. It uses @task->data. */
unsigned int task_table_current(const struct task_table *tasks, struct task *task);
/* Writes @task if it is new or has changed, and returns its number in the recording. */
unsigned int task_table_update(struct task_table *tasks, struct writer *writer,
			       const struct task *task, uint64_t time_ns);
void task_table_free(struct task_table *tasks);

/* Returns the thread that had these numbers at @time_ns, or failing that its process, or 0. */
unsigned int task_table_find(const struct task_table *tasks, pid_t pid, pid_t tid, uint64_t time_ns);
/* Returns when a task ended, or 0. */
uint64_t task_table_end(const struct task_table *tasks, unsigned int task);
/* Returns the pid of a process that has ended since the last call, or 0. */
pid_t task_table_take_ended(struct task_table *tasks);

/*
 * A thread may be in a cgroup for only a part of its life, so these remember in which
 * intervals it was counted. The first is for the interval that the second will end.
 */
void task_table_note_run(struct task_table *tasks, unsigned int task);
void task_table_end_runs(struct task_table *tasks, uint64_t end_ns);
bool task_table_ran(const struct task_table *tasks, unsigned int task, uint64_t time_ns);
void task_table_forget_runs(struct task_table *tasks);

static inline uint64_t task_table_time(const struct task_table *tasks, uint64_t monotonic_ns)
{
	return monotonic_ns > tasks->start_ns ? monotonic_ns - tasks->start_ns : 0;
}

#endif
