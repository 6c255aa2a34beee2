// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>
#include <linux/timekeeping.h>

#include "account.h"
#include "store/package.h"
#include "util/pool.h"

#define SPARE_PACKAGES	16
#define EXIT_WAIT_NS	(3 * NSEC_PER_SEC)
#define FIRST_SUM	offsetof(struct invpkg_gpu_block, submitted)

enum { OWN, SHARED, ARRAYS };

struct invpkg_gpu_mark {
	struct invpkg_gpu_sums sums;
	bool has_counts;
	struct invpkg_gpu_counts counts[];
};

static_assert(sizeof(struct invpkg_gpu_block) == 240);
static_assert(offsetof(struct invpkg_gpu_block, nr_queues) == INVPKG_GPU_BLOCK_SIZE_VER0);
static_assert(sizeof(struct invpkg_gpu_queue) == 24);
static_assert(INVPKG_GPU_LOSSES <= INVPKG_GPU_MAX_LOSSES);

static struct invpkg_pool pool;
static struct invpkg_gpu_counts device_counts[ARRAYS];

static struct invpkg_gpu_package device = {
	.lock = __RAW_SPIN_LOCK_UNLOCKED(device.lock),
	.counts = device_counts,
};

/* Stands in for a package that could not be allocated, since none at all means zero. */
static struct invpkg_gpu_package missing = {
	.lock = __RAW_SPIN_LOCK_UNLOCKED(missing.lock),
	.version = 1,
};

/* Stands in for the package of a process that the reader may not see. */
static struct invpkg_gpu_package hidden = {
	.lock = __RAW_SPIN_LOCK_UNLOCKED(hidden.lock),
};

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
		INIT_LIST_HEAD(&package->party.member);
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
	struct invpkg_gpu_counts *counts;
	unsigned long flags;

	if (READ_ONCE(package->counts))
		return;
	counts = kcalloc(ARRAYS, sizeof(*counts), GFP_NOWAIT | __GFP_NOWARN);
	flags = lock(package);
	if (!package->counts)
		swap(package->counts, counts);
	unlock(package, flags);
	kfree(counts);
}

/* The pool is kmalloc's, so this works after it has been destroyed. */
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
	unsigned long flags = lock(package);

	package->sums.block.submitted++;
	package->sums.block.untracked += !tracked;
	unlock_changed(package, flags);
}

void invpkg_gpu_book_end(struct invpkg_gpu_package *package, u64 latency_ns, bool failed)
{
	unsigned long flags = lock(package);

	package->sums.block.jobs++;
	package->sums.block.failed += failed;
	package->sums.block.latency_ns += latency_ns;
	unlock_changed(package, flags);
}

void invpkg_gpu_book_hold(struct invpkg_gpu_package *package, u64 ns)
{
	unsigned long flags = lock(package);

	package->sums.block.held_jobs++;
	package->sums.block.held_ns += ns;
	unlock_changed(package, flags);
}

void invpkg_gpu_book_rest(u64 others_ns, u64 idle_ns, u64 off_ns)
{
	unsigned long flags = lock(&device);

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
	for (int i = 0; i < INVPKG_GPU_SLOTS; i++)
		sums->queue[i].busy_ns += time->slot_ns[i];
}

void invpkg_gpu_book_counts(struct invpkg_gpu_package *package, const struct invpkg_gpu_time *time,
			    const struct invpkg_gpu_counts *counts, bool shared)
{
	struct invpkg_gpu_sums *sums = &package->sums;
	unsigned long flags = lock(package);

	add_busy(sums, time);
	if (!package->counts) {
		sums->block.lost_ns[INVPKG_GPU_LOST_NO_MEMORY] += time->any_ns;
	} else if (shared) {
		sums->block.shared_ns += time->any_ns;
		for (int i = 0; i < INVPKG_GPU_SLOTS; i++)
			sums->queue[i].shared_ns += time->slot_ns[i];
		invpkg_add_words(&package->counts[SHARED], counts, sizeof(*counts));
	} else {
		sums->block.counted_ns += time->any_ns;
		for (int i = 0; i < INVPKG_GPU_SLOTS; i++)
			sums->queue[i].counted_ns += time->slot_ns[i];
		if (package != &device)
			invpkg_add_words(&package->counts[OWN], counts, sizeof(*counts));
	}
	unlock_changed(package, flags);
}

void invpkg_gpu_book_lost_time(struct invpkg_gpu_package *package,
			       const struct invpkg_gpu_time *time, enum invpkg_gpu_loss loss)
{
	unsigned long flags = lock(package);

	add_busy(&package->sums, time);
	package->sums.block.lost_ns[loss] += time->any_ns;
	unlock_changed(package, flags);
}

static void lose_everywhere(struct invpkg_gpu_sums *sums, u64 ns, enum invpkg_gpu_loss loss)
{
	sums->block.busy_ns += ns;
	sums->block.lost_ns[loss] += ns;
	for (int i = 0; i < INVPKG_GPU_SLOTS; i++)
		sums->queue[i].busy_ns += ns;
}

void invpkg_gpu_book_loss(struct invpkg_gpu_package *package, u64 ns, enum invpkg_gpu_loss loss)
{
	unsigned long flags = lock(package);

	lose_everywhere(&package->sums, ns, loss);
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

void invpkg_gpu_block_deny(void *block, u64 life_ns)
{
	make_unknown(block, life_ns ?: 1, INVPKG_GPU_LOST_DENIED);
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
	return READ_ONCE(package->counts) ? ARRAYS * sizeof(*package->counts) : 0;
}

size_t invpkg_gpu_block_size(const struct invpkg_gpu_package *package)
{
	return package ? sizeof(package->sums) + counts_size(package) : 0;
}

struct invpkg_gpu_mark *invpkg_gpu_mark(const struct invpkg_gpu_package *package)
{
	struct invpkg_gpu_mark *mark;
	unsigned long flags;

	if (!package || package == &missing)
		return NULL;
	mark = kmalloc(struct_size(mark, counts, ARRAYS), GFP_KERNEL);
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
	const u32 offsets[ARRAYS] = { block->own_offset, block->shared_offset };

	/* The fields that locate the queues are 0 in a mark, so they come to no harm. */
	invpkg_subtract_words((void *)block + FIRST_SUM, (void *)&mark->sums + FIRST_SUM,
			      sizeof(mark->sums) - FIRST_SUM);
	for (int i = 0; i < ARRAYS; i++)
		if (offsets[i] && mark->has_counts)
			invpkg_subtract_words((void *)block + offsets[i], &mark->counts[i],
					      sizeof(mark->counts[i]));
}

static u32 copy_counts(struct invpkg_gpu_block *block, const struct invpkg_gpu_package *package,
		       unsigned int array)
{
	u32 offset = sizeof(package->sums) + array * sizeof(*package->counts);

	memcpy((void *)block + offset, &package->counts[array], sizeof(*package->counts));
	block->nr_counters = INVPKG_GPU_COUNTERS;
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
	for (int i = 0; i < INVPKG_GPU_SLOTS; i++) {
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
	if (!package || size < sizeof(*sums))
		return;
	flags = lock(package);
	*sums = package->sums;
	if (size < invpkg_gpu_block_size(package)) {
		omit_counted_time(sums);
	} else if (package->counts) {
		if (package != &device)
			block->own_offset = copy_counts(block, package, OWN);
		if (privileged)
			block->shared_offset = copy_counts(block, package, SHARED);
	}
	unlock(package, flags);
	block->header_size = sizeof(*block);
	block->nr_queues = ARRAY_SIZE(sums->queue);
	block->queue_size = sizeof(*sums->queue);
	block->queues_offset = offsetof(struct invpkg_gpu_sums, queue);
	if (since)
		subtract_mark(block, since);
}

int invpkg_gpu_accounts_init(void)
{
	make_unknown(&missing.sums, 1, INVPKG_GPU_LOST_NO_MEMORY);
	return invpkg_pool_init(&pool, NULL, sizeof(struct invpkg_gpu_package), SPARE_PACKAGES);
}

void invpkg_gpu_accounts_exit(void)
{
	invpkg_pool_destroy(&pool);
}
