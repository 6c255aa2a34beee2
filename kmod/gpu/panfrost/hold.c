// SPDX-License-Identifier: GPL-2.0
/* Creates the fences that hold jobs at the gate, and signals them safely. */
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "hold.h"

static LLIST_HEAD(released);
/* A run queue's lock may not be taken in an interrupt, which is where jobs end. */
static struct workqueue_struct *signal_wq;

static const char *name(struct dma_fence *fence)
{
	return "invpkg";
}

/* A dying entity may drop the last reference after the gate has gone. */
static void free_hold(struct dma_fence *fence)
{
	dma_fence_free(fence);
	/* invpkg_hook_exit() outwaits the rest of this function. */
	module_put(THIS_MODULE);
}

static const struct dma_fence_ops ops = {
	.get_driver_name = name,
	.get_timeline_name = name,
	.release = free_hold,
};

struct invpkg_hold *invpkg_hold_create(struct drm_sched_entity *entity)
{
	/* Reclaim may be waiting for the very job that this is for. */
	struct invpkg_hold *hold = kzalloc(sizeof(*hold), GFP_NOWAIT | __GFP_NOWARN);

	if (!hold)
		return NULL;
	__module_get(THIS_MODULE);
	hold->entity = entity;
	hold->rq = entity->rq;
	spin_lock_init(&hold->lock);
	/* Holds are released in any order, so each has a timeline of its own. */
	dma_fence_init(&hold->fence, &ops, &hold->lock, dma_fence_context_alloc(1), 1);
	return hold;
}

/*
 * An entity's death begins with its removal from the run queue, and it is not
 * freed until it has taken its callback off the fence. So the entity exists
 * while the fence has a callback, and neither step can happen under our locks.
 * Its "stopped" flag would not do: Linux 6.1 destroys entities without it.
 */
static bool has_dying_waiter(struct invpkg_hold *hold)
{
	lockdep_assert_held(&hold->rq->lock);
	lockdep_assert_held(&hold->lock);
	return !list_empty(&hold->fence.cb_list) && list_empty(&hold->entity->list);
}

static void signal_hold(struct invpkg_hold *hold)
{
	spin_lock(&hold->rq->lock);
	spin_lock_irq(&hold->lock);
	if (!has_dying_waiter(hold))
		dma_fence_signal_locked(&hold->fence);
	spin_unlock_irq(&hold->lock);
	spin_unlock(&hold->rq->lock);
	dma_fence_put(&hold->fence);
}

void invpkg_holds_signal(void)
{
	struct llist_node *oldest = llist_reverse_order(llist_del_all(&released));
	struct invpkg_hold *hold, *next;

	llist_for_each_entry_safe(hold, next, oldest, released)
		signal_hold(hold);
}

static void signal_released(struct work_struct *work)
{
	invpkg_holds_signal();
}

static DECLARE_WORK(signal_work, signal_released);

void invpkg_hold_release(struct invpkg_hold *hold)
{
	if (llist_add(&hold->released, &released))
		queue_work(signal_wq, &signal_work);
}

void invpkg_holds_flush(void)
{
	flush_work(&signal_work);
}

int invpkg_holds_init(void)
{
	signal_wq = alloc_ordered_workqueue("invpkg_gate", WQ_MEM_RECLAIM | WQ_HIGHPRI);
	return signal_wq ? 0 : -ENOMEM;
}

void invpkg_holds_exit(void)
{
	destroy_workqueue(signal_wq);
}
