/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A GPU package's tracks in one timeline. Jobs are booked as they happen, but the
 * counts of the units only once a dump has ended, when jobs may have been booked in
 * the next interval already. So each of these two parts has a track of its own.
 */
#ifndef INVPKG_GPU_TRACK_H
#define INVPKG_GPU_TRACK_H

#include "count/timeline.h"
#include "package.h"

/* A timeline's follower of one process's package, which need not exist yet. */
struct invpkg_gpu_follower {
	struct hlist_node hashed;
	struct invpkg_timeline *timeline;
	/* NULL for the whole GPU. */
	struct invpkg_process *process;
	/* Under the package's lock. A part is @changed until a point has its totals. */
	struct invpkg_gpu_part {
		struct invpkg_track track;
		bool changed;
	} jobs, counts;
	/* The reader's copy of the package, as of the last point that it has replayed. */
	struct invpkg_gpu_copy *copy;
};

/* What one booking is about to add to a package's counts, and the time in which that arose. */
struct invpkg_gpu_gain {
	struct invpkg_gpu_sums sums;
	/* NULL, or one array of counts and its offset, in words, among the package's. */
	const u64 *counts;
	size_t offset;
	u64 from_ns, to_ns;
};

extern unsigned int invpkg_gpu_nr_followers;

static inline bool invpkg_gpu_followed(void)
{
	return unlikely(READ_ONCE(invpkg_gpu_nr_followers));
}

/* Call these two under the package's lock, before the change. */
void invpkg_gpu_track_jobs(const struct invpkg_gpu_package *package);
void invpkg_gpu_track_counts(const struct invpkg_gpu_package *package,
			     const struct invpkg_gpu_gain *gain);
/* Call this before the job's end is booked, so that it comes before its process's last row. */
void invpkg_gpu_track_job(const struct invpkg_gpu_package *package,
			  const struct invpkg_gpu_job *job);
/* Returns the first boundary after @time_ns at which a GPU session wants a dump, or U64_MAX. */
u64 invpkg_gpu_next_boundary(u64 time_ns);

/* These work in any context. Leaving twice, or without having followed, does nothing. */
void invpkg_gpu_follow(struct invpkg_gpu_follower *follower, struct invpkg_timeline *timeline,
		       struct invpkg_process *process);
void invpkg_gpu_leave(struct invpkg_gpu_follower *follower);

/* The rest is for the timeline's reader. This is the most data that a point has. */
size_t invpkg_gpu_point_size(void);
/*
 * Appends to @points the totals that are still in place, if they last changed by
 * @limit_ns. Raises *@last_ns to the last interval in which they changed at all.
 * @since is the session's mark, or NULL.
 */
int invpkg_gpu_take(struct invpkg_gpu_follower *follower, const struct invpkg_gpu_mark *since,
		    u64 limit_ns, struct list_head *points, u64 *last_ns);
struct invpkg_gpu_follower *invpkg_gpu_follower_of(const struct invpkg_point *point);
int invpkg_gpu_replay(const struct invpkg_point *point, const struct invpkg_gpu_mark *since);
/* Returns the package as replayed so far, or NULL. */
const struct invpkg_gpu_package *invpkg_gpu_replayed(const struct invpkg_gpu_follower *follower);
/* Whether a point still refers to @follower. */
bool invpkg_gpu_has_points(struct invpkg_gpu_follower *follower);
void invpkg_gpu_follower_free(struct invpkg_gpu_follower *follower);

#endif /* INVPKG_GPU_TRACK_H */
