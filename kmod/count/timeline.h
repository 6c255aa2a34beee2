/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A timeline is a session's grid and its buffer of points. A point has the running
 * totals of a member or of a GPU package, as they stood at the end of an interval.
 *
 * Whatever is counted has a track, which tells in which interval its totals last
 * changed. Before they change in a later one, they go into the buffer as a point.
 * So a sleeping thread costs nothing, and the totals at any past boundary are either
 * in the buffer or still in place. A point that does not fit loses no count, as
 * the next one includes it: the intervals between the two merge.
 *
 * An interval goes by the time of the boundary at its end.
 */
#ifndef INVPKG_COUNT_TIMELINE_H
#define INVPKG_COUNT_TIMELINE_H

#include <linux/irq_work.h>
#include <linux/math64.h>
#include <linux/sched.h>
#include <linux/wait.h>

#include "uapi/invpkg_timeline.h"

/* Past this many between two reads, the last merge grows to take in the others. */
#define INVPKG_MAX_MERGES 256

enum invpkg_point_kind {
	INVPKG_POINT_MEMBER,
	/* The two parts of a GPU package, and one job: see gpu/track.h. */
	INVPKG_POINT_GPU_JOBS,
	INVPKG_POINT_GPU_COUNTS,
	INVPKG_POINT_JOB,
	/* The reader makes these itself, for a process that needs a row. */
	INVPKG_POINT_ACCOUNT,
	INVPKG_POINT_USED,
};

/* Its data follows it. */
struct invpkg_point {
	/* The reader's list of points to replay. */
	struct list_head node;
	u64 end_ns;
	struct invpkg_track *track;
	u32 size;
	u32 kind;
};

/* All zeros is a track that has not changed since before the origin. */
struct invpkg_track {
	/* The interval of the last change. It is under the same lock as the totals. */
	u64 end_ns;
	/* The buffer's head after this track's last point. Under the timeline's lock. */
	u64 head;
	/* For a member, a value of invpkg_clock() that is known to lie in that interval, or 0. */
	u64 stamp;
};

/* The boundaries from @from_ns up to, but not including, @to_ns are left out. */
struct invpkg_merges {
	unsigned int count;
	struct invpkg_merge {
		u64 from_ns, to_ns;
		/* INVPKG_INTERVAL_FULL or INVPKG_INTERVAL_LATE. */
		u16 flags;
	} merge[INVPKG_MAX_MERGES];
};

struct invpkg_timeline {
	/* These four are fixed once @started is set. */
	u64 origin_ns, step_ns;
	void *buffer;
	size_t size;
	bool started;

	/* Nests in the scheduler's locks and in a GPU package's, and covers the rest. */
	raw_spinlock_t lock;
	/* The bytes ever added and freed. Points between the two are the reader's to use. */
	u64 head, tail;
	/* The reader has the totals of every track up to this boundary. */
	u64 taken_ns;
	/* The first interval whose point did not fit since the last read, or 0. */
	u64 full_ns;
	u64 lost_jobs;
	bool wants_read;
	struct irq_work wake;
	wait_queue_head_t *wait;
	struct invpkg_merges merges;
};

static inline bool invpkg_timeline_started(const struct invpkg_timeline *timeline)
{
	/* Pairs with invpkg_timeline_start(). */
	return timeline && smp_load_acquire(&timeline->started);
}

/* For loops over points, where an idle cond_resched() would cost as much as the point. */
static inline void invpkg_timeline_breathe(void)
{
	if (need_resched())
		cond_resched();
}

/* Returns the first boundary after @time_ns. */
u64 invpkg_timeline_boundary(const struct invpkg_timeline *timeline, u64 time_ns);

static inline u64 invpkg_track_interval(const struct invpkg_timeline *timeline,
					const struct invpkg_track *track)
{
	return max(track->end_ns, timeline->origin_ns);
}

/* Returns @part / @whole in units of 2^-32, for invpkg_share_of(). */
static inline u32 invpkg_share(u64 part, u64 whole)
{
	unsigned int excess = fls(whole >> 32);

	part >>= excess;
	whole >>= excess;
	return part < whole ? div64_u64(part << 32, whole) : U32_MAX;
}

static inline u64 invpkg_share_of(u64 value, u32 share)
{
	return mul_u64_u32_shr(value, share, 32);
}

/*
 * These two need the timeline's lock. The first ends @track's interval, and puts it
 * in that of @next_ns. It returns room for @size bytes of totals, or NULL if the
 * reader has them already or they do not fit.
 */
void *invpkg_track_advance(struct invpkg_timeline *timeline, struct invpkg_track *track,
			   enum invpkg_point_kind kind, size_t size, u64 next_ns);
/* Returns room for a point's data, or NULL if it does not fit. */
void *invpkg_timeline_add(struct invpkg_timeline *timeline, struct invpkg_track *track,
			  enum invpkg_point_kind kind, size_t size, u64 end_ns);
/* Needs the lock too. The counts between two boundaries cannot be told apart. */
void invpkg_timeline_merge(struct invpkg_timeline *timeline, u64 from_ns, u64 to_ns, u16 flags);

/* Whether the buffer has a point that refers to @track. */
bool invpkg_track_in_buffer(struct invpkg_timeline *timeline, const struct invpkg_track *track);

/*
 * For the reader, once it has the totals that are still in place up to @taken_ns.
 * Appends the buffer's points up to @limit_ns to @points, and copies the merges.
 */
void invpkg_timeline_take(struct invpkg_timeline *timeline, u64 taken_ns, u64 limit_ns,
			  struct list_head *points, struct invpkg_merges *merges);
/* Frees the room of the points that the reader has marked INVPKG_POINT_USED. */
void invpkg_timeline_release(struct invpkg_timeline *timeline);

/* @wait is woken when the buffer wants a read. */
void invpkg_timeline_init(struct invpkg_timeline *timeline, wait_queue_head_t *wait);
/* @largest is the most data that a point can have. */
int invpkg_timeline_start(struct invpkg_timeline *timeline,
			  struct invpkg_timeline_start *start, size_t largest);
/* Once nothing can add a point any more. */
void invpkg_timeline_destroy(struct invpkg_timeline *timeline);

#endif /* INVPKG_COUNT_TIMELINE_H */
