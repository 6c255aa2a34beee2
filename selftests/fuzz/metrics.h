/* SPDX-License-Identifier: GPL-2.0 */
/* What the fuzzers of tools/metrics share. */
#ifndef FUZZ_METRICS_H
#define FUZZ_METRICS_H

#include <stdlib.h>
#include <string.h>

#include "metrics/catalog.h"
#include "metrics/metrics.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline struct plan *fuzz_plan(void)
{
	struct machine machine = {};

	if (machine_add_core(&machine, "a53") || machine_add_core(&machine, "a76") ||
	    machine_set_gpu(&machine, "g52"))
		abort();
	machine.gpu.cores = 2;
	return plan_new(&machine);
}

/* Read every event and evaluate every metric of a plan that was accepted. */
static inline void fuzz_use(struct plan *plan)
{
	struct counts *row = counts_new(plan);

	for (unsigned int i = 0; i < plan->nr_slots * plan->machine.nr_core_types; i++)
		row->cells[i] = (struct cell){ .value = i % 5, .counted = 1 + i % 3, .run = 3 };
	for (int core = CORE_ALL; core < (int)plan->machine.nr_core_types; core++) {
		for (unsigned int i = 0; i < plan->nr_events; i++)
			counts_read(row, plan->events[i], core);
		for (unsigned int i = 0; i < plan->nr_reports; i++) {
			for (unsigned int j = 0; j < plan->reports[i]->nr_metrics; j++) {
				const struct metric *metric = &plan->reports[i]->metrics[j];
				struct figure line = metric_evaluate(metric, row, core);

				if (!line.absent && !__builtin_isfinite(line.value))
					abort();
				if (core != CORE_ALL)
					metric_derivation(plan, metric, core);
			}
		}
	}
	free(row);
}

#endif
