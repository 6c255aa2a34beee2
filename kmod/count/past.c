// SPDX-License-Identifier: GPL-2.0
/* A process's clearance, and the baselines that hide what it counted under a higher one. */
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "cpu.h"
#include "past.h"

/* The thread must be neither freed nor converted to another base set meanwhile. */
static int take_baseline(struct invpkg_thread *thread, bool may_sleep)
{
	struct invpkg_thread *baseline = invpkg_sum_alloc(may_sleep);

	if (!baseline)
		return -ENOMEM;
	rcu_read_lock();
	invpkg_thread_read(thread, &baseline->soft, baseline->tally);
	rcu_read_unlock();
	invpkg_sum_free(xchg(&thread->baseline, baseline));
	return 0;
}

/*
 * Whether one baseline for @thread hides all of its process's past. Other processes
 * need invpkg_lock, and get theirs when they are read. Under invpkg_store_lock.
 */
static bool is_whole_process(const struct invpkg_thread *thread)
{
	const struct invpkg_process *process = thread->process;

	return list_is_singular(&process->threads) && !process->lost_threads &&
	       !READ_ONCE(process->gpu);
}

static bool take_own_baseline(struct invpkg_thread *thread)
{
	unsigned long flags;
	bool taken;

	/* The base set changes only while no CPU has it, and taking it away needs an interrupt. */
	local_irq_save(flags);
	invpkg_cpu_refresh();
	taken = this_cpu_ptr(&invpkg_cpus)->counters.installed && !take_baseline(thread, false);
	local_irq_restore(flags);
	return taken;
}

void invpkg_past_exec(struct invpkg_thread *thread)
{
	struct invpkg_clearance now = invpkg_clearance_of(current, current->mm);
	struct invpkg_process *process = thread->process;
	bool needs_baseline = false;
	unsigned long flags;

	raw_spin_lock_irqsave(&invpkg_store_lock, flags);
	if (!invpkg_clearance_covers(&now, &process->clearance)) {
		needs_baseline = now.user_ns && is_whole_process(thread);
		process->clearance = INVPKG_PRIVILEGED_ONLY;
		process->epoch++;
	} else if (!invpkg_clearance_covers(&process->clearance, &now)) {
		process->clearance = now;
		process->epoch++;
	}
	raw_spin_unlock_irqrestore(&invpkg_store_lock, flags);

	if (!needs_baseline || !take_own_baseline(thread))
		return;
	raw_spin_lock_irqsave(&invpkg_store_lock, flags);
	process->clearance = now;
	process->epoch++;
	raw_spin_unlock_irqrestore(&invpkg_store_lock, flags);
}

/*
 * This is the last chance to learn whether the process made itself undumpable. If it
 * never comes, as for a child of vfork(), only a privileged viewer sees it afterwards.
 */
void invpkg_past_exit(struct invpkg_process *process, struct mm_struct *mm)
{
	struct invpkg_clearance now;

	/* Between these two steps of exit, the only address space that ends is the task's own. */
	if (!(current->flags & PF_EXITING) || !current->files)
		return;
	now = invpkg_clearance_of(current, mm);
	process->cleared_at_exit = invpkg_clearance_covers(&process->clearance, &now);
}

/* Raises the clearance to what @task needs, or if @first sets it. False if @task is exiting. */
static bool note_task(struct invpkg_process *process, struct task_struct *task, bool first)
{
	struct invpkg_clearance now;
	bool alive;

	task_lock(task);
	alive = task->mm;
	/* With the credentials read under this lock, the probe of a later exec comes after us. */
	raw_spin_lock_irq(&invpkg_store_lock);
	now = invpkg_clearance_of(task, task->mm);
	if (first || invpkg_clearance_covers(&now, &process->clearance))
		process->clearance = now;
	else if (!invpkg_clearance_covers(&process->clearance, &now))
		process->clearance = INVPKG_PRIVILEGED_ONLY;
	raw_spin_unlock_irq(&invpkg_store_lock);
	task_unlock(task);
	return alive;
}

void invpkg_past_adopt(struct invpkg_process *process, struct task_struct *task)
{
	note_task(process, task, false);
}

static void note_threads(struct invpkg_process *process)
{
	struct invpkg_thread *thread;
	bool noted = false;

	list_for_each_entry_lockless(thread, &process->threads, sibling) {
		struct task_struct *task;

		rcu_read_lock();
		task = invpkg_thread_task(thread);
		if (task)
			noted |= note_task(process, task, !noted);
		rcu_read_unlock();
		cond_resched();
	}
}

static int take_baselines(struct invpkg_process *process)
{
	struct invpkg_gpu_mark *mark = invpkg_store.ops.gpu_mark(READ_ONCE(process->gpu));
	struct invpkg_thread *thread;

	if (IS_ERR(mark))
		return PTR_ERR(mark);
	kfree(process->gpu_baseline);
	process->gpu_baseline = mark;

	/* A slice that is still open may have begun with privilege. */
	invpkg_cpus_refresh();
	list_for_each_entry_lockless(thread, &process->threads, sibling) {
		if (take_baseline(thread, true))
			return -ENOMEM;
		cond_resched();
	}
	return process->exited ? take_baseline(process->exited, true) : 0;
}

static bool is_cleared(const struct invpkg_process *process, const struct invpkg_viewer *viewer)
{
	struct invpkg_clearance clearance;

	raw_spin_lock_irq(&invpkg_store_lock);
	clearance = process->clearance;
	raw_spin_unlock_irq(&invpkg_store_lock);
	return invpkg_viewer_has(viewer, &clearance);
}

int invpkg_past_withhold(struct invpkg_process *process, const struct invpkg_viewer *viewer)
{
	unsigned int epoch;
	int err;

	lockdep_assert_held(&invpkg_lock);
	if (is_cleared(process, viewer))
		return 0;
	epoch = invpkg_past_epoch(process);
	note_threads(process);
	err = take_baselines(process);

	raw_spin_lock_irq(&invpkg_store_lock);
	/* After an exec, one of our baselines may have replaced a later one. */
	if (err || process->epoch != epoch)
		process->clearance = INVPKG_PRIVILEGED_ONLY;
	raw_spin_unlock_irq(&invpkg_store_lock);
	return err ?: is_cleared(process, viewer) ? 0 : -EPERM;
}
