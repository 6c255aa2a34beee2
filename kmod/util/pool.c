// SPDX-License-Identifier: GPL-2.0
/* Keeps a reserve of objects for callers that cannot sleep, which a worker refills. */
#include <linux/slab.h>

#include "pool.h"

static void *allocate(struct invpkg_pool *pool, gfp_t gfp)
{
	gfp |= __GFP_NOWARN;
	return pool->cache ? kmem_cache_zalloc(pool->cache, gfp) : kzalloc(pool->size, gfp);
}

static void release(struct invpkg_pool *pool, void *object)
{
	if (pool->cache)
		kmem_cache_free(pool->cache, object);
	else
		kfree(object);
}

static void push(struct invpkg_pool *pool, struct llist_node *object)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&pool->lock, flags);
	object->next = pool->spare;
	pool->spare = object;
	WRITE_ONCE(pool->nr_spare, pool->nr_spare + 1);
	raw_spin_unlock_irqrestore(&pool->lock, flags);
}

static void *pop(struct invpkg_pool *pool)
{
	struct llist_node *object;
	unsigned long flags;

	raw_spin_lock_irqsave(&pool->lock, flags);
	object = pool->spare;
	if (object) {
		pool->spare = object->next;
		WRITE_ONCE(pool->nr_spare, pool->nr_spare - 1);
	}
	raw_spin_unlock_irqrestore(&pool->lock, flags);
	return object;
}

static int resize(struct invpkg_pool *pool, unsigned int wanted)
{
	void *object;

	while (READ_ONCE(pool->nr_spare) < wanted) {
		object = allocate(pool, GFP_KERNEL);
		if (!object)
			return -ENOMEM;
		push(pool, object);
	}
	while (READ_ONCE(pool->nr_spare) > wanted && (object = pop(pool)))
		release(pool, object);
	return 0;
}

static void balance(struct work_struct *work)
{
	struct invpkg_pool *pool = container_of(work, struct invpkg_pool, balance);

	/* If this fails, the worker runs again when the next object is taken. */
	resize(pool, pool->reserve);
}

void *invpkg_pool_get(struct invpkg_pool *pool)
{
	void *object;

	if (!IS_ENABLED(CONFIG_PREEMPT_RT)) {
		object = allocate(pool, GFP_NOWAIT);
		if (object)
			return object;
	}
	object = pop(pool);
	if (READ_ONCE(pool->nr_spare) <= pool->reserve * 3 / 4)
		queue_work(system_highpri_wq, &pool->balance);
	return object ? memset(object, 0, pool->size) : NULL;
}

void *invpkg_pool_alloc(struct invpkg_pool *pool)
{
	return allocate(pool, GFP_KERNEL);
}

void invpkg_pool_put(struct invpkg_pool *pool, void *object)
{
	if (!object)
		return;
	if (!IS_ENABLED(CONFIG_PREEMPT_RT) || preemptible()) {
		release(pool, object);
		return;
	}
	push(pool, object);
	if (READ_ONCE(pool->nr_spare) > pool->reserve * 2)
		queue_work(system_highpri_wq, &pool->balance);
}

int invpkg_pool_init(struct invpkg_pool *pool, const char *name, size_t size,
		     unsigned int reserve)
{
	*pool = (struct invpkg_pool){ .size = size, .reserve = reserve };
	raw_spin_lock_init(&pool->lock);
	INIT_WORK(&pool->balance, balance);
	/* A type that is aligned to cache lines fills whole ones. */
	if (name)
		pool->cache = kmem_cache_create(name, size, 0,
						size % SMP_CACHE_BYTES ? 0 : SLAB_HWCACHE_ALIGN, NULL);
	if ((name && !pool->cache) || resize(pool, reserve)) {
		invpkg_pool_destroy(pool);
		return -ENOMEM;
	}
	return 0;
}

void invpkg_pool_destroy(struct invpkg_pool *pool)
{
	if (!pool->size)
		return;
	cancel_work_sync(&pool->balance);
	resize(pool, 0);
	kmem_cache_destroy(pool->cache);
	pool->size = 0;
}
