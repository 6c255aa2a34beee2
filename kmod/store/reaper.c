// SPDX-License-Identifier: GPL-2.0
/* Retires the packages of dead threads in batches, from a worker or a reader. */
#include <linux/irq_work.h>

#include "reaper.h"
#include "recent.h"

/* Waking a worker costs several times what an exit otherwise does, so exits share one. */
#define BATCH_DELAY msecs_to_jiffies(20)

static void reap_work_fn(struct work_struct *work);
static void kick_fn(struct irq_work *work);
static DECLARE_DELAYED_WORK(reap_work, reap_work_fn);
static DEFINE_IRQ_WORK(kick, kick_fn);
static LLIST_HEAD(dead);
/* Under invpkg_lock: the ->exited of processes that have ended, but whose GPU jobs have not. */
static LLIST_HEAD(lingering);

void invpkg_reap_later(struct invpkg_thread *thread)
{
	if (thread && llist_add(&thread->to_reap, &dead))
		irq_work_queue(&kick);
}

void invpkg_reap_soon(void)
{
	irq_work_queue(&kick);
}

static void kick_fn(struct irq_work *work)
{
	queue_delayed_work(system_power_efficient_wq, &reap_work, BATCH_DELAY);
}

static void finish(struct invpkg_process *process, u64 now_ns)
{
	if (READ_ONCE(process->gpu) && invpkg_store.ops.gpu_pending(process)) {
		__llist_add(&process->exited->to_reap, &lingering);
		kick_fn(NULL);
		return;
	}
	invpkg_store.ops.process_ended(process);
	invpkg_recent_add(process, now_ns);
	invpkg_process_retire(process);
}

void invpkg_reap(void)
{
	struct llist_node *batch = llist_reverse_order(llist_del_all(&dead));
	struct invpkg_thread *thread, *next;
	u64 now_ns = ktime_get_ns();

	lockdep_assert_held(&invpkg_lock);
	/* Whatever was queued about these threads was queued before they ended. */
	invpkg_store.ops.before_reaping();
	llist_for_each_entry_safe(thread, next, __llist_del_all(&lingering), to_reap)
		finish(thread->process, now_ns);
	llist_for_each_entry_safe(thread, next, batch, to_reap) {
		struct invpkg_process *process = thread->process;

		if (rcu_access_pointer(thread->members))
			invpkg_store.ops.members_reap(thread);
		if (invpkg_thread_retire(thread))
			finish(process, now_ns);
		cond_resched();
	}
	invpkg_retired_flush();
}

static void reap_work_fn(struct work_struct *work)
{
	mutex_lock(&invpkg_lock);
	invpkg_reap();
	mutex_unlock(&invpkg_lock);
}

/* What is left is still in the store, which frees it. */
void invpkg_reaper_exit(void)
{
	irq_work_sync(&kick);
	cancel_delayed_work_sync(&reap_work);
}
