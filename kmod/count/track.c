// SPDX-License-Identifier: GPL-2.0
/* Puts a member's totals into the timeline as its thread runs on into a later interval. */
#include <linux/ktime.h>

#include "pmu/arch.h"
#include "pmu/clock.h"
#include "track.h"

/* Two readings of the clocks that lie further apart than this had something between them. */
#define PAIR_NS		(2 * NSEC_PER_USEC)
#define PAIR_TRIES	3

/*
 * Returns CLOCK_MONOTONIC at a recent @stamp of invpkg_clock(), given @now_ns, which was
 * read since. An error here would give a thread more run time than its interval has.
 */
static u64 time_at(u64 stamp, u64 now_ns)
{
	u64 before = stamp, after = invpkg_clock();

	for (int i = 0; i < PAIR_TRIES && invpkg_ticks_to_ns(after - before) > PAIR_NS; i++) {
		before = after;
		now_ns = ktime_get_mono_fast_ns();
		after = invpkg_clock();
	}
	return now_ns - invpkg_ticks_to_ns(after - stamp);
}

static struct invpkg_totals *advance(struct invpkg_member *member, u64 next_ns)
{
	struct invpkg_totals *totals;

	totals = invpkg_track_advance(member->plan->timeline, invpkg_member_track(member),
				      INVPKG_POINT_MEMBER, invpkg_totals_size(member->plan), next_ns);
	if (totals)
		invpkg_member_totals(member, &totals->soft, totals->words);
	return totals;
}

u64 invpkg_track_begin_slice(struct invpkg_member *member, u64 stamp)
{
	struct invpkg_timeline *timeline = member->plan->timeline;
	struct invpkg_track *track = invpkg_member_track(member);
	u64 end_ns, now_ns, next_ns;

	if (!invpkg_timeline_started(timeline))
		return U64_MAX;
	/* A slice that follows on a cut need not read the time again. */
	if (stamp == track->stamp)
		return track->end_ns;
	end_ns = invpkg_track_interval(timeline, track);
	now_ns = ktime_get_mono_fast_ns();
	if (now_ns < end_ns)
		return end_ns;
	next_ns = invpkg_timeline_boundary(timeline, time_at(stamp, now_ns));
	if (next_ns <= end_ns)
		return end_ns;

	raw_write_seqcount_begin(&member->thread->seq);
	raw_spin_lock(&timeline->lock);
	/* A member that has never been aimed at a round has no totals yet. */
	if (member->counts)
		advance(member, next_ns);
	track->end_ns = next_ns;
	raw_spin_unlock(&timeline->lock);
	raw_write_seqcount_end(&member->thread->seq);
	return next_ns;
}

/* Takes the part of the slice that lay after the boundary out of a copy of the totals. */
static void take_back(const struct invpkg_member *member, struct invpkg_totals *totals, u32 share,
		      u64 ticks, const u64 *delta, unsigned int width)
{
	struct invpkg_type_sums *counts = invpkg_type_sums(totals->words,
							   &member->plan->layout[member->type]);
	struct invpkg_round_sums *sums = &counts->round[member->turn];

	counts->run -= invpkg_share_of(ticks, share);
	if (!delta)
		return;
	sums->time -= invpkg_share_of(ticks, share);
	for (unsigned int i = 0; i < width; i++)
		sums->count[i] -= invpkg_share_of(delta[i], share);
}

void invpkg_track_end_slice(struct invpkg_member *member, u64 stamp, u64 ticks, const u64 *delta,
			    unsigned int width)
{
	struct invpkg_timeline *timeline = member->plan->timeline;
	struct invpkg_track *track = invpkg_member_track(member);
	u64 end_ns, now_ns, next_ns, last_ns;
	struct invpkg_totals *totals;

	if (!invpkg_timeline_started(timeline))
		return;
	end_ns = invpkg_track_interval(timeline, track);
	now_ns = ktime_get_mono_fast_ns();
	if (now_ns < end_ns)
		return;
	now_ns = time_at(stamp, now_ns);
	if (now_ns < end_ns)
		return;
	next_ns = invpkg_timeline_boundary(timeline, now_ns);
	last_ns = next_ns - timeline->step_ns;

	raw_spin_lock(&timeline->lock);
	/* Nothing tells how a slice's counts lay among the whole intervals that it covers. */
	if (last_ns > end_ns)
		invpkg_timeline_merge(timeline, end_ns, last_ns, INVPKG_INTERVAL_LATE);
	track->end_ns = last_ns;
	track->stamp = stamp;
	totals = advance(member, next_ns);
	if (totals)
		take_back(member, totals, invpkg_share(now_ns - last_ns, invpkg_ticks_to_ns(ticks)),
			  ticks, delta, width);
	raw_spin_unlock(&timeline->lock);
}
