// SPDX-License-Identifier: GPL-2.0
/* Marks a sum of GPU busy times in which processes may have overlapped. */
#include "overlap.h"

#define REASON_OVERLAP	"processes may have been on the GPU at once, and each counts in full; this is the most"

struct cell *counts_gpu_time(const struct counts *counts, enum event_kind kind)
{
	for (unsigned int slot = 0; slot < counts->plan->nr_slots; slot++)
		if (counts->plan->slots[slot].event->kind == kind)
			return counts_cell((struct counts *)counts, slot, 0);
	return NULL;
}

/* A counter that every queue feeds is fully covered only if the process was always alone. */
bool counts_may_overlap(const struct counts *counts)
{
	const struct cell *busy = counts_gpu_time(counts, EVENT_GPU_BUSY);

	if (!busy || !busy->value)
		return false;
	for (unsigned int slot = 0; slot < counts->plan->nr_slots; slot++) {
		const struct event *event = counts->plan->slots[slot].event;
		const struct cell *cell = counts_cell((struct counts *)counts, slot, 0);

		if (event_is_gpu_counter(event) && !event->has_gpu_queue && cell->run)
			return cell->counted < cell->run;
	}
	return true;
}

/* The mark is one uncounted nanosecond, which lasts through sums, differences and recordings. */
void counts_mark_overlap(struct counts *sum)
{
	for (unsigned int slot = 0; slot < sum->plan->nr_slots; slot++) {
		struct cell *cell = counts_cell(sum, slot, 0);

		if (!event_is_gpu_time(sum->plan->slots[slot].event))
			continue;
		if (cell->counted == cell->run)
			cell->reason = REASON_OVERLAP;
		cell->run++;
	}
}

void counts_add_process(struct counts *sum, const struct counts *process)
{
	bool overlaps = counts_may_overlap(process) && counts_may_overlap(sum);

	counts_add(sum, process);
	if (overlaps)
		counts_mark_overlap(sum);
}
