// SPDX-License-Identifier: GPL-2.0
/*
 * The execution core is active while any thread is on it, waiting or not. So if
 * its cycles rise and no unit's do, it waited for longer.
 */
#include <math.h>
#include <stdlib.h>

#include "comparison.h"

/* Intervals are classed by their busiest unit's share of the core's cycles. */
#define NR_CLASSES	20

struct walk {
	const struct metric *core, *units[REPORT_MAX_METRICS];
	unsigned int nr_units;
	double cycles[NR_CLASSES];
	/* Intervals of a class below this go into the stretches of @stall. */
	int limit;
	struct stall *stall;
};

static bool has_role(const struct change *change, enum metric_role role)
{
	return change->metric && change->metric->role == role && change->amount;
}

/*
 * The core's cycles that @unit's rise accounts for. The busiest unit also brings
 * its share of waiting: a tenth more of the same work takes a tenth longer.
 */
static double accounted(const struct change *core, const struct change *unit, double busiest)
{
	double before = change_value(unit, BEFORE), after = change_value(unit, AFTER);
	double scaled = busiest > 0 ? change_value(core, BEFORE) * (after / busiest - 1) : 0;

	return fmax(after - before, scaled);
}

static enum stall_verdict blame(const struct comparison *comparison, struct stall *stall)
{
	const struct change *end = comparison->changes + comparison->nr_changes, *unit;
	double rise = change_value(stall->core, AFTER) - change_value(stall->core, BEFORE);
	double busiest = 0, most = -INFINITY;

	for (unit = comparison->changes; unit < end; unit++)
		if (has_role(unit, ROLE_UNIT))
			busiest = fmax(busiest, change_value(unit, BEFORE));
	for (unit = comparison->changes; unit < end; unit++) {
		if (!has_role(unit, ROLE_UNIT))
			continue;
		if (unit->side[BEFORE].impossible || unit->side[AFTER].impossible)
			return STALL_WITHHELD;
		if (unit->verdict == VERDICT_ABSENT) {
			stall->uncounted = unit;
		} else if (accounted(stall->core, unit, busiest) > most) {
			most = accounted(stall->core, unit, busiest);
			stall->unit = unit;
		}
	}
	if (!stall->unit)
		return STALL_NOT_ASKED;
	return most >= rise / 2 ? STALL_EXPLAINED : STALL_FOUND;
}

static void extend(struct stall *stall, const struct capture_point *point)
{
	size_t count = stall->nr_stretches;

	if (count && stall->stretches[count - 1].to_ns == point->start_ns) {
		stall->stretches[count - 1].to_ns = point->end_ns;
		return;
	}
	*ARRAY_APPEND(stall->stretches, stall->nr_stretches) =
		(struct stretch){ point->start_ns, point->end_ns };
}

static int visit(const struct capture_point *point, void *data)
{
	struct walk *walk = data;
	struct figure core = metric_evaluate(walk->core, point->counts, CORE_ALL);
	double busiest = 0;
	int class;

	if (core.absent || core.value <= 0)
		return 0;
	for (unsigned int i = 0; i < walk->nr_units; i++)
		busiest = fmax(busiest, metric_evaluate(walk->units[i], point->counts, CORE_ALL).value);
	class = (int)fmin(NR_CLASSES * busiest / core.value, NR_CLASSES - 1);
	walk->cycles[class] += core.value;
	if (class < walk->limit)
		extend(walk->stall, point);
	return 0;
}

static void walk_side(const struct comparison *comparison, int index, struct walk *walk)
{
	const struct side *side = comparison->side[index];
	const struct capture_window *window = side_window(side, comparison->basis);

	walk->core = plan_find_metric(side->plan, comparison->stall.core->name);
	for (size_t i = 0; i < comparison->nr_changes; i++)
		if (has_role(&comparison->changes[i], ROLE_UNIT) && walk->nr_units < REPORT_MAX_METRICS)
			walk->units[walk->nr_units++] =
				plan_find_metric(side->plan, comparison->changes[i].name);
	if (capture_timeline(side->capture, window, BY_TOTAL, 0, visit, walk))
		fatal("%s", error_message());
}

/*
 * Two runs do not line up in time, so one millisecond cannot be set against
 * another. Instead, find the level of unit use below which the side after has
 * gained the most cycles, and report its time below that level.
 */
static void locate(struct comparison *comparison)
{
	struct stall *stall = &comparison->stall;
	struct walk walks[NR_SIDES] = {}, marker = { .stall = stall };
	double below[NR_SIDES] = {}, most = 0;

	for (int side = 0; side < NR_SIDES; side++)
		walk_side(comparison, side, &walks[side]);
	for (int class = 0; class < NR_CLASSES; class++) {
		for (int side = 0; side < NR_SIDES; side++)
			below[side] += walks[side].cycles[class] /
				       side_divisor(comparison->side[side], comparison->basis);
		/* A higher level also includes intervals with no stall, so it must gain clearly more. */
		if (below[AFTER] - below[BEFORE] <= 1.05 * most)
			continue;
		most = below[AFTER] - below[BEFORE];
		marker.limit = class + 1;
		stall->below = 100.0 * marker.limit / NR_CLASSES;
		stall->cycles[BEFORE] = below[BEFORE];
		stall->cycles[AFTER] = below[AFTER];
	}
	walk_side(comparison, AFTER, &marker);
}

void find_stall(struct comparison *comparison)
{
	struct stall *stall = &comparison->stall;

	for (size_t i = 0; i < comparison->nr_changes && !stall->core; i++)
		if (has_role(&comparison->changes[i], ROLE_CORE))
			stall->core = &comparison->changes[i];
	if (!stall->core)
		return;
	if (stall->core->verdict == VERDICT_WITHHELD)
		stall->verdict = STALL_WITHHELD;
	else if (stall->core->verdict == VERDICT_ROSE)
		stall->verdict = blame(comparison, stall);
	if (stall->verdict == STALL_FOUND && comparison->side[BEFORE]->capture &&
	    comparison->side[AFTER]->capture)
		locate(comparison);
}
