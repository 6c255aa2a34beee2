// SPDX-License-Identifier: GPL-2.0
/* Draws the turns of a rotation, and measures how much the counts vary between them. */
#include <linux/math64.h>
#include <linux/prandom.h>
#include <linux/random.h>

#include "cpu_sums.h"
#include "pmu/clock.h"
#include "rotation.h"

/* Shorter turns give closer estimates, and each costs a timer interrupt. */
#define MIN_TURN_NS	(250 * NSEC_PER_USEC)
#define MAX_TURN_NS	(750 * NSEC_PER_USEC)
/* A turn that is this close to its end is not worth another interrupt. */
#define TURN_SLACK_NS	(50 * NSEC_PER_USEC)
/* A turn is scaled up by at most this factor to match another, such as an idle CPU's sleep. */
#define MAX_STRETCH	4

/* Each round has a bit in a u32. */
static_assert(INVPKG_MAX_ROUNDS <= 32);

/* What a round counted in its last turn. @ticks is 0 if it has had none. */
struct last_turn {
	u32 count[INVPKG_MAX_COUNTERS];
	u32 ticks;
	u8 type;
};

/* This follows a member's words. Only the CPU that runs the thread touches it. */
struct rotation {
	/* The round's sums when its turn began. */
	struct invpkg_round_sums begun;
	/* The cycle: the length of its turns, and a bit for each round that has yet to have one. */
	u32 turn_ns;
	u32 waiting;
	struct last_turn last[];
};

/* get_random_u32() takes a lock that a context switch may not. */
static DEFINE_PER_CPU(struct rnd_state, random_state);

static u32 random_below(u32 limit)
{
	return reciprocal_scale(prandom_u32_state(raw_cpu_ptr(&random_state)), limit);
}

static struct rotation *rotation_of(struct invpkg_member *member)
{
	return (struct rotation *)&member->words[member->plan->nr_words];
}

size_t invpkg_rotation_size(const struct invpkg_plan *plan)
{
	struct rotation *rotation;
	unsigned int most = 0;

	for (unsigned int t = 0; t < INVPKG_MAX_CORE_TYPES; t++)
		most = max(most, plan->layout[t].nr_rounds);
	return plan->rotates ? struct_size(rotation, last, most) : 0;
}

static u32 saturate(u64 value)
{
	return min_t(u64, value, U32_MAX);
}

/*
 * Two turns of a round differ from each other as they differ from the time
 * between them, which the round did not see. So half the square of that
 * difference estimates the variance of one turn. A first turn has nothing to be
 * held against, and all of its count is in doubt.
 */
void invpkg_rotation_end_turn(struct invpkg_member *member)
{
	struct rotation *rotation = rotation_of(member);
	const struct invpkg_layout *layout;
	struct last_turn *last;
	u32 ticks, span;
	u64 *variance;
	bool first;

	if (!member->rotates || !member->sums)
		return;
	layout = &member->plan->layout[member->type];
	ticks = saturate(member->sums->time - rotation->begun.time);
	if (layout->nr_rounds == 1 || !ticks)
		return;

	last = &rotation->last[member->turn];
	first = !last->ticks || last->type != member->type;
	span = min_t(u64, ticks, (u64)MAX_STRETCH * last->ticks);
	variance = invpkg_round_variances(member->counts, layout, member->turn);
	for (unsigned int i = 0; i < INVPKG_MAX_COUNTERS; i++) {
		u32 count = saturate(member->sums->count[i] - rotation->begun.count[i]);
		u32 expected = first ? 0 : saturate(div_u64((u64)last->count[i] * span, last->ticks));
		u64 difference = max(count, expected) - min(count, expected);
		u64 doubt = difference * difference >> (first ? 0 : 1);

		variance[i] += doubt;
		if (member->plan->cpu_sums)
			invpkg_cpu_sums_add_variance(member, i, doubt);
		last->count[i] = count;
	}
	last->ticks = ticks;
	last->type = member->type;
}

/* Takes a random one of the rounds that wait. */
static unsigned int draw_round(struct rotation *rotation)
{
	u32 rest = rotation->waiting;

	for (u32 skip = random_below(hweight32(rest)); skip; skip--)
		rest &= rest - 1;
	rotation->waiting &= ~BIT(__ffs(rest));
	return __ffs(rest);
}

static void begin_turn(struct invpkg_member *member, unsigned int type)
{
	struct rotation *rotation = rotation_of(member);

	/* Another core type has other rounds. */
	if (!rotation->waiting || member->type != type) {
		rotation->waiting = GENMASK(member->plan->layout[type].nr_rounds - 1, 0);
		rotation->turn_ns = MIN_TURN_NS + random_below(MAX_TURN_NS - MIN_TURN_NS);
	}
	member->turn = draw_round(rotation);
	member->turn_ticks = 0;
	invpkg_member_aim(member, type);
	rotation->begun = *member->sums;
}

u32 invpkg_rotation_advance(struct invpkg_member *member, unsigned int type)
{
	struct rotation *rotation = rotation_of(member);
	u64 spent_ns = invpkg_ticks_to_ns(member->turn_ticks);

	/* The floor spares threads that often sleep a run of ever shorter timers. */
	if (member->type == type && spent_ns + TURN_SLACK_NS < rotation->turn_ns)
		return max_t(u32, rotation->turn_ns - spent_ns, MIN_TURN_NS);

	raw_write_seqcount_begin(&member->thread->seq);
	invpkg_rotation_end_turn(member);
	raw_write_seqcount_end(&member->thread->seq);
	begin_turn(member, type);
	return rotation->turn_ns;
}

void invpkg_rotation_init(void)
{
	unsigned int nr;

	for_each_possible_cpu(nr)
		prandom_seed_state(per_cpu_ptr(&random_state, nr), get_random_u64());
}
