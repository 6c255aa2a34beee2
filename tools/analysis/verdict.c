// SPDX-License-Identifier: GPL-2.0
/* Decides which changes mean something. Documentation/compare.rst gives the rules. */
#include <math.h>
#include <string.h>

#include "comparison.h"

#define SAME_WITHIN	0.01
/* Time that was not counted is taken to differ from the rest by this much. */
#define UNSEEN_DIFFERS	0.1
/*
 * How many standard errors apart two estimates must be. Chance does that to one
 * figure in 2,000, and so seldom to any of the dozens in a comparison.
 */
#define ERRORS_APART	3.5
/* A count that went from 1 to 2 has doubled, but that is not worth reporting. */
#define MOVER_MIN_COUNT	1000

/* The size of a change, alike for a rise and for the fall that undoes it. */
static double distance(double a, double b)
{
	if (a == b)
		return 0;
	return a * b > 0 ? fabs(log(b / a)) : INFINITY;
}

/* Student's t for 95% on both sides. */
static double student(unsigned int degrees)
{
	static const double table[] = { 12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26 };

	return degrees <= ARRAY_SIZE(table) ? table[degrees - 1] : 1.96 + 2.7 / degrees;
}

/* Welch's test on the fewer degrees of freedom. A single run borrows the other's spread. */
static double spread_margin(const struct comparison *comparison, const struct change *change)
{
	unsigned int m = comparison->side[BEFORE]->nr_runs, n = comparison->side[AFTER]->nr_runs;
	double a = change->side[BEFORE].stddev[change->basis];
	double b = change->side[AFTER].stddev[change->basis];
	unsigned int runs = isnan(a) || (!isnan(b) && n < m) ? n : m;

	if (isnan(a) && isnan(b))
		return 0;
	a = isnan(a) ? b : a;
	b = isnan(b) ? a : b;
	return student(runs - 1) * sqrt(a * a / m + b * b / n);
}

static double turns_margin(const struct change *change)
{
	return ERRORS_APART * hypot(change->side[BEFORE].error[change->basis],
				    change->side[AFTER].error[change->basis]);
}

double change_margin(const struct comparison *comparison, const struct change *change)
{
	return fmax(spread_margin(comparison, change), turns_margin(change));
}

/* Like every doubt, this withholds the verdict once it reaches half of the change. */
static double turns_doubt(const struct change *change)
{
	double before = change_value(change, BEFORE), after = change_value(change, AFTER);
	double margin = turns_margin(change), size;

	if (margin == 0 || isnan(before) || isnan(after))
		return 0;
	size = margin / fmax(fabs(before), fabs(after));
	/* A ratio to a value near 0 is large however little the two differ. */
	if (fabs(after - before) <= margin)
		size = fmax(size, distance(before, after));
	return size / 2;
}

static double coverage_doubt(const struct change *change)
{
	const struct measure *a = &change->side[BEFORE], *b = &change->side[AFTER];
	double size = distance(a->coverage, b->coverage);

	/* This guess is needed only where there are no repeats to measure the spread. */
	if (isnan(a->stddev[change->basis]) || isnan(b->stddev[change->basis]))
		size += UNSEEN_DIFFERS * (1 - fmin(a->coverage, b->coverage));
	return fmax(size, turns_doubt(change));
}

static double clock_doubt(const struct comparison *comparison, enum sensor_kind kind)
{
	const struct side *before = comparison->side[BEFORE];
	double most = 0;

	for (unsigned int i = 0; i < before->nr_levels; i++) {
		const struct side_level *level = &before->levels[i];
		const struct side_level *twin = side_find_level(comparison->side[AFTER], level);

		if (level->kind == kind && twin)
			most = fmax(most, distance(level->mean, twin->mean));
	}
	return most;
}

static double time_share(const struct side *side, int core)
{
	struct quantity clock = { .event = plan_find_event(side->plan, "task-clock"), .core = core };
	double part, whole;

	if (!clock.event)
		return 0;
	part = quantity_read(&clock, side->sum.counts).value;
	clock.core = CORE_ALL;
	whole = quantity_read(&clock, side->sum.counts).value;
	return whole > 0 ? part / whole : 0;
}

/* The share of the run time that moved to another kind of core. */
static double placement_doubt(const struct comparison *comparison)
{
	const struct side *before = comparison->side[BEFORE], *after = comparison->side[AFTER];
	int nr_cores = (int)before->plan->machine.nr_core_types;
	double moved = 0;

	for (int core = 0; nr_cores > 1 && core < nr_cores; core++)
		moved += fabs(time_share(after, core) - time_share(before, core)) / 2;
	return moved;
}

/* Whether the change is in an amount of work, which is the same on any core at any clock. */
static bool is_work(const struct change *change)
{
	if (!change->amount || change->basis == PER_SECOND)
		return false;
	if (change->metric)
		return change->metric->role == ROLE_WORK || change->metric->role == ROLE_UNIT;
	return event_is(change->event, "gpu.jobs") || event_is(change->event, "page-faults") ||
	       strncasecmp(change->event->key, "instructions", strlen("instructions")) == 0;
}

double doubt_size(const struct comparison *comparison, const struct change *change,
		  enum doubt doubt)
{
	bool of_both = change->kind == CHANGE_TIME || change->kind == CHANGE_LEVEL;

	if (doubt == DOUBT_COVERAGE)
		return coverage_doubt(change);
	if (doubt == DOUBT_CORE_TYPES && change->core_type)
		return change->amount ? placement_doubt(comparison) : 0;
	if (is_work(change) || strcmp(change->unit, sensor_unit(SENSOR_FREQUENCY)) == 0)
		return 0;
	if (!of_both && change->of_gpu != (doubt == DOUBT_GPU_CLOCK))
		return 0;
	if (doubt == DOUBT_CORE_TYPES)
		return placement_doubt(comparison);
	if (!of_both && !change->of_gpu && !change->timed)
		return 0;
	return clock_doubt(comparison, doubt == DOUBT_GPU_CLOCK ? SENSOR_GPU_FREQUENCY :
								  SENSOR_CPU_FREQUENCY);
}

/* Returns the size of all doubts together, and notes the largest. */
static double weigh_doubts(const struct comparison *comparison, struct change *change)
{
	double sum = 0, most = 0;

	for (int doubt = 0; doubt < NR_SIZED_DOUBTS; doubt++) {
		double size = doubt_size(comparison, change, doubt);

		sum += size;
		if (size > most) {
			most = size;
			change->doubt = doubt;
		}
	}
	return sum;
}

static enum verdict judge(const struct comparison *comparison, struct change *change)
{
	const struct measure *a = &change->side[BEFORE], *b = &change->side[AFTER];
	double before = change_value(change, BEFORE), after = change_value(change, AFTER);
	double doubts = weigh_doubts(comparison, change);

	/*
	 * A verdict's new word has no size to weigh, so doubts of a tenth are taken to
	 * explain it.
	 */
	if (a->text && b->text && strcmp(a->text, b->text) != 0)
		return doubts < 0.1 ? VERDICT_CHANGED : VERDICT_WITHHELD;
	if (a->text && b->text)
		return VERDICT_SAME;
	if (isnan(before) || isnan(after))
		return VERDICT_ABSENT;
	/* A doubt can hide a change as well as make one. */
	if (2 * doubts >= fmax(distance(before, after), SAME_WITHIN) && (before || after))
		return VERDICT_WITHHELD;
	if (distance(before, after) < SAME_WITHIN)
		return VERDICT_SAME;
	if (fabs(after - before) <= spread_margin(comparison, change))
		return VERDICT_NOISE;
	return after > before ? VERDICT_ROSE : VERDICT_FELL;
}

static bool has_failed(const struct side *side)
{
	return side->failure && !side->ignore_failure;
}

/* No change is large enough to outweigh a failed run or an impossible figure. */
static void withhold_unsound(const struct comparison *comparison, struct change *change)
{
	if (change->verdict == VERDICT_ABSENT)
		return;
	if (has_failed(comparison->side[BEFORE]) || has_failed(comparison->side[AFTER]))
		change->doubt = DOUBT_FAILURE;
	else if (change->side[BEFORE].impossible || change->side[AFTER].impossible)
		change->doubt = DOUBT_IMPOSSIBLE;
	else
		return;
	change->verdict = VERDICT_WITHHELD;
}

static double size_of(const struct change *change)
{
	return distance(change_value(change, BEFORE), change_value(change, AFTER));
}

static bool may_be_mover(const struct comparison *comparison, const struct change *change)
{
	if ((change->verdict != VERDICT_ROSE && change->verdict != VERDICT_FELL) || !change->section)
		return false;
	if (change->kind == CHANGE_FUNCTION)
		return false;
	/* The lengths of two windows were chosen, not measured. */
	if (strcmp(change->name, "elapsed") == 0 && comparison->basis != PER_RUN)
		return false;
	return !change->amount || fmax(change->side[BEFORE].value[PER_RUN],
				       change->side[AFTER].value[PER_RUN]) >= MOVER_MIN_COUNT;
}

static void rank(struct comparison *comparison, const struct change *change)
{
	size_t place = comparison->nr_movers;

	if (comparison->nr_movers < MAX_MOVERS)
		comparison->nr_movers++;
	for (; place && size_of(comparison->movers[place - 1]) < size_of(change); place--)
		if (place < MAX_MOVERS)
			comparison->movers[place] = comparison->movers[place - 1];
	if (place < MAX_MOVERS)
		comparison->movers[place] = change;
}

void judge_changes(struct comparison *comparison)
{
	for (size_t i = 0; i < comparison->nr_changes; i++) {
		struct change *change = &comparison->changes[i];

		change->verdict = judge(comparison, change);
		withhold_unsound(comparison, change);
		if (may_be_mover(comparison, change))
			rank(comparison, change);
	}
}
