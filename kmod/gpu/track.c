// SPDX-License-Identifier: GPL-2.0
/* Puts GPU packages and jobs into the timelines that follow them, and replays the packages. */
#include <linux/hashtable.h>
#include <linux/slab.h>

#include "store/package.h"
#include "track.h"

/* The data of an INVPKG_POINT_GPU_COUNTS. One of INVPKG_POINT_GPU_JOBS is only a block. */
struct counts_data {
	struct invpkg_gpu_sums sums;
	u64 has_counts;
	u64 counts[];
};

/* @counts is followed by its data, and that by the counts of @package. */
struct invpkg_gpu_copy {
	struct invpkg_gpu_package package;
	/* These are for the totals that the reader finds in place. */
	struct invpkg_point jobs;
	struct invpkg_gpu_block jobs_data;
	struct invpkg_point counts;
};

/* Covers the table. It nests in a package's lock and the store's, and a timeline's nests in it. */
static DEFINE_RAW_SPINLOCK(table_lock);
static DEFINE_HASHTABLE(table, 8);
unsigned int invpkg_gpu_nr_followers;

static struct hlist_head *bucket_of(const struct invpkg_process *process)
{
	return &table[hash_ptr(process, HASH_BITS(table))];
}

/* Takes the table's lock only if @process may have a follower. Interrupts must be off. */
static void visit_followers(const struct invpkg_process *process,
			    void (*visit)(struct invpkg_gpu_follower *follower, void *data),
			    void *data)
{
	struct hlist_head *bucket = bucket_of(process);
	struct invpkg_gpu_follower *follower;

	if (hlist_empty(bucket))
		return;
	raw_spin_lock(&table_lock);
	hlist_for_each_entry(follower, bucket, hashed) {
		if (follower->process != process)
			continue;
		raw_spin_lock(&follower->timeline->lock);
		visit(follower, data);
		raw_spin_unlock(&follower->timeline->lock);
	}
	raw_spin_unlock(&table_lock);
}

void invpkg_gpu_follow(struct invpkg_gpu_follower *follower, struct invpkg_timeline *timeline,
		       struct invpkg_process *process)
{
	unsigned long flags;

	follower->timeline = timeline;
	follower->process = process;
	raw_spin_lock_irqsave(&table_lock, flags);
	hlist_add_head(&follower->hashed, bucket_of(process));
	WRITE_ONCE(invpkg_gpu_nr_followers, invpkg_gpu_nr_followers + 1);
	raw_spin_unlock_irqrestore(&table_lock, flags);
}

void invpkg_gpu_leave(struct invpkg_gpu_follower *follower)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&table_lock, flags);
	if (!hlist_unhashed(&follower->hashed)) {
		hlist_del_init(&follower->hashed);
		WRITE_ONCE(invpkg_gpu_nr_followers, invpkg_gpu_nr_followers - 1);
	}
	raw_spin_unlock_irqrestore(&table_lock, flags);
}

size_t invpkg_gpu_point_size(void)
{
	return sizeof(struct counts_data) + invpkg_gpu_counts_bytes();
}

static void copy_counts(struct counts_data *data, const struct invpkg_gpu_package *package)
{
	data->sums = package->sums;
	data->has_counts = !!package->counts;
	if (package->counts)
		memcpy(data->counts, package->counts, invpkg_gpu_counts_bytes());
}

/* Moves @part on to the interval of @time_ns. Returns room for its totals if they must be kept. */
static void *enter(struct invpkg_timeline *timeline, struct invpkg_gpu_part *part,
		   enum invpkg_point_kind kind, size_t size, u64 time_ns)
{
	bool changed = part->changed;
	u64 next_ns;

	part->changed = true;
	if (!invpkg_timeline_started(timeline) ||
	    time_ns < invpkg_track_interval(timeline, &part->track))
		return NULL;
	next_ns = invpkg_timeline_boundary(timeline, time_ns);
	if (changed)
		return invpkg_track_advance(timeline, &part->track, kind, size, next_ns);
	part->track.end_ns = next_ns;
	return NULL;
}

struct change {
	const struct invpkg_gpu_package *package;
	const struct invpkg_gpu_gain *gain;
};

static void track_jobs(struct invpkg_gpu_follower *follower, void *data)
{
	const struct change *change = data;
	struct invpkg_gpu_block *block = enter(follower->timeline, &follower->jobs,
					       INVPKG_POINT_GPU_JOBS, sizeof(*block),
					       ktime_get_mono_fast_ns());

	if (block)
		*block = change->package->sums.block;
}

void invpkg_gpu_track_jobs(const struct invpkg_gpu_package *package)
{
	visit_followers(package->process, track_jobs, &(struct change){ package });
}

/* Adds @gain to @sum, but for the share that came after the boundary. */
static void add_early(void *sum, const void *gain, size_t size, u32 late_share)
{
	for (size_t i = 0; i < size / sizeof(u64); i++) {
		u64 value = ((const u64 *)gain)[i];

		((u64 *)sum)[i] += value - invpkg_share_of(value, late_share);
	}
}

static void track_counts(struct invpkg_gpu_follower *follower, void *data)
{
	const struct change *change = data;
	const struct invpkg_gpu_gain *gain = change->gain;
	struct invpkg_timeline *timeline = follower->timeline;
	struct invpkg_track *track = &follower->counts.track;
	struct counts_data *totals;
	u64 next_ns, last_ns;
	u32 share;

	totals = enter(timeline, &follower->counts, INVPKG_POINT_GPU_COUNTS,
		       invpkg_gpu_point_size(), gain->from_ns);
	if (totals)
		copy_counts(totals, change->package);
	if (!invpkg_timeline_started(timeline) ||
	    gain->to_ns < invpkg_track_interval(timeline, track))
		return;

	/* The gain lies across a boundary, as the dump that a boundary asks for always does. */
	next_ns = invpkg_timeline_boundary(timeline, gain->to_ns);
	last_ns = next_ns - timeline->step_ns;
	invpkg_timeline_merge(timeline, invpkg_timeline_boundary(timeline, gain->from_ns), last_ns,
			      INVPKG_INTERVAL_LATE);
	track->end_ns = last_ns;
	totals = invpkg_track_advance(timeline, track, INVPKG_POINT_GPU_COUNTS,
				      invpkg_gpu_point_size(), next_ns);
	if (!totals)
		return;
	copy_counts(totals, change->package);
	share = invpkg_share(gain->to_ns - last_ns, gain->to_ns - gain->from_ns);
	add_early(&totals->sums, &gain->sums, sizeof(gain->sums), share);
	if (gain->counts)
		add_early(totals->counts + gain->offset, gain->counts,
			  invpkg_gpu_counts_bytes() / INVPKG_GPU_ARRAYS, share);
}

void invpkg_gpu_track_counts(const struct invpkg_gpu_package *package,
			     const struct invpkg_gpu_gain *gain)
{
	visit_followers(package->process, track_counts, &(struct change){ package, gain });
}

static void track_job(struct invpkg_gpu_follower *follower, void *data)
{
	struct invpkg_timeline *timeline = follower->timeline;
	struct invpkg_gpu_job *job = data, *kept;

	if (!invpkg_timeline_started(timeline))
		return;
	kept = invpkg_timeline_add(timeline, &follower->jobs.track, INVPKG_POINT_JOB, sizeof(*job),
				   invpkg_timeline_boundary(timeline, job->ended_ns));
	if (kept)
		*kept = *job;
	else
		timeline->lost_jobs++;
}

void invpkg_gpu_track_job(const struct invpkg_gpu_package *package,
			  const struct invpkg_gpu_job *job)
{
	unsigned long flags;

	local_irq_save(flags);
	visit_followers(package->process, track_job, (void *)job);
	local_irq_restore(flags);
}

struct search {
	u64 time_ns, boundary_ns;
};

static void find_boundary(struct invpkg_gpu_follower *follower, void *data)
{
	struct search *search = data;

	if (invpkg_timeline_started(follower->timeline))
		search->boundary_ns = min(search->boundary_ns,
					  invpkg_timeline_boundary(follower->timeline, search->time_ns));
}

/* Each GPU session with a timeline follows the whole GPU. */
u64 invpkg_gpu_next_boundary(u64 time_ns)
{
	struct search search = { time_ns, U64_MAX };
	unsigned long flags;

	local_irq_save(flags);
	visit_followers(NULL, find_boundary, &search);
	local_irq_restore(flags);
	return search.boundary_ns;
}

static void set_counts(struct invpkg_gpu_copy *copy, const u64 *counts)
{
	copy->package.counts = memcpy((void *)(copy + 1) + invpkg_gpu_point_size(), counts,
				      invpkg_gpu_counts_bytes());
}

/* A row shows the copy less the mark, so a part that has had no point yet must equal the mark. */
static int make_copy(struct invpkg_gpu_follower *follower, const struct invpkg_gpu_mark *since)
{
	struct invpkg_gpu_copy *copy;

	if (follower->copy)
		return 0;
	copy = kzalloc(sizeof(*copy) + invpkg_gpu_point_size() + invpkg_gpu_counts_bytes(),
		       GFP_KERNEL_ACCOUNT);
	if (!copy)
		return -ENOMEM;
	raw_spin_lock_init(&copy->package.lock);
	copy->package.process = follower->process;
	INIT_LIST_HEAD(&copy->jobs.node);
	INIT_LIST_HEAD(&copy->counts.node);
	if (since)
		copy->package.sums = since->sums;
	if (since && since->has_counts)
		set_counts(copy, since->counts);
	follower->copy = copy;
	return 0;
}

static bool take_part(struct invpkg_timeline *timeline, struct invpkg_gpu_part *part,
		      struct invpkg_point *point, enum invpkg_point_kind kind, u64 limit_ns,
		      struct list_head *points)
{
	u64 end_ns = invpkg_track_interval(timeline, &part->track);

	if (!part->changed || end_ns > limit_ns)
		return false;
	part->changed = false;
	point->end_ns = end_ns;
	point->track = &part->track;
	point->kind = kind;
	list_move_tail(&point->node, points);
	return true;
}

int invpkg_gpu_take(struct invpkg_gpu_follower *follower, const struct invpkg_gpu_mark *since,
		    u64 limit_ns, struct list_head *points, u64 *last_ns)
{
	struct invpkg_timeline *timeline = follower->timeline;
	struct invpkg_gpu_package *package;
	struct invpkg_gpu_copy *copy;

	if (!follower->copy && !READ_ONCE(follower->jobs.changed) &&
	    !READ_ONCE(follower->counts.changed))
		return 0;
	if (make_copy(follower, since))
		return -ENOMEM;
	copy = follower->copy;
	package = follower->process ? READ_ONCE(follower->process->gpu) : invpkg_gpu_shared();
	if (!package)
		return 0;

	raw_spin_lock_irq(&package->lock);
	if (take_part(timeline, &follower->jobs, &copy->jobs, INVPKG_POINT_GPU_JOBS, limit_ns, points))
		copy->jobs_data = package->sums.block;
	if (take_part(timeline, &follower->counts, &copy->counts, INVPKG_POINT_GPU_COUNTS, limit_ns,
		      points))
		copy_counts((void *)(copy + 1), package);
	*last_ns = max3(*last_ns, follower->jobs.track.end_ns, follower->counts.track.end_ns);
	raw_spin_unlock_irq(&package->lock);
	return 0;
}

struct invpkg_gpu_follower *invpkg_gpu_follower_of(const struct invpkg_point *point)
{
	if (point->kind == INVPKG_POINT_GPU_COUNTS)
		return container_of(point->track, struct invpkg_gpu_follower, counts.track);
	return container_of(point->track, struct invpkg_gpu_follower, jobs.track);
}

static void copy_jobs_part(struct invpkg_gpu_block *to, const struct invpkg_gpu_block *from)
{
	to->submitted = from->submitted;
	to->jobs = from->jobs;
	to->failed = from->failed;
	to->untracked = from->untracked;
	to->latency_ns = from->latency_ns;
	to->held_jobs = from->held_jobs;
	to->held_ns = from->held_ns;
	to->others_ns = from->others_ns;
	to->idle_ns = from->idle_ns;
	to->off_ns = from->off_ns;
}

int invpkg_gpu_replay(const struct invpkg_point *point, const struct invpkg_gpu_mark *since)
{
	struct invpkg_gpu_follower *follower = invpkg_gpu_follower_of(point);
	const struct counts_data *data = (const void *)(point + 1);
	struct invpkg_gpu_sums *sums;
	struct invpkg_gpu_block jobs;

	if (make_copy(follower, since))
		return -ENOMEM;
	sums = &follower->copy->package.sums;
	if (point->kind == INVPKG_POINT_GPU_JOBS) {
		copy_jobs_part(&sums->block, (const void *)(point + 1));
		return 0;
	}
	jobs = sums->block;
	*sums = data->sums;
	copy_jobs_part(&sums->block, &jobs);
	if (data->has_counts)
		set_counts(follower->copy, data->counts);
	return 0;
}

const struct invpkg_gpu_package *invpkg_gpu_replayed(const struct invpkg_gpu_follower *follower)
{
	const struct invpkg_gpu_package *package;

	if (follower->copy)
		return &follower->copy->package;
	/* The stand-in for a package that could not be allocated has no process, and never changes. */
	package = follower->process ? READ_ONCE(follower->process->gpu) : NULL;
	return package && !package->process ? package : NULL;
}

bool invpkg_gpu_has_points(struct invpkg_gpu_follower *follower)
{
	const struct invpkg_gpu_copy *copy = follower->copy;

	if (copy && (!list_empty(&copy->jobs.node) || !list_empty(&copy->counts.node)))
		return true;
	return invpkg_track_in_buffer(follower->timeline, &follower->jobs.track) ||
	       invpkg_track_in_buffer(follower->timeline, &follower->counts.track);
}

void invpkg_gpu_follower_free(struct invpkg_gpu_follower *follower)
{
	kfree(follower->copy);
}
