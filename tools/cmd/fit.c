// SPDX-License-Identifier: GPL-2.0
/* Tries plans with ever smaller groups, as only a session proves how many counters are free. */
#include <sys/param.h>

#include "fit.h"
#include "source/source.h"

/* A smaller group would part the terms of a ratio. */
#define SMALLEST_GROUP 2

/* Returns false if no core type had a counter to give up. */
static bool give_up_counter(struct machine *machine)
{
	bool any = false;

	for (unsigned int i = 0; i < machine->nr_core_types; i++) {
		if (machine->core_types[i].counters > SMALLEST_GROUP) {
			machine->core_types[i].counters--;
			any = true;
		}
	}
	return any;
}

struct plan *selection_plan_to_fit(const struct selection *selection, const struct host *host,
				   unsigned int spare)
{
	struct machine machine = host->machine;
	unsigned int taken = 0;

	for (unsigned int i = 0; i < host->info.nr_core_types; i++)
		taken = MAX(taken, host->info.core_types[i].taken);
	for (unsigned int i = 0; i < taken + spare; i++)
		give_up_counter(&machine);
	for (;;) {
		struct plan *plan = selection_plan(selection, &machine, NULL);

		if (!host->device || !source_would_be_cramped(plan) || !give_up_counter(&machine))
			return plan;
		plan_free(plan);
	}
}
