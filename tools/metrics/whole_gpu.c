// SPDX-License-Identifier: GPL-2.0
/* Makes the whole GPU's counts from a target's own and shared ones. */
#include <sys/param.h>

#include "whole_gpu.h"

static struct cell find_cell(const struct counts *counts, enum event_kind kind)
{
	for (unsigned int slot = 0; slot < counts->plan->nr_slots; slot++)
		if (counts->plan->slots[slot].event->kind == kind)
			return *counts_cell((struct counts *)counts, slot, 0);
	return (struct cell){};
}

bool counts_need_whole_gpu(const struct counts *counts)
{
	struct cell busy = find_cell(counts, EVENT_GPU_BUSY);

	return busy.shared > busy.run / 2;
}

void counts_to_whole_gpu(struct counts *counts)
{
	uint64_t shared_ns = find_cell(counts, EVENT_GPU_BUSY).shared;
	bool timed = find_cell(counts, EVENT_GPU_CLOCK).shared;

	for (unsigned int slot = 0; slot < counts->plan->nr_slots; slot++) {
		const struct event *event = counts->plan->slots[slot].event;
		struct cell *cell = counts_cell(counts, slot, 0);

		if (!event_needs_gpu_session(event) || (!event_is_gpu_counter(event) && !timed))
			continue;
		cell->value += cell->shared;
		cell->shared = 0;
		cell->counted = MIN(cell->run, cell->counted + shared_ns);
		cell->reason = cell->counted < cell->run ? "some counts may be missing" : NULL;
	}
}
