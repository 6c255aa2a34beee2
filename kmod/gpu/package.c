// SPDX-License-Identifier: GPL-2.0
/* Creates GPU packages, and books each process's work to its own. */
#include <linux/slab.h>
#include <linux/ktime.h>

#include "backend.h"
#include "package_private.h"
#include "store/package.h"
#include "track.h"
#include "util/pool.h"

#define SPARE_PACKAGES	16
#define EXIT_WAIT_NS	(3LL * NSEC_PER_SEC)

static struct invpkg_pool pool;
struct invpkg_gpu_sizes invpkg_gpu_sizes;

/* The package of the whole GPU. */
static struct invpkg_gpu_package device = {
	.lock = __RAW_SPIN_LOCK_UNLOCKED(device.lock),
};

struct invpkg_gpu_package invpkg_gpu_missing = {
	.lock = __RAW_SPIN_LOCK_UNLOCKED(invpkg_gpu_missing.lock),
	.version = 1,
};

/* Stands in for the package of a process that the reader may not see. */
static struct invpkg_gpu_package hidden = {
	.lock = __RAW_SPIN_LOCK_UNLOCKED(hidden.lock),
};

size_t invpkg_gpu_counts_bytes(void)
{
	return INVPKG_GPU_ARRAYS * array_bytes();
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
	winner = cmpxchg(&process->gpu, NULL, package ?: &invpkg_gpu_missing);
	if (!winner)
		return package;
	invpkg_pool_put(&pool, package);
	return winner;
}

struct invpkg_gpu_package *invpkg_gpu_package_of(struct invpkg_process *process)
{
	struct invpkg_gpu_package *package = READ_ONCE(process->gpu) ?: create(process);

	return package == &invpkg_gpu_missing ? NULL : package;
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
	if (!package || package == &invpkg_gpu_missing)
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

	if (package == &invpkg_gpu_missing)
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
	for (unsigned int i = 0; i < invpkg_gpu_sizes.queues; i++)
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
		for (unsigned int i = 0; i < invpkg_gpu_sizes.queues; i++)
			sums->queue[i].shared_ns = time->queue_ns[i];
		gain.counts = counts;
		gain.offset = INVPKG_GPU_SHARED * array_bytes() / sizeof(u64);
	} else {
		sums->block.counted_ns = time->any_ns;
		for (unsigned int i = 0; i < invpkg_gpu_sizes.queues; i++)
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
	for (unsigned int i = 0; i < invpkg_gpu_sizes.queues; i++)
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

int invpkg_gpu_packages_init(const struct invpkg_gpu_backend *backend)
{
	size_t size = backend ? backend->package_size : sizeof(struct invpkg_gpu_package);
	int err;

	if (backend) {
		invpkg_gpu_sizes.queues = backend->nr_queues;
		invpkg_gpu_sizes.counters = backend->nr_counters;
		device.counts = kzalloc(invpkg_gpu_counts_bytes(), GFP_KERNEL);
		if (!device.counts)
			return -ENOMEM;
	}
	make_unknown(&invpkg_gpu_missing.sums, 1, INVPKG_GPU_LOST_NO_MEMORY);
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
