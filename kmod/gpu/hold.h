/* SPDX-License-Identifier: GPL-2.0 */
/* The fence that a job waits for at the gate. None of this sleeps but the flush. */
#ifndef INVPKG_GPU_HOLD_H
#define INVPKG_GPU_HOLD_H

#include <linux/dma-fence.h>

struct invpkg_hold {
	/* First, for dma_fence_free(). */
	struct dma_fence fence;
	spinlock_t lock;	/* the fence's */
	struct llist_node abandoned;
};

/* NULL if there is no memory. Each of the next two consumes the hold. */
struct invpkg_hold *invpkg_hold_create(void);
void invpkg_hold_release(struct invpkg_hold *hold);
/* For a job that was killed while it waited. */
void invpkg_hold_abandon(struct invpkg_hold *hold);
/* Once this returns, no scheduler waits for an abandoned hold. */
void invpkg_hold_flush(void);

#endif /* INVPKG_GPU_HOLD_H */
