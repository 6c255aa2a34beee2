// SPDX-License-Identifier: GPL-2.0
/*
 * Finds whether a GPU's core stalled more on one side of a comparison.
 *
 * The execution core is active while any thread is on it, waiting or not. So if its cycles
 * rise and no unit's do, it waited for longer.
 */
#include <math.h>

#include "comparison.h"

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

static void locate(struct comparison *comparison)
{
	struct stall *stall = &comparison->stall;

	stall->located = comparison->side[BEFORE]->capture && comparison->side[AFTER]->capture;
	for (int i = 0; stall->located && i < NR_SIDES; i++)
		stalls_find(&stall->side[i], comparison->side[i]->capture,
			    side_window(comparison->side[i], comparison->basis));
	stall->cause = stall->side[AFTER].nr_stretches ? stall->side[AFTER].cause :
		       stall_cause(comparison->side[AFTER]->sum.counts);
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
	if (stall->verdict == STALL_FOUND)
		locate(comparison);
}
