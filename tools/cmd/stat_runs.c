// SPDX-License-Identifier: GPL-2.0
/* Makes one set of counts from several runs: the passes of --rerun, or the repeats of -r. */
#include <string.h>

#include "stat.h"

/* The slots that are always counted come from the last pass. */
void stat_merge_pass(struct counts **merged, const struct counts *counts, unsigned int pass)
{
	const struct plan *plan = counts->plan;
	size_t cores = plan->machine.nr_core_types;

	if (!*merged)
		*merged = counts_dup(counts);
	if (!pass)
		return;
	(*merged)->elapsed_ns = counts->elapsed_ns;
	for (unsigned int i = 0; i < plan->nr_slots; i++) {
		struct cell *cells = counts_cell(*merged, i, 0);

		if (plan->slots[i].group != GROUP_ALWAYS && plan->slots[i].group != pass)
			continue;
		memcpy(cells, &counts->cells[i * cores], cores * sizeof(*cells));
		/* Another pass may run where this one did not: that is a true 0, and no gap. */
		for (size_t core = 0; event_is_cpu_counter(plan->slots[i].event) && core < cores; core++) {
			if (!cells[core].run)
				cells[core] = (struct cell){ .counted = 1 };
		}
	}
}

uint64_t stat_divide(uint64_t sum, unsigned int count)
{
	return count > 1 ? sum / count + (2 * (sum % count) >= count) : sum;
}

struct counts *stat_mean(struct counts *const *runs, unsigned int nr_runs)
{
	size_t nr_cells = plan_nr_cells(runs[0]->plan);
	struct counts *mean = counts_new(runs[0]->plan);

	for (unsigned int i = 0; i < nr_runs; i++)
		counts_add(mean, runs[i]);
	mean->elapsed_ns = stat_divide(mean->elapsed_ns, nr_runs);
	for (struct cell *cell = mean->cells; cell < mean->cells + nr_cells; cell++) {
		cell->value = stat_divide(cell->value, nr_runs);
		cell->counted = stat_divide(cell->counted, nr_runs);
		cell->run = stat_divide(cell->run, nr_runs);
		cell->shared = stat_divide(cell->shared, nr_runs);
		cell->variance = stat_divide(stat_divide(cell->variance, nr_runs), nr_runs);
	}
	return mean;
}
