// SPDX-License-Identifier: GPL-2.0
/* Makes the whole GPU's counts from a target's own and shared ones. */
#include <math.h>
#include <sys/param.h>

#include "overlap.h"
#include "whole_gpu.h"

static struct cell find_cell(const struct counts *counts, enum event_kind kind)
{
	const struct cell *cell = counts_gpu_time(counts, kind);

	return cell ? *cell : (struct cell){};
}

bool counts_need_whole_gpu(const struct counts *counts)
{
	struct cell busy = find_cell(counts, EVENT_GPU_BUSY);

	return busy.shared > busy.run / 2;
}

/* Makes the whole GPU's busy time and the cycles of its clock, as the values of two cells. */
static bool find_times(struct counts *counts, struct cell *busy, struct cell *clock)
{
	const struct event *event = plan_find_event(counts->plan, "gpu.gpu_active");
	const struct cell *active = plan_counted(counts->plan, event) ?
				    counts_cell(counts, event->slot, 0) : NULL;
	double own_cycles;

	if (!active || (active->shared && !clock->shared))
		return false;
	own_cycles = clock->counted ? (double)clock->value * (double)active->counted /
				      (double)clock->counted : 0;
	busy->counted = active->counted;
	busy->value = active->counted + clock->shared;
	clock->value = (uint64_t)fmin(own_cycles, (double)INT64_MAX) + active->shared;
	return true;
}

void counts_to_whole_gpu(struct counts *counts)
{
	struct cell busy = find_cell(counts, EVENT_GPU_BUSY), clock = find_cell(counts, EVENT_GPU_CLOCK);
	bool timed = busy.shared && find_times(counts, &busy, &clock);

	for (unsigned int slot = 0; busy.shared && slot < counts->plan->nr_slots; slot++) {
		const struct event *event = counts->plan->slots[slot].event;
		struct cell *cell = counts_cell(counts, slot, 0);

		if (!event_needs_gpu_session(event))
			continue;
		if (event_is_gpu_counter(event)) {
			cell->value += cell->shared;
		} else if (timed) {
			cell->value = event->kind == EVENT_GPU_BUSY ? busy.value : clock.value;
			cell->counted = busy.counted;
		} else {
			*cell = (struct cell){ .reason = "the rate of the GPU's clock is not known" };
			continue;
		}
		cell->shared = 0;
		cell->counted = MIN(cell->run, cell->counted + busy.shared);
		cell->reason = cell->counted < cell->run ? "some counts may be missing" : NULL;
	}
}
