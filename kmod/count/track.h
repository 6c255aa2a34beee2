/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A member's track in its session's timeline. While its thread runs, a timer ends
 * the slice at each boundary. Such a member has no shape, so all this is on the
 * general path, which the switch hook leaves alone for other threads.
 */
#ifndef INVPKG_COUNT_TRACK_H
#define INVPKG_COUNT_TRACK_H

#include "member.h"
#include "timeline.h"

/* The data of an INVPKG_POINT_MEMBER. */
struct invpkg_totals {
	struct invpkg_soft soft;
	u64 words[];
};

static inline size_t invpkg_totals_size(const struct invpkg_plan *plan)
{
	return offsetof(struct invpkg_totals, words[plan->nr_words]);
}

/* It is under the thread's seqcount. */
static inline struct invpkg_track *invpkg_member_track(const struct invpkg_member *member)
{
	return (void *)member + member->plan->track_offset;
}

/* Under RCU and the thread's seqcount, or on the thread's own CPU. */
static inline void invpkg_member_totals(const struct invpkg_member *member,
					struct invpkg_soft *soft, u64 *words)
{
	invpkg_member_soft(member, soft);
	memcpy(words, member->words, member->plan->nr_words * sizeof(u64));
}

/* For a slice that began at @stamp. Returns the boundary at which to end it, or U64_MAX. */
u64 invpkg_track_begin_slice(struct invpkg_member *member, u64 stamp);
/*
 * Inside the thread's seqcount, once a slice of @ticks that ended at @stamp has been
 * booked. @delta has the progress of the counters, or is NULL if they were not booked.
 */
void invpkg_track_end_slice(struct invpkg_member *member, u64 stamp, u64 ticks, const u64 *delta,
			    unsigned int width);

#endif /* INVPKG_COUNT_TRACK_H */
