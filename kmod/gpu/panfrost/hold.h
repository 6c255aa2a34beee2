/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The fence that a job waits for at the gate.
 *
 * When a client dies, drm_sched_entity_fini() looks at the fence that its entity
 * waits for with no lock, while that fence's callback clears the same pointer
 * and drops the same reference. If the two meet, the kernel crashes. So a hold
 * is never signalled for an entity that has begun to die.
 */
#ifndef INVPKG_GPU_PANFROST_HOLD_H
#define INVPKG_GPU_PANFROST_HOLD_H

#include <linux/dma-fence.h>
#include <linux/llist.h>
#include <drm/gpu_scheduler.h>

struct invpkg_hold {
	/* This must come first, as dma_fence_free() frees the hold by its address. */
	struct dma_fence fence;
	spinlock_t lock;	/* the fence's */
	/* The entity may be freed at any time. Its run queue lasts as long as the gate. */
	struct drm_sched_entity *entity;
	struct drm_sched_rq *rq;
	struct llist_node released;
};

int invpkg_holds_init(void);
void invpkg_holds_exit(void);

/* For the scheduler, as it asks about @entity's next job. NULL if there is no memory. */
struct invpkg_hold *invpkg_hold_create(struct drm_sched_entity *entity);
/* Consumes the hold, in any context. A worker then lets the job go, unless it was killed. */
void invpkg_hold_release(struct invpkg_hold *hold);
/* Does that worker's work at once, which saves the jobs a wake-up. Hold no spinlock. */
void invpkg_holds_signal(void);
/* Once this returns, no released hold will touch a scheduler again. */
void invpkg_holds_flush(void);

#endif /* INVPKG_GPU_PANFROST_HOLD_H */
