// SPDX-License-Identifier: GPL-2.0
/* Adds each slice of a session to the sum of its CPU too, and reads those sums. */
#include <linux/percpu.h>

#include "cpu_sums.h"

int invpkg_cpu_sums_create(struct invpkg_plan *plan)
{
	size_t size = sizeof(struct invpkg_cpu_sums) + plan->nr_words * sizeof(u64);
	unsigned int cpu;

	plan->cpu_sums = __alloc_percpu_gfp(size, sizeof(u64), GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!plan->cpu_sums)
		return -ENOMEM;
	for_each_possible_cpu(cpu)
		seqcount_init(&per_cpu_ptr(plan->cpu_sums, cpu)->seq);
	return 0;
}

/* The member's software counts at the end of its last slice. */
static struct invpkg_soft *booked_soft(struct invpkg_member *member)
{
	return (struct invpkg_soft *)((void *)member + member->plan->track_offset) - 1;
}

void invpkg_cpu_sums_book(struct invpkg_member *member, u64 ticks, const u64 *delta,
			  unsigned int width)
{
	const struct invpkg_plan *plan = member->plan;
	struct invpkg_cpu_sums *sums = raw_cpu_ptr(plan->cpu_sums);
	struct invpkg_type_sums *counts = invpkg_type_sums(sums->words, &plan->layout[member->type]);
	struct invpkg_soft *booked = booked_soft(member);

	raw_write_seqcount_begin(&sums->seq);
	invpkg_subtract_words(&sums->soft, booked, sizeof(*booked));
	invpkg_member_soft(member, booked);
	invpkg_add_words(&sums->soft, booked, sizeof(*booked));
	counts->run += ticks;
	if (delta) {
		counts->round[member->turn].time += ticks;
		invpkg_add_words(counts->round[member->turn].count, delta, width * sizeof(*delta));
	}
	raw_write_seqcount_end(&sums->seq);
}

void invpkg_cpu_sums_add_variance(const struct invpkg_member *member, unsigned int counter,
				  u64 variance)
{
	const struct invpkg_layout *layout = &member->plan->layout[member->type];
	struct invpkg_cpu_sums *sums = raw_cpu_ptr(member->plan->cpu_sums);
	struct invpkg_type_sums *counts = invpkg_type_sums(sums->words, layout);

	raw_write_seqcount_begin(&sums->seq);
	invpkg_round_variances(counts, layout, member->turn)[counter] += variance;
	raw_write_seqcount_end(&sums->seq);
}

void invpkg_cpu_sums_read(const struct invpkg_plan *plan, unsigned int cpu,
			  struct invpkg_soft *soft, u64 *words)
{
	const struct invpkg_cpu_sums *sums = per_cpu_ptr(plan->cpu_sums, cpu);
	unsigned int seq;

	do {
		seq = raw_read_seqcount_begin(&sums->seq);
		*soft = sums->soft;
		memcpy(words, sums->words, plan->nr_words * sizeof(u64));
	} while (read_seqcount_retry(&sums->seq, seq));
}
