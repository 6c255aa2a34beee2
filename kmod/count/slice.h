/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Ending a slice: the hot path. It is written once, and compiled for each pace
 * and number of counters, so that the usual cases are straight-line code that
 * keeps everything in registers.
 */
#ifndef INVPKG_COUNT_SLICE_H
#define INVPKG_COUNT_SLICE_H

#include "cpu.h"
#include "cpu_sums.h"
#include "member.h"
#include "pmu/arch.h"
#include "track.h"
#include "util/compat.h"

static __always_inline void book_base(const struct invpkg_counters *counters,
				      struct invpkg_tally *tally, const u64 *delta, u64 ticks,
				      enum invpkg_pace pace, unsigned int width)
{
	/* At a quicker pace, every counter that is wanted is active. */
	unsigned int own = pace == INVPKG_PACE_ANY ? counters->own & counters->active : counters->own;

	tally->run += ticks;
	if (pace >= INVPKG_PACE_PLAIN ||
	    likely(own == counters->base && (pace != INVPKG_PACE_ANY || counters->installed)))
		tally->full += ticks;
	else
		for (unsigned int rest = own; rest; rest &= rest - 1)
			tally->partial[__ffs(rest)] += ticks;

#pragma GCC unroll 8
	for (unsigned int i = 0; i < width; i++)
		if (i < INVPKG_MAX_BASE_EVENTS && (pace >= INVPKG_PACE_PLAIN || own & BIT(i)))
			tally->count[i] += delta[i];
}

static __always_inline void book_round(struct invpkg_round_sums *sums, const u64 *delta, u64 ticks,
				       unsigned int width)
{
	sums->time += ticks;
#pragma GCC unroll 8
	for (unsigned int i = 0; i < width; i++)
		sums->count[i] += delta[i];
}

static __always_inline bool was_counted(const struct invpkg_counters *counters,
					const struct invpkg_round *round)
{
	if (unlikely(counters->contested) &&
	    !invpkg_counters_available(counters, round->counters, round->key, U8_MAX))
		return false;
	return !(round->counters & ~counters->active);
}

static __always_inline void book_members(struct invpkg_cpu *cpu, const u64 *delta, u64 ticks,
					 unsigned int width)
{
	struct invpkg_member *member;
	bool counted;

	invpkg_for_each_member(member, cpu->thread) {
		if (member->state != INVPKG_MEMBER_COUNTING)
			continue;
		member->counts->run += ticks;
		member->turn_ticks += ticks;
		/*
		 * A round is added whole or not at all, so that a ratio's terms cover
		 * the same time.
		 */
		counted = (!member->guarded || invpkg_member_allowed(member)) &&
			  was_counted(&cpu->counters, member->round);
		if (likely(counted))
			book_round(member->sums, delta, ticks, width);
		if (unlikely(member->selective) && member->plan->cpu_sums)
			invpkg_cpu_sums_book(member, ticks, counted ? delta : NULL, width);
		if (member->plan->timeline)
			invpkg_track_end_slice(member, cpu->stamp, ticks, counted ? delta : NULL, width);
	}
}

/*
 * Adds a slice to the running thread. @total has the totals of the first @width
 * counters at time @now, and is turned into their progress in the slice.
 */
static __always_inline void book_slice(struct invpkg_cpu *cpu, u64 *total, u64 now,
				       enum invpkg_pace pace, unsigned int width)
{
	struct invpkg_thread *thread = cpu->thread;
	u64 ticks = now - cpu->stamp;

	cpu->stamp = now;
#pragma GCC unroll 8
	for (unsigned int i = 0; i < width; i++) {
		u64 last = cpu->counters.counting[i].last;

		cpu->counters.counting[i].last = total[i];
		total[i] -= last;
	}

	raw_write_seqcount_begin(&thread->seq);
	book_base(&cpu->counters, &thread->tally[cpu->type], total, ticks, pace, width);
	if (pace == INVPKG_PACE_ONE_MEMBER) {
		struct invpkg_type_sums *counts = cpu->member->counts;

		counts->run += ticks;
		book_round(&counts->round[0], total, ticks, width);
	} else if (pace == INVPKG_PACE_ANY) {
		book_members(cpu, total, ticks, width);
	}
	raw_write_seqcount_end(&thread->seq);
}

static __always_inline bool read_through_driver(const struct invpkg_counters *counters, u64 *total,
						unsigned int width)
{
#pragma GCC unroll 8
	for (unsigned int i = 0; i < width; i++) {
		total[i] = 0;
		if (counters->active & BIT(i) &&
		    !invpkg_read_through_driver(counters->counting[i].event, &total[i]))
			return false;
	}
	return true;
}

/*
 * Books nothing, and returns false, if perf has taken a counter away, or if the quick
 * clock may have a guest's offset, as it does on a KVM host without VHE.
 */
static __always_inline bool try_end_slice(struct invpkg_cpu *cpu, enum invpkg_pace pace,
					  unsigned int width)
{
	/* Only the part that is filled is used, so spare it the memset() of a hardened kernel. */
	u64 total[INVPKG_MAX_COUNTERS] __uninitialized;
	bool careful = pace == INVPKG_PACE_PLAIN_CAREFUL;

	if (careful ? !read_through_driver(&cpu->counters, total, width) :
		      unlikely(invpkg_runs_guest(current) ||
			       !invpkg_arch_read(cpu->counters.counting, total, width)))
		return false;
	book_slice(cpu, total, careful ? invpkg_clock() : invpkg_clock_quick(), pace, width);
	return true;
}

static __always_inline bool end_slice_at(struct invpkg_cpu *cpu, enum invpkg_pace pace)
{
	if (likely(cpu->counters.active < BIT(4)))
		return try_end_slice(cpu, pace, 4);
	if (cpu->counters.active < BIT(6))
		return try_end_slice(cpu, pace, 6);
	return try_end_slice(cpu, pace, INVPKG_MAX_COUNTERS);
}

/*
 * Returns false if the slice must be ended at a slower pace. The two paces here call no
 * function, so the switch hook has few registers to save.
 */
static __always_inline bool end_slice_quickly(struct invpkg_cpu *cpu)
{
	if (likely(cpu->pace == INVPKG_PACE_PLAIN))
		return end_slice_at(cpu, INVPKG_PACE_PLAIN);
	return cpu->pace == INVPKG_PACE_ONE_MEMBER && end_slice_at(cpu, INVPKG_PACE_ONE_MEMBER);
}

#endif /* INVPKG_COUNT_SLICE_H */
