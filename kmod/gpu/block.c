// SPDX-License-Identifier: GPL-2.0
/* Copies a GPU package out as a row's block, less a mark that was taken of it earlier. */
#include <linux/slab.h>

#include "package_private.h"
#include "store/package.h"

#define FIRST_SUM	offsetof(struct invpkg_gpu_block, submitted)

static_assert(sizeof(struct invpkg_gpu_block) == 240);
static_assert(offsetof(struct invpkg_gpu_block, nr_queues) == INVPKG_GPU_BLOCK_SIZE_VER0);
static_assert(sizeof(struct invpkg_gpu_queue) == 24);
static_assert(INVPKG_GPU_LOSSES <= INVPKG_GPU_MAX_LOSSES);

static void *array_of(const u64 *counts, unsigned int array)
{
	return (void *)counts + array * array_bytes();
}

static size_t counts_size(const struct invpkg_gpu_package *package)
{
	return READ_ONCE(package->counts) ? invpkg_gpu_counts_bytes() : 0;
}

size_t invpkg_gpu_block_size(const struct invpkg_gpu_package *package)
{
	return package ? sums_size() + counts_size(package) : 0;
}

struct invpkg_gpu_mark *invpkg_gpu_mark(const struct invpkg_gpu_package *package)
{
	struct invpkg_gpu_mark *mark;
	unsigned long flags;

	if (!package || package == &invpkg_gpu_missing)
		return NULL;
	mark = kmalloc(sizeof(*mark) + invpkg_gpu_counts_bytes(), GFP_KERNEL);
	if (!mark)
		return ERR_PTR(-ENOMEM);
	flags = lock(package);
	mark->sums = package->sums;
	mark->has_counts = package->counts;
	if (mark->has_counts)
		memcpy(mark->counts, package->counts, counts_size(package));
	unlock(package, flags);
	return mark;
}

static void subtract_mark(struct invpkg_gpu_block *block, const struct invpkg_gpu_mark *mark)
{
	const u32 offsets[INVPKG_GPU_ARRAYS] = { block->own_offset, block->shared_offset };

	/* The fields that locate the queues are 0 in a mark, so subtracting leaves them alone. */
	invpkg_subtract_words((void *)block + FIRST_SUM, (void *)&mark->sums + FIRST_SUM,
			      sums_size() - FIRST_SUM);
	for (int i = 0; i < INVPKG_GPU_ARRAYS; i++)
		if (offsets[i] && mark->has_counts)
			invpkg_subtract_words((void *)block + offsets[i], array_of(mark->counts, i),
					      array_bytes());
}

static u32 copy_counts(struct invpkg_gpu_block *block, const struct invpkg_gpu_package *package,
		       unsigned int array)
{
	u32 offset = sums_size() + array * array_bytes();

	memcpy((void *)block + offset, array_of(package->counts, array), array_bytes());
	block->nr_counters = invpkg_gpu_sizes.counters;
	return offset;
}

/*
 * The arrays appeared after the caller asked for the size. Time without its
 * counts would read as an exact zero, so it is left to the next reading too.
 */
static void omit_counted_time(struct invpkg_gpu_sums *sums)
{
	struct invpkg_gpu_block *block = &sums->block;

	block->busy_ns -= block->counted_ns + block->shared_ns;
	block->counted_ns = 0;
	block->shared_ns = 0;
	block->clocked_ns = 0;
	block->clock_cycles = 0;
	for (unsigned int i = 0; i < invpkg_gpu_sizes.queues; i++) {
		struct invpkg_gpu_queue *queue = &sums->queue[i];

		queue->busy_ns -= queue->counted_ns + queue->shared_ns;
		queue->counted_ns = 0;
		queue->shared_ns = 0;
	}
}

void invpkg_gpu_block_fill(const struct invpkg_gpu_package *package,
			   const struct invpkg_gpu_mark *since, bool privileged,
			   void *to, size_t size)
{
	struct invpkg_gpu_sums *sums = to;
	struct invpkg_gpu_block *block = &sums->block;
	unsigned long flags;

	memset(to, 0, size);
	if (!package || size < sums_size())
		return;
	flags = lock(package);
	memcpy(to, &package->sums, sums_size());
	if (size < invpkg_gpu_block_size(package)) {
		omit_counted_time(sums);
	} else if (package->counts) {
		if (package->process)
			block->own_offset = copy_counts(block, package, INVPKG_GPU_OWN);
		if (privileged)
			block->shared_offset = copy_counts(block, package, INVPKG_GPU_SHARED);
	}
	unlock(package, flags);
	block->header_size = sizeof(*block);
	block->nr_queues = invpkg_gpu_sizes.queues;
	block->queue_size = sizeof(*sums->queue);
	block->queues_offset = offsetof(struct invpkg_gpu_sums, queue);
	if (since)
		subtract_mark(block, since);
}

void invpkg_gpu_job_sums_read(const struct invpkg_process *process,
			      const struct invpkg_gpu_mark *since, struct invpkg_gpu_job_sums *jobs)
{
	static const struct invpkg_gpu_block zero;
	const struct invpkg_gpu_block *now = &process->gpu->sums.block;
	const struct invpkg_gpu_block *then = since ? &since->sums.block : &zero;
	unsigned long flags = lock(process->gpu);

	jobs->submitted = now->submitted - then->submitted;
	jobs->jobs = now->jobs - then->jobs;
	jobs->failed = now->failed - then->failed;
	jobs->untracked = now->untracked - then->untracked;
	jobs->latency_ns = now->latency_ns - then->latency_ns;
	unlock(process->gpu, flags);
	jobs->counted = invpkg_gpu_jobs_counted(process->gpu, process->start_ns);
}
