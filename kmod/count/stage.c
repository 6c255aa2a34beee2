// SPDX-License-Identifier: GPL-2.0
/* Keeps each process's name and cgroup current, and queues its counts when either changes. */
#include <linux/sched/signal.h>

#include "base.h"
#include "cpu.h"
#include "stage_sum.h"
#include "store/reaper.h"
#include "util/pool.h"

#define RESERVE (IS_ENABLED(CONFIG_PREEMPT_RT) ? 128 : 8)
/*
 * A process that renames itself in a loop must not crowd out the news of the others. A chain
 * of programs that each run the next cannot make this many while the reaper waits.
 */
#define MAX_QUEUED_STAGES 64

static struct invpkg_pool pool;
static LLIST_HEAD(ended);
static bool followed;

void invpkg_stages_follow(bool follow)
{
	WRITE_ONCE(followed, follow);
}

static void stage_free(struct invpkg_stage *stage)
{
	if (!stage)
		return;
	invpkg_command_put(stage->command);
	invpkg_sum_put(stage->counts);
	invpkg_pool_put(&pool, stage);
}

static struct invpkg_stage *stage_alloc(void)
{
	struct invpkg_stage *stage = READ_ONCE(followed) ? invpkg_pool_get(&pool) : NULL;

	if (!stage)
		return NULL;
	stage->counts = invpkg_sum_alloc(false);
	if (stage->counts)
		return stage;
	stage_free(stage);
	return NULL;
}

/* Under invpkg_store_lock, which keeps @process from ending before its stage is queued. */
static void queue_stage(struct invpkg_stage *stage, struct invpkg_process *process)
{
	struct invpkg_thread *running = this_cpu_read(invpkg_cpus.thread);
	unsigned int nr;

	stage->process = process;
	stage->open = running->process != process || process->nr_alive > 1;
	stage->generation = READ_ONCE(invpkg_base.generation);
	stage->identity = process->identity;
	stage->command = invpkg_command_get(process->command);
	stage->gpu = READ_ONCE(process->gpu);
	if (stage->gpu)
		invpkg_store.ops.gpu_jobs(process, NULL, &stage->jobs);
	invpkg_stage_sum_begin(stage);
	if (stage->open) {
		for_each_online_cpu(nr)
			invpkg_cpu_refresh_soon(nr);
	} else {
		invpkg_cpu_refresh();
		invpkg_stage_sum_add(running);
	}
	process->nr_queued_stages++;
	llist_add(&stage->node, &ended);
	invpkg_reap_soon();
}

/* Gives the process of @task the name @comm or, if that is NULL, the cgroup @cgroup. */
static void change(struct task_struct *task, const char *comm, u64 cgroup)
{
	struct invpkg_identity *identity;
	struct invpkg_process *process;
	struct invpkg_stage *stage;
	unsigned long flags;
	bool differs;

	/* The kernel's workers take a new name for each job. */
	if (!thread_group_leader(task) || (comm && task->flags & PF_KTHREAD))
		return;
	stage = stage_alloc();
	rcu_read_lock();
	raw_spin_lock_irqsave(&invpkg_store_lock, flags);
	process = invpkg_process_of(task);
	if (!process)
		goto unlock;
	identity = &process->identity;
	differs = comm ? task->in_execve || strncmp(identity->comm, comm, INVPKG_COMM_LEN - 1) :
			 identity->cgroup != cgroup;
	if (stage && differs && process->nr_queued_stages < MAX_QUEUED_STAGES) {
		queue_stage(stage, process);
		stage = NULL;
	}
	if (comm)
		strscpy_pad(identity->comm, comm, sizeof(identity->comm));
	else
		WRITE_ONCE(identity->cgroup, cgroup);
unlock:
	raw_spin_unlock_irqrestore(&invpkg_store_lock, flags);
	rcu_read_unlock();
	stage_free(stage);
}

void invpkg_stage_rename(struct task_struct *task, const char *comm)
{
	change(task, comm, 0);
}

void invpkg_stage_move(struct task_struct *task, u64 cgroup)
{
	change(task, NULL, cgroup);
}

void invpkg_stages_flush(void (*send)(const struct invpkg_stage *stage))
{
	struct invpkg_stage *stage, *next;
	bool refreshed = false;

	llist_for_each_entry_safe(stage, next, llist_reverse_order(llist_del_all(&ended)), node) {
		/* The probe did not wait for the other CPUs to end their slices. */
		if (stage->open && !refreshed) {
			invpkg_cpus_refresh();
			refreshed = true;
		}
		invpkg_stage_sum_finish(stage);
		raw_spin_lock_irq(&invpkg_store_lock);
		stage->process->nr_queued_stages--;
		raw_spin_unlock_irq(&invpkg_store_lock);
		/* The copy of the counts was not converted to a new base set. */
		if (stage->generation == invpkg_base.generation)
			send(stage);
		stage_free(stage);
		cond_resched();
	}
}

int invpkg_stages_init(void)
{
	return invpkg_pool_init(&pool, NULL, sizeof(struct invpkg_stage), RESERVE);
}

void invpkg_stages_exit(void)
{
	struct invpkg_stage *stage, *next;

	llist_for_each_entry_safe(stage, next, llist_del_all(&ended), node)
		stage_free(stage);
	invpkg_pool_destroy(&pool);
}
