// SPDX-License-Identifier: GPL-2.0
#include <linux/llist.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "hold.h"

static LLIST_HEAD(abandoned);

static const char *name(struct dma_fence *fence)
{
	return "invpkg";
}

static const struct dma_fence_ops ops = {
	.get_driver_name = name,
	.get_timeline_name = name,
};

struct invpkg_hold *invpkg_hold_create(void)
{
	/* Reclaim may be waiting for the very job that this is for. */
	struct invpkg_hold *hold = kzalloc(sizeof(*hold), GFP_NOWAIT | __GFP_NOWARN);

	if (!hold)
		return NULL;
	spin_lock_init(&hold->lock);
	/* Holds are released in any order, so each has a timeline of its own. */
	dma_fence_init(&hold->fence, &ops, &hold->lock, dma_fence_context_alloc(1), 1);
	return hold;
}

void invpkg_hold_release(struct invpkg_hold *hold)
{
	unsigned long flags;

	spin_lock_irqsave(&hold->lock, flags);
	dma_fence_signal_locked(&hold->fence);
	spin_unlock_irqrestore(&hold->lock, flags);
	dma_fence_put(&hold->fence);
}

static void release_abandoned(struct work_struct *work)
{
	struct invpkg_hold *hold, *next;

	llist_for_each_entry_safe(hold, next, llist_del_all(&abandoned), abandoned)
		invpkg_hold_release(hold);
}

static DECLARE_DELAYED_WORK(release_work, release_abandoned);

/*
 * A job is killed just before drm_sched_entity_fini() looks, with no lock, at
 * the fence that it waited for. To signal that fence now would aim at the race.
 */
void invpkg_hold_abandon(struct invpkg_hold *hold)
{
	llist_add(&hold->abandoned, &abandoned);
	schedule_delayed_work(&release_work, HZ);
}

void invpkg_hold_flush(void)
{
	cancel_delayed_work_sync(&release_work);
	release_abandoned(NULL);
}
