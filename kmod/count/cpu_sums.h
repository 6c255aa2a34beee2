/* SPDX-License-Identifier: GPL-2.0 */
/* What all the members of a session have counted on each CPU. */
#ifndef INVPKG_COUNT_CPU_SUMS_H
#define INVPKG_COUNT_CPU_SUMS_H

#include "member.h"

/* Only the CPU itself writes this, with interrupts off. @words is laid out as a member's. */
struct invpkg_cpu_sums {
	seqcount_t seq;
	struct invpkg_soft soft;
	u64 words[];
};

/* Once the plan has its @nr_words. free_percpu() the plan's @cpu_sums. */
int invpkg_cpu_sums_create(struct invpkg_plan *plan);

/* The bytes that a member needs for this, just before its track. */
static inline size_t invpkg_cpu_sums_member_size(const struct invpkg_plan *plan)
{
	return plan->cpu_sums ? sizeof(struct invpkg_soft) : 0;
}

/* Adds a slice that has just been booked to @member. @delta is NULL if it was not counted. */
void invpkg_cpu_sums_book(struct invpkg_member *member, u64 ticks, const u64 *delta,
			  unsigned int width);
/* The variance of a turn goes to the CPU on which the turn ends. */
void invpkg_cpu_sums_add_variance(const struct invpkg_member *member, unsigned int counter,
				  u64 variance);
void invpkg_cpu_sums_read(const struct invpkg_plan *plan, unsigned int cpu,
			  struct invpkg_soft *soft, u64 *words);

#endif /* INVPKG_COUNT_CPU_SUMS_H */
