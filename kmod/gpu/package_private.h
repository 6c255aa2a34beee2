/* SPDX-License-Identifier: GPL-2.0 */
/* What package.c, which writes GPU packages, shares with block.c, which reads them. */
#ifndef INVPKG_GPU_PACKAGE_PRIVATE_H
#define INVPKG_GPU_PACKAGE_PRIVATE_H

#include "package.h"

/* The backend gives these as the module loads. Without one, both are 0. */
extern struct invpkg_gpu_sizes {
	unsigned int queues, counters;
} invpkg_gpu_sizes;

/* Stands in for a package that could not be allocated, since no package would mean no jobs. */
extern struct invpkg_gpu_package invpkg_gpu_missing;

/* The size of a block with its queues, but with no counts. */
static inline size_t sums_size(void)
{
	return sizeof(struct invpkg_gpu_block) +
	       invpkg_gpu_sizes.queues * sizeof(struct invpkg_gpu_queue);
}

/* The size of one array of counts. */
static inline size_t array_bytes(void)
{
	return INVPKG_GPU_UNITS * invpkg_gpu_sizes.counters * sizeof(u64);
}

/* Readers hold const packages, but the lock is no part of a package's value. */
static inline unsigned long lock(const struct invpkg_gpu_package *package)
	__acquires(&package->lock)
{
	unsigned long flags;

	raw_spin_lock_irqsave((raw_spinlock_t *)&package->lock, flags);
	return flags;
}

static inline void unlock(const struct invpkg_gpu_package *package, unsigned long flags)
	__releases(&package->lock)
{
	raw_spin_unlock_irqrestore((raw_spinlock_t *)&package->lock, flags);
}

#endif /* INVPKG_GPU_PACKAGE_PRIVATE_H */
