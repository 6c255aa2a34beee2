// SPDX-License-Identifier: GPL-2.0
/* A timeline's grid, its ring buffer of points, and its list of merged intervals. */
#include <linux/gfp.h>
#include <linux/vmalloc.h>

#include "timeline.h"

u64 invpkg_timeline_boundary(const struct invpkg_timeline *timeline, u64 time_ns)
{
	if (time_ns < timeline->origin_ns)
		return timeline->origin_ns;
	return timeline->origin_ns +
	       (div64_u64(time_ns - timeline->origin_ns, timeline->step_ns) + 1) * timeline->step_ns;
}

/* A point that begins near the buffer's end runs on into spare room, and does not wrap. */
static struct invpkg_point *point_at(const struct invpkg_timeline *timeline, u64 position)
{
	return timeline->buffer + (position & (timeline->size - 1));
}

/*
 * A thread that wakes after the buffer has filled brings a point for an earlier
 * interval. Dropping that would merge intervals which are otherwise whole, so the
 * last quarter of the buffer is kept for such points.
 */
static bool has_room(struct invpkg_timeline *timeline, size_t size, u64 end_ns)
{
	size_t used = timeline->head - timeline->tail + size;

	if (used <= timeline->size / 4 * 3)
		return true;
	if (!timeline->full_ns)
		timeline->full_ns = invpkg_timeline_boundary(timeline, ktime_get_mono_fast_ns());
	return end_ns < timeline->full_ns && used <= timeline->size;
}

void *invpkg_timeline_add(struct invpkg_timeline *timeline, struct invpkg_track *track,
			  enum invpkg_point_kind kind, size_t size, u64 end_ns)
{
	struct invpkg_point *point = point_at(timeline, timeline->head);
	size_t used = timeline->head - timeline->tail;

	lockdep_assert_held(&timeline->lock);
	size += sizeof(*point);
	if (!has_room(timeline, size, end_ns))
		return NULL;
	point->end_ns = end_ns;
	point->track = track;
	point->size = size;
	point->kind = kind;
	timeline->head += size;
	track->head = timeline->head;
	if (used < timeline->size / 2 && used + size >= timeline->size / 2) {
		WRITE_ONCE(timeline->wants_read, true);
		irq_work_queue(&timeline->wake);
	}
	return point + 1;
}

void invpkg_timeline_merge(struct invpkg_timeline *timeline, u64 from_ns, u64 to_ns, u16 flags)
{
	struct invpkg_merges *merges = &timeline->merges;
	struct invpkg_merge *last = merges->count ? &merges->merge[merges->count - 1] : NULL;

	lockdep_assert_held(&timeline->lock);
	if (from_ns >= to_ns)
		return;
	if (merges->count < INVPKG_MAX_MERGES &&
	    (!last || from_ns > last->to_ns || to_ns < last->from_ns)) {
		merges->merge[merges->count++] = (struct invpkg_merge){ from_ns, to_ns, flags };
		return;
	}
	last->from_ns = min(last->from_ns, from_ns);
	last->to_ns = max(last->to_ns, to_ns);
	last->flags |= flags;
}

void *invpkg_track_advance(struct invpkg_timeline *timeline, struct invpkg_track *track,
			   enum invpkg_point_kind kind, size_t size, u64 next_ns)
{
	u64 end_ns = invpkg_track_interval(timeline, track);
	void *data;

	track->end_ns = next_ns;
	if (end_ns <= timeline->taken_ns)
		return NULL;
	data = invpkg_timeline_add(timeline, track, kind, size, end_ns);
	if (!data)
		invpkg_timeline_merge(timeline, end_ns, next_ns, INVPKG_INTERVAL_FULL);
	return data;
}

bool invpkg_track_in_buffer(struct invpkg_timeline *timeline, const struct invpkg_track *track)
{
	bool in_buffer;

	raw_spin_lock_irq(&timeline->lock);
	in_buffer = track->head > timeline->tail;
	raw_spin_unlock_irq(&timeline->lock);
	return in_buffer;
}

static void take_merges(struct invpkg_timeline *timeline, struct invpkg_merges *taken)
{
	struct invpkg_merges *merges = &timeline->merges;

	taken->count = merges->count;
	merges->count = 0;
	for (unsigned int i = 0; i < taken->count; i++) {
		taken->merge[i] = merges->merge[i];
		if (taken->merge[i].to_ns > timeline->taken_ns)
			merges->merge[merges->count++] = taken->merge[i];
	}
}

void invpkg_timeline_take(struct invpkg_timeline *timeline, u64 taken_ns, u64 limit_ns,
			  struct list_head *points, struct invpkg_merges *merges)
{
	struct invpkg_point *point;
	u64 head;

	raw_spin_lock_irq(&timeline->lock);
	timeline->taken_ns = taken_ns;
	head = timeline->head;
	take_merges(timeline, merges);
	raw_spin_unlock_irq(&timeline->lock);

	for (u64 at = timeline->tail; at < head; at += point->size) {
		point = point_at(timeline, at);
		if (point->kind != INVPKG_POINT_USED && point->end_ns <= limit_ns)
			list_add_tail(&point->node, points);
		invpkg_timeline_breathe();
	}
}

void invpkg_timeline_release(struct invpkg_timeline *timeline)
{
	u64 head, tail = timeline->tail;

	raw_spin_lock_irq(&timeline->lock);
	head = timeline->head;
	raw_spin_unlock_irq(&timeline->lock);

	while (tail < head && point_at(timeline, tail)->kind == INVPKG_POINT_USED) {
		tail += point_at(timeline, tail)->size;
		invpkg_timeline_breathe();
	}
	raw_spin_lock_irq(&timeline->lock);
	timeline->tail = tail;
	timeline->full_ns = 0;
	raw_spin_unlock_irq(&timeline->lock);
}

/* Points are added under the scheduler's locks, where nobody can be woken. */
static void wake_reader(struct irq_work *work)
{
	wake_up_interruptible(container_of(work, struct invpkg_timeline, wake)->wait);
}

void invpkg_timeline_init(struct invpkg_timeline *timeline, wait_queue_head_t *wait)
{
	raw_spin_lock_init(&timeline->lock);
	init_irq_work(&timeline->wake, wake_reader);
	timeline->wait = wait;
}

/*
 * The scheduler's tick comes at whole milliseconds. Boundaries that do so too share
 * its interrupts, so that is where we put them if the caller leaves it to us.
 */
static u64 choose_origin(u64 delay_ns)
{
	u64 now_ns = ktime_get_ns();

	return delay_ns ? now_ns + delay_ns : DIV_ROUND_UP_ULL(now_ns, NSEC_PER_MSEC) * NSEC_PER_MSEC;
}

int invpkg_timeline_start(struct invpkg_timeline *timeline,
			  struct invpkg_timeline_start *start, size_t largest)
{
	timeline->buffer = __vmalloc(start->size + sizeof(struct invpkg_point) + largest,
				     GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!timeline->buffer)
		return -ENOMEM;
	start->origin_ns = start->origin_ns ?: choose_origin(start->delay_ns);
	timeline->size = start->size;
	timeline->origin_ns = start->origin_ns;
	timeline->step_ns = start->step_ns;
	/* Whoever sees that it has started also sees the grid and the buffer. */
	smp_store_release(&timeline->started, true);
	return 0;
}

void invpkg_timeline_destroy(struct invpkg_timeline *timeline)
{
	irq_work_sync(&timeline->wake);
	vfree(timeline->buffer);
}
