/* SPDX-License-Identifier: GPL-2.0 */
/* Pools of objects that a probe can allocate and free. */
#ifndef INVPKG_UTIL_POOL_H
#define INVPKG_UTIL_POOL_H

#include <linux/llist.h>
#include <linux/spinlock.h>
#include <linux/workqueue.h>

/*
 * Memory for tracepoint probes, which cannot sleep and on PREEMPT_RT cannot
 * call the allocator at all. Nothing here may be called from sched_switch or
 * under a raw spinlock.
 */
struct invpkg_pool {
	struct kmem_cache *cache;
	size_t size;
	unsigned int reserve;
	struct work_struct balance;

	/* Covers @spare and @nr_spare. */
	raw_spinlock_t lock;
	struct llist_node *spare;
	unsigned int nr_spare;
};

/* With a @name the pool has a slab cache of its own; without, it uses kmalloc's. */
int invpkg_pool_init(struct invpkg_pool *pool, const char *name, size_t size,
		     unsigned int reserve);
/* Also right for a zeroed pool, and for one whose init failed. */
void invpkg_pool_destroy(struct invpkg_pool *pool);

/* These return zeroed memory or NULL. The first is for probes; the second may sleep. */
void *invpkg_pool_get(struct invpkg_pool *pool);
void *invpkg_pool_alloc(struct invpkg_pool *pool);
/* Takes back what either gave, or NULL, in either context. */
void invpkg_pool_put(struct invpkg_pool *pool, void *object);

#endif /* INVPKG_UTIL_POOL_H */
