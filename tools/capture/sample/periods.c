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
#include <math.h>

#include "private.h"

/* These periods give USUAL_FREQUENCY samples of a busy CPU each second, at USUAL_HZ. */
#define USUAL_FREQUENCY	4000
#define PERIOD_CYCLES	618000
#define PERIOD_COMMON	161800
#define PERIOD_RARE	6180
#define PERIOD_CLOCK_NS	(NSEC_PER_SEC / USUAL_FREQUENCY)
#define MIN_CLOCK_PERIOD_NS	10000
#define PERIOD_FAULTS	16
#define USUAL_HZ	((double)PERIOD_CYCLES * USUAL_FREQUENCY)

/*
 * Code that streams through memory can miss a cache in every eighth cycle. Even then a
 * rare event must not interrupt a core more often than this.
 */
#define CYCLES_PER_MISS	8
#define MAX_RARE_RATE	16000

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

/* Returns the event's period at USUAL_FREQUENCY. */
static double usual_period(const struct event *event, bool to_frequency, double hz)
{
	double period;

	if (!event->hardware)
		return event_is(event, "task-clock") ? PERIOD_CLOCK_NS : PERIOD_FAULTS;
	period = (double)rough_period(event);
	if (period == PERIOD_RARE)
		return fmax(period, hz / CYCLES_PER_MISS / MAX_RARE_RATE);
	/* A slow core is sampled less often, as it has less time to spare, unless the user says. */
	return hz > USUAL_HZ || (to_frequency && hz > 0) ? period * hz / USUAL_HZ : period;
}

uint64_t *choose_periods(const struct plan *plan, const struct sampler_config *config, uint64_t hz)
{
	uint64_t *periods = xcalloc(plan->nr_slots, sizeof(*periods));
	/* A copy of the stack makes a sample cost more. */
	unsigned int frequency = config->frequency ?: USUAL_FREQUENCY / (config->stack_bytes ? 2 : 1);
	double stretch = (double)USUAL_FREQUENCY / frequency;

	for (unsigned int slot = 0; slot < plan->nr_slots; slot++) {
		const struct event *event = plan->slots[slot].event;
		uint64_t period = (uint64_t)(stretch * usual_period(event, config->frequency, (double)hz));

		period = MAX(period, 1);
		for (unsigned int skip = slot + 1; skip;)
			skip -= is_prime(++period);
		periods[slot] = config->period ?: period;
		/* The kernel's timer would run slower than we believed. */
		if (event_is(event, "task-clock"))
			periods[slot] = MAX(periods[slot], MIN_CLOCK_PERIOD_NS);
	}
	return periods;
}
