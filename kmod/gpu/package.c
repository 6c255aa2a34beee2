// SPDX-License-Identifier: GPL-2.0
/* Books a process's GPU work to its package, and copies packages out as rows' blocks. */
#include <linux/slab.h>
#include <linux/ktime.h>

#include "backend.h"
#include "package.h"
#include "store/package.h"
#include "track.h"
#include "util/pool.h"

#define SPARE_PACKAGES	16
#define EXIT_WAIT_NS	(3LL * NSEC_PER_SEC)
#define FIRST_SUM	offsetof(struct invpkg_gpu_block, submitted)

static_assert(sizeof(struct invpkg_gpu_block) == 240);
static_assert(offsetof(struct invpkg_gpu_block, nr_queues) == INVPKG_GPU_BLOCK_SIZE_VER0);
static_assert(sizeof(struct invpkg_gpu_queue) == 24);
static_assert(INVPKG_GPU_LOSSES <= INVPKG_GPU_MAX_LOSSES);

static struct invpkg_pool pool;
/* The backend gives these as the module loads. Without one, both are 0. */
static unsigned int nr_queues, nr_counters;

/* The package of the whole GPU. */
static struct invpkg_gpu_package device = {
	.lock = __RAW_SPIN_LOCK_UNLOCKED(device.lock),
};

/* Stands in for a package that could not be allocated, since no package would mean no jobs. */
static struct invpkg_gpu_package missing = {
	.lock = __RAW_SPIN_LOCK_UNLOCKED(missing.lock),
	.version = 1,
};

/* Stands in for the package of a process that the reader may not see. */
static struct invpkg_gpu_package hidden = {
	.lock = __RAW_SPIN_LOCK_UNLOCKED(hidden.lock),
};

/* The size of a block with its queues, but with no counts. */
static size_t sums_size(void)
{
	return sizeof(struct invpkg_gpu_block) + nr_queues * sizeof(struct invpkg_gpu_queue);
}

/* The size of one array of counts. */
static size_t array_bytes(void)
{
	return INVPKG_GPU_UNITS * nr_counters * sizeof(u64);
}

size_t invpkg_gpu_counts_bytes(void)
{
	return INVPKG_GPU_ARRAYS * array_bytes();
}

static void *array_of(const u64 *counts, unsigned int array)
{
	return (void *)counts + array * array_bytes();
}

/* Readers hold const packages, but the lock is no part of a package's value. */
static unsigned long lock(const struct invpkg_gpu_package *package)
	__acquires(&package->lock)
{
	unsigned long flags;

	raw_spin_lock_irqsave((raw_spinlock_t *)&package->lock, flags);
	return flags;
}

static void unlock(const struct invpkg_gpu_package *package, unsigned long flags)
	__releases(&package->lock)
{
	raw_spin_unlock_irqrestore((raw_spinlock_t *)&package->lock, flags);
}

/* Locks @package for a change to its jobs, or to the whole GPU's time with no measured job. */
static unsigned long lock_jobs(struct invpkg_gpu_package *package)
	__acquires(&package->lock)
{
	unsigned long flags = lock(package);

	if (invpkg_gpu_followed())
		invpkg_gpu_track_jobs(package);
	return flags;
}

static void unlock_changed(struct invpkg_gpu_package *package, unsigned long flags)
	__releases(&package->lock)
{
	package->version++;
	unlock(package, flags);
}

static struct invpkg_gpu_package *create(struct invpkg_process *process)
{
	struct invpkg_gpu_package *package = invpkg_pool_get(&pool), *winner;

	if (package) {
		package->process = process;
		raw_spin_lock_init(&package->lock);
	}
	winner = cmpxchg(&process->gpu, NULL, package ?: &missing);
	if (!winner)
		return package;
	invpkg_pool_put(&pool, package);
	return winner;
}

struct invpkg_gpu_package *invpkg_gpu_package_of(struct invpkg_process *process)
{
	struct invpkg_gpu_package *package = READ_ONCE(process->gpu) ?: create(process);

	return package == &missing ? NULL : package;
}

void invpkg_gpu_package_grow(struct invpkg_gpu_package *package)
{
	unsigned long flags;
	u64 *counts;

	if (READ_ONCE(package->counts))
		return;
	counts = kzalloc(invpkg_gpu_counts_bytes(), GFP_NOWAIT | __GFP_NOWARN);
	flags = lock(package);
	if (!package->counts)
		swap(package->counts, counts);
	unlock(package, flags);
	kfree(counts);
}

/* The pool draws on kmalloc(), so this works even after the pool has been destroyed. */
void invpkg_gpu_package_free(struct invpkg_gpu_package *package)
{
	if (!package || package == &missing)
		return;
	kfree(package->counts);
	kfree(package);
}

struct invpkg_gpu_package *invpkg_gpu_shared(void)
{
	return &device;
}

bool invpkg_gpu_package_awaited(struct invpkg_gpu_package *package, bool *has_jobs)
{
	const struct invpkg_gpu_block *sums = &package->sums.block;
	u64 now = ktime_get_ns();
	unsigned long flags;
	bool awaited;

	if (package == &missing)
		return false;
	flags = lock(package);
	if (!package->give_up_ns)
		package->give_up_ns = now + EXIT_WAIT_NS;
	awaited = now < package->give_up_ns;
	*has_jobs = sums->submitted != sums->jobs + sums->untracked;
	unlock(package, flags);
	return awaited;
}

void invpkg_gpu_book_submit(struct invpkg_gpu_package *package, bool tracked)
{
	unsigned long flags = lock_jobs(package);

	package->sums.block.submitted++;
	package->sums.block.untracked += !tracked;
	unlock_changed(package, flags);
}

void invpkg_gpu_book_end(struct invpkg_gpu_package *package, u64 latency_ns, bool failed)
{
	unsigned long flags = lock_jobs(package);

	package->sums.block.jobs++;
	package->sums.block.failed += failed;
	package->sums.block.latency_ns += latency_ns;
	unlock_changed(package, flags);
}

void invpkg_gpu_book_hold(struct invpkg_gpu_package *package, u64 ns)
{
	unsigned long flags = lock_jobs(package);

	package->sums.block.held_jobs++;
	package->sums.block.held_ns += ns;
	unlock_changed(package, flags);
}

void invpkg_gpu_book_rest(u64 others_ns, u64 idle_ns, u64 off_ns)
{
	unsigned long flags = lock_jobs(&device);

	device.sums.block.others_ns += others_ns;
	device.sums.block.idle_ns += idle_ns;
	device.sums.block.off_ns += off_ns;
	unlock_changed(&device, flags);
}

static void add_busy(struct invpkg_gpu_sums *sums, const struct invpkg_gpu_time *time)
{
	sums->block.busy_ns += time->any_ns;
	sums->block.clocked_ns += time->clocked_ns;
	sums->block.clock_cycles += time->clock_cycles;
	for (unsigned int i = 0; i < nr_queues; i++)
		sums->queue[i].busy_ns += time->queue_ns[i];
}

/* Under the package's lock. */
static void add_gain(struct invpkg_gpu_package *package, const struct invpkg_gpu_gain *gain)
{
	if (invpkg_gpu_followed())
		invpkg_gpu_track_counts(package, gain);
	invpkg_add_words(&package->sums, &gain->sums, sums_size());
	if (gain->counts)
		invpkg_add_words(package->counts + gain->offset, gain->counts, array_bytes());
}

void invpkg_gpu_book_counts(struct invpkg_gpu_package *package, const struct invpkg_gpu_time *time,
			    const u64 *counts, bool shared)
{
	struct invpkg_gpu_gain gain = { .from_ns = time->from_ns, .to_ns = time->to_ns };
	struct invpkg_gpu_sums *sums = &gain.sums;
	unsigned long flags = lock(package);

	add_busy(sums, time);
	if (!package->counts) {
		sums->block.lost_ns[INVPKG_GPU_LOST_NO_MEMORY] = time->any_ns;
	} else if (shared) {
		sums->block.shared_ns = time->any_ns;
		for (unsigned int i = 0; i < nr_queues; i++)
			sums->queue[i].shared_ns = time->queue_ns[i];
		gain.counts = counts;
		gain.offset = INVPKG_GPU_SHARED * array_bytes() / sizeof(u64);
	} else {
		sums->block.counted_ns = time->any_ns;
		for (unsigned int i = 0; i < nr_queues; i++)
			sums->queue[i].counted_ns = time->queue_ns[i];
		gain.counts = package->process ? counts : NULL;
	}
	add_gain(package, &gain);
	unlock_changed(package, flags);
}

void invpkg_gpu_book_lost_time(struct invpkg_gpu_package *package,
			       const struct invpkg_gpu_time *time, enum invpkg_gpu_loss loss)
{
	struct invpkg_gpu_gain gain = { .from_ns = time->from_ns, .to_ns = time->to_ns };
	unsigned long flags = lock(package);

	add_busy(&gain.sums, time);
	gain.sums.block.lost_ns[loss] = time->any_ns;
	add_gain(package, &gain);
	unlock_changed(package, flags);
}

static void lose_everywhere(struct invpkg_gpu_sums *sums, u64 ns, enum invpkg_gpu_loss loss)
{
	sums->block.busy_ns += ns;
	sums->block.lost_ns[loss] += ns;
	for (unsigned int i = 0; i < nr_queues; i++)
		sums->queue[i].busy_ns += ns;
}

void invpkg_gpu_book_loss(struct invpkg_gpu_package *package, u64 ns, enum invpkg_gpu_loss loss)
{
	u64 now = ktime_get_ns();
	struct invpkg_gpu_gain gain = { .from_ns = now - ns, .to_ns = now };
	unsigned long flags = lock(package);

	lose_everywhere(&gain.sums, ns, loss);
	add_gain(package, &gain);
	unlock_changed(package, flags);
}

/* Makes both the jobs and the counts of empty @sums read as absent. */
static void make_unknown(struct invpkg_gpu_sums *sums, u64 ns, enum invpkg_gpu_loss loss)
{
	sums->block.submitted = 1;
	sums->block.untracked = 1;
	lose_everywhere(sums, ns, loss);
}

const struct invpkg_gpu_package *invpkg_gpu_hidden(void)
{
	return &hidden;
}

void invpkg_gpu_block_deny(void *block, u64 life_ns, enum invpkg_gpu_loss why)
{
	make_unknown(block, life_ns ?: 1, why);
}

u64 invpkg_gpu_version(const struct invpkg_gpu_package *package)
{
	unsigned long flags;
	u64 version;

	if (!package)
		return 0;
	flags = lock(package);
	version = package->version;
	unlock(package, flags);
	return version;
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

	if (!package || package == &missing)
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
	block->nr_counters = nr_counters;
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
	for (unsigned int i = 0; i < nr_queues; i++) {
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
	block->nr_queues = nr_queues;
	block->queue_size = sizeof(*sums->queue);
	block->queues_offset = offsetof(struct invpkg_gpu_sums, queue);
	if (since)
		subtract_mark(block, since);
}

int invpkg_gpu_packages_init(const struct invpkg_gpu_backend *backend)
{
	size_t size = backend ? backend->package_size : sizeof(struct invpkg_gpu_package);
	int err;

	if (backend) {
		nr_queues = backend->nr_queues;
		nr_counters = backend->nr_counters;
		device.counts = kzalloc(invpkg_gpu_counts_bytes(), GFP_KERNEL);
		if (!device.counts)
			return -ENOMEM;
	}
	make_unknown(&missing.sums, 1, INVPKG_GPU_LOST_NO_MEMORY);
	err = invpkg_pool_init(&pool, NULL, size, SPARE_PACKAGES);
	if (err)
		kfree(device.counts);
	return err;
}

void invpkg_gpu_packages_exit(void)
{
	invpkg_pool_destroy(&pool);
	kfree(device.counts);
}
