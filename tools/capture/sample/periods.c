// SPDX-License-Identifier: GPL-2.0
/*
 * How many events a sample stands for.
 *
 * Periods are fixed. In perf's frequency mode a new process starts at a period
 * of 1, and a period follows the rate of the code that ran before, so short
 * programs and short phases get the wrong weight. They are primes far from any
 * round number, so that a loop does not keep overflowing at one address, and
 * they differ, so that two events do not keep overflowing together.
 */
#include "private.h"

#define PERIOD_CYCLES	618000	/* 4 kHz at 2.5 GHz */
#define PERIOD_COMMON	161800
#define PERIOD_RARE	6180

static bool is_prime(uint64_t number)
{
	for (uint64_t factor = 2; factor * factor <= number; factor++)
		if (number % factor == 0)
			return false;
	return true;
}

static bool is_named(const struct event *event, const char *word)
{
	bool found = strcasestr(event->key, word);

	for (unsigned int i = 0; i < MACHINE_MAX_CORE_TYPES; i++)
		found |= event->code[i].name && strcasestr(event->code[i].name, word);
	return found;
}

static uint64_t rough_period(const struct event *event)
{
	static const struct {
		const char *word;
		uint64_t period;
	} kinds[] = {
		/* First what counts cycles, even if it is named after a miss. */
		{ "stall", PERIOD_COMMON },
		{ "walk_active", PERIOD_COMMON },
		{ "walk_duration", PERIOD_COMMON },
		{ "walk_cycles", PERIOD_COMMON },
		{ "percyc", PERIOD_COMMON },
		{ "cycles", PERIOD_CYCLES },
		{ "inst_", PERIOD_CYCLES },
		{ "miss", PERIOD_RARE },
		{ "mis_pred", PERIOD_RARE },
		{ "refill", PERIOD_RARE },
		{ "walk", PERIOD_RARE },
		{ "l2", PERIOD_RARE },
		{ "l3", PERIOD_RARE },
		{ "ll_cache", PERIOD_RARE },
		{ "llc", PERIOD_RARE },
		{ "exc_", PERIOD_RARE },
	};

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (is_named(event, kinds[i].word))
			return kinds[i].period;
	return event->fixed ? PERIOD_CYCLES : PERIOD_COMMON;
}

uint64_t *choose_periods(const struct plan *plan, uint64_t asked)
{
	uint64_t *periods = xcalloc(plan->nr_slots, sizeof(*periods));

	for (unsigned int slot = 0; slot < plan->nr_slots; slot++) {
		uint64_t period = rough_period(plan->slots[slot].event);

		for (unsigned int skip = slot + 1; skip;)
			skip -= is_prime(++period);
		periods[slot] = asked ?: period;
	}
	return periods;
}
