// SPDX-License-Identifier: GPL-2.0
/* Decides, for events and metrics alike, whether the counts of several core types may be added. */
#include <string.h>

#include "sum.h"

bool event_adds(const struct event *event, unsigned int core_a, unsigned int core_b)
{
	return !strcmp(event->meaning[core_a], event->meaning[core_b]);
}

struct figure total_check(const struct core_support *support, unsigned int cores)
{
	const struct core_support *previous = NULL;
	const char *absent = NULL;

	for_each_core(core, cores) {
		if (support[core].absent) {
			absent = support[core].absent;
			continue;
		}
		if (previous && !absent && previous->family != support[core].family)
			absent = "it differs between core types";
		previous = &support[core];
	}
	if (!absent)
		return (struct figure){ .state = FIGURE_EXACT };
	return (struct figure){ .state = FIGURE_ABSENT, .absent = absent, .apart = previous };
}

unsigned int first_core_with(const struct core_support *support, const struct plan *plan)
{
	for (unsigned int core = 0; core < plan->machine.nr_core_types; core++)
		if (!support[core].absent)
			return 1U << core;
	return 1;
}

bool event_is_apart(const struct plan *plan, const struct event *event)
{
	return total_check(event->support, (1U << plan->machine.nr_core_types) - 1).apart;
}
