/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A stage is the part of a process's life for which it keeps one program, name and
 * cgroup. While somebody follows stages, the probe that sees one end notes the
 * counts so far, so that a reader can give them to the name that made them.
 */
#ifndef INVPKG_COUNT_STAGE_H
#define INVPKG_COUNT_STAGE_H

#include "store/package.h"

/* A stage that has ended. The reaper has it sent before it retires any thread of its process. */
struct invpkg_stage {
	struct llist_node node;
	struct invpkg_process *process;
	/* The stage of @process before this one. It may have been freed. */
	struct invpkg_stage *earlier;
	/* Threads that were born with a higher &invpkg_process.stage have no part in it. */
	unsigned int number;
	u32 generation;
	struct invpkg_identity identity;
	struct invpkg_command *command;
	/* The process's GPU package, if it had one, and its jobs until then. */
	const struct invpkg_gpu_package *gpu;
	struct invpkg_gpu_job_sums jobs;
	/* The sum of the threads that the process had not retired: see stage_sum.h. */
	struct invpkg_thread *counts;
	/* A thread other than the one that ended the stage was alive, and may run on any CPU. */
	bool open;
};

/* Under invpkg_lock: whether to note stages from now on. */
void invpkg_stages_follow(bool follow);
/* Under invpkg_lock: calls @send for each stage that has ended, in order. */
void invpkg_stages_flush(void (*send)(const struct invpkg_stage *stage));

/* From probes: @task is about to be named @comm, or has been moved to another cgroup. */
void invpkg_stage_rename(struct task_struct *task, const char *comm);
void invpkg_stage_move(struct task_struct *task, u64 cgroup);

int invpkg_stages_init(void);
/* Once the probes and the reaper have stopped. */
void invpkg_stages_exit(void);

#endif /* INVPKG_COUNT_STAGE_H */
