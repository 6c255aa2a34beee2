// SPDX-License-Identifier: GPL-2.0
/* Adds each thread's counts, once, to the stages of its process that have ended. */
#include "stage_sum.h"

/*
 * Covers the number of open stages, the sums, and the stage numbers of processes and of
 * their threads. It nests in invpkg_store_lock and in the scheduler's locks.
 */
static DEFINE_RAW_SPINLOCK(sums_lock);
unsigned int invpkg_nr_open_stages __read_mostly;

void invpkg_stage_sum_begin(struct invpkg_stage *stage)
{
	struct invpkg_process *process = stage->process;

	lockdep_assert_held(&invpkg_store_lock);
	raw_spin_lock(&sums_lock);
	stage->number = process->stage;
	stage->earlier = process->last_stage;
	process->last_stage = stage;
	WRITE_ONCE(process->stage, stage->number + 1);
	WRITE_ONCE(invpkg_nr_open_stages, invpkg_nr_open_stages + stage->open);
	raw_spin_unlock(&sums_lock);
}

void invpkg_stage_sum_add(struct invpkg_thread *thread)
{
	const struct invpkg_process *process = thread->process;
	struct invpkg_stage *stage;

	if (READ_ONCE(thread->stage) == READ_ONCE(process->stage))
		return;
	raw_spin_lock(&sums_lock);
	/* A stage is freed only when it has every thread, so this stops short of a freed one. */
	stage = process->last_stage;
	for (unsigned int nr = process->stage - thread->stage; nr; nr--) {
		invpkg_sum_add(stage->counts, thread);
		stage = stage->earlier;
	}
	WRITE_ONCE(thread->stage, process->stage);
	raw_spin_unlock(&sums_lock);
}

/*
 * A thread that this sum lacks has not run since the stage ended. It goes into no later
 * sum here, because the reaper may move it to the process's exited threads before then.
 */
void invpkg_stage_sum_finish(struct invpkg_stage *stage)
{
	struct invpkg_thread *thread;

	list_for_each_entry_lockless(thread, &stage->process->threads, sibling) {
		raw_spin_lock_irq(&sums_lock);
		if (thread->stage == stage->number) {
			invpkg_sum_add(stage->counts, thread);
			WRITE_ONCE(thread->stage, stage->number + 1);
		}
		raw_spin_unlock_irq(&sums_lock);
		cond_resched();
	}
	if (!stage->open)
		return;
	raw_spin_lock_irq(&sums_lock);
	WRITE_ONCE(invpkg_nr_open_stages, invpkg_nr_open_stages - 1);
	raw_spin_unlock_irq(&sums_lock);
}
