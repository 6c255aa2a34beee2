/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Ending a slice: the hot path. It is written once, and compiled for each pace
 * and number of slots, so that the usual cases are straight-line code that
 * keeps everything in registers.
 */
#ifndef INVPKG_COUNT_SLICE_H
#define INVPKG_COUNT_SLICE_H

#include "cpu.h"
#include "member.h"
#include "pmu/arch.h"

static __always_inline void book_base(const struct invpkg_slots *slots, struct invpkg_tally *tally,
				      const u64 *delta, u64 ticks, enum invpkg_pace pace,
				      unsigned int width)
{
	/* At a quicker pace, every slot that is wanted is active. */
	unsigned int own = pace == INVPKG_PACE_ANY ? slots->own & slots->active : slots->own;

	tally->run += ticks;
	if (pace == INVPKG_PACE_PLAIN ||
	    likely(own == slots->base && (pace != INVPKG_PACE_ANY || slots->installed)))
		tally->full += ticks;
	else
		for (unsigned int rest = own; rest; rest &= rest - 1)
			tally->partial[__ffs(rest)] += ticks;

#pragma GCC unroll 8
	for (unsigned int i = 0; i < width; i++)
		if (i < INVPKG_MAX_BASE_EVENTS && (pace == INVPKG_PACE_PLAIN || own & BIT(i)))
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

static __always_inline bool was_counted(const struct invpkg_slots *slots,
					const struct invpkg_round *round)
{
	if (unlikely(slots->contested) &&
	    !invpkg_slots_available(slots, round->slots, round->key, U8_MAX))
		return false;
	return !(round->slots & ~slots->active);
}

static __always_inline void book_members(struct invpkg_cpu *cpu, const u64 *delta, u64 ticks,
					 unsigned int width)
{
	struct invpkg_member *member;

	invpkg_for_each_member(member, cpu->thread) {
		if (member->state != INVPKG_MEMBER_COUNTING)
			continue;
		*member->run += ticks;
		member->turn_ticks += ticks;
		if (member->guarded && !invpkg_member_allowed(member))
			continue;
		/* All of a round or none of it, so that a ratio's terms share their windows. */
		if (likely(was_counted(&cpu->slots, member->round)))
			book_round(member->sums, delta, ticks, width);
	}
}

/* @total has the first @width slots' totals at time @now, and is turned into their progress. */
static __always_inline void book_slice(struct invpkg_cpu *cpu, u64 *total, u64 now,
				       enum invpkg_pace pace, unsigned int width)
{
	struct invpkg_thread *thread = cpu->thread;
	u64 ticks = now - cpu->stamp;

	cpu->stamp = now;
#pragma GCC unroll 8
	for (unsigned int i = 0; i < width; i++) {
		u64 last = cpu->slots.last[i];

		cpu->slots.last[i] = total[i];
		total[i] -= last;
	}

	raw_write_seqcount_begin(&thread->seq);
	book_base(&cpu->slots, &thread->tally[cpu->type], total, ticks, pace, width);
	if (pace == INVPKG_PACE_ONE_MEMBER) {
		struct invpkg_round_sums *sums = cpu->member->sums;

		/* It has one round, so its run time is the word before. */
		((u64 *)sums)[-1] += ticks;
		book_round(sums, total, ticks, width);
	} else if (pace == INVPKG_PACE_ANY) {
		book_members(cpu, total, ticks, width);
	}
	raw_write_seqcount_end(&thread->seq);
}

/*
 * Does nothing, and returns false, if a slot has lost its counter, or if the
 * quick clock may have a guest's offset, as it does on a KVM host without VHE.
 */
static __always_inline bool end_slice_directly(struct invpkg_cpu *cpu, enum invpkg_pace pace,
					       unsigned int width)
{
	u64 total[INVPKG_MAX_COUNTERS];

	if (unlikely(invpkg_runs_guest(current) ||
		     !invpkg_arch_read(cpu->slots.source, total, width)))
		return false;
	book_slice(cpu, total, invpkg_clock_quick(), pace, width);
	return true;
}

static __always_inline bool end_slice_at(struct invpkg_cpu *cpu, enum invpkg_pace pace)
{
	if (likely(cpu->slots.active < BIT(4)))
		return end_slice_directly(cpu, pace, 4);
	if (cpu->slots.active < BIT(6))
		return end_slice_directly(cpu, pace, 6);
	return end_slice_directly(cpu, pace, INVPKG_MAX_COUNTERS);
}

/* False if the slice needs INVPKG_PACE_ANY after all. */
static __always_inline bool end_slice_quickly(struct invpkg_cpu *cpu)
{
	if (likely(cpu->pace == INVPKG_PACE_PLAIN))
		return end_slice_at(cpu, INVPKG_PACE_PLAIN);
	return cpu->pace == INVPKG_PACE_ONE_MEMBER && end_slice_at(cpu, INVPKG_PACE_ONE_MEMBER);
}

#endif /* INVPKG_COUNT_SLICE_H */
