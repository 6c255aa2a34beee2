// SPDX-License-Identifier: GPL-2.0
/*
 * Holding the samples against the module's count of the same event.
 *
 * Time on a counter does not tell all that sampling missed: a thread takes the
 * rest of its last period with it when it ends, and a short one never fills its
 * first. What the samples leave of the count is set apart, so that shares are of
 * all that happened and rows add up to it.
 */
#include <math.h>

#include "private.h"

/* The number of events that a cell stands for, once it is scaled by its coverage. */
static double scaled(const struct cell *cell)
{
	if (cell->counted >= cell->run)
		return (double)cell->value;
	return cell->counted ? (double)cell->value * (double)cell->run / (double)cell->counted : 0;
}

/* Give the cell the coverage that scales it to @amount, or to just under it. */
static void cover(struct cell *cell, double amount)
{
	cell->counted = (uint64_t)ceil((double)cell->run * (double)cell->value / amount);
}

/*
 * A throttled event still counts as running, and the times of the kernel's
 * records do not add up to what it misses. Only the count tells.
 */
static void allow_for_throttling(struct cell *cell, double count)
{
	if (!cell->value || scaled(cell) >= count)
		return;
	cover(cell, count);
	cell->reason = "the kernel throttled sampling";
}

/* By chance, samples can stand for more events than were counted. The exact count then wins. */
static void cut_to_count(struct cell *cell, uint64_t count)
{
	if (scaled(cell) <= (double)count)
		return;
	if (cell->value < count) {
		cover(cell, (double)count);
		return;
	}
	cell->value = count;
	cell->counted = cell->run;
}

static struct cell take_remainder(struct cell *cell, struct figure count)
{
	double rest = fmax(count.value - scaled(cell), 0);
	/*
	 * The cell takes the count's coverage. Only the ratio of its two times matters,
	 * not their unit.
	 */
	struct cell remainder = {
		.value = (uint64_t)llround(rest * count.coverage),
		.counted = (uint64_t)ceil(NSEC_PER_SEC * count.coverage),
		.run = NSEC_PER_SEC,
	};

	/* Rows would otherwise be extrapolated to this core type, and count it twice. */
	if (cell->run && !cell->counted)
		cell->run = 1;
	return remainder;
}

void load_unsampled(struct capture_table *table, const struct capture_window *window, bool throttled)
{
	const struct capture *capture = table->capture;
	struct capture_table *counted = query_table_new(table->capture, capture->plan, window);

	query_tasks(counted, window, BY_TOTAL);
	table->unsampled = counts_new(table->plan);
	table->unsampled->sampled = true;
	for (unsigned int slot = 0; !capture->reader->db.error && slot < table->plan->nr_slots; slot++) {
		const struct event *event = plan_find_event(capture->plan,
							    table->plan->slots[slot].event->key);

		for (unsigned int core = 0; event && core < table->plan->machine.nr_core_types; core++) {
			bool per_core = event_is_per_core(event);
			struct figure count = counts_read(counted->total, event, per_core ? (int)core : CORE_ALL);
			struct cell *cell = counts_cell(table->sampled, slot, core);
			struct cell *rest = counts_cell(table->unsampled, slot, core);

			if (per_core ? !counts_ran_on(counted->total, core) : core)
				continue;
			if (count.absent) {
				*rest = (struct cell){ .run = 1, .reason = count.absent };
				continue;
			}
			if (throttled && !(event->kernel && capture->reader->user_samples))
				allow_for_throttling(cell, count.value);
			if (count.coverage >= 1)
				cut_to_count(cell, count.count);
			*rest = take_remainder(cell, count);
		}
	}
	capture_table_free(counted);
}

double sample_weight(const struct capture_table *table, size_t index)
{
	const struct cell *cell = &table->sampled->cells[index];

	return cell->samples ? scaled(cell) / (double)cell->samples : 0;
}

double unsampled_amount(const struct capture_table *table, unsigned int slot)
{
	double sum = 0;

	for (unsigned int core = 0; core < table->plan->machine.nr_core_types; core++)
		sum += scaled(counts_cell(table->unsampled, slot, core));
	return sum;
}

struct counts *sampled_total(const struct capture_table *table)
{
	struct counts *total = counts_dup(table->sampled);

	total->sampled = true;
	for (size_t i = 0; i < plan_nr_cells(table->plan); i++) {
		const struct cell *rest = &table->unsampled->cells[i];
		struct cell *cell = &total->cells[i];
		double whole = scaled(cell) + scaled(rest);

		if (rest->value && scaled(cell) > 0) {
			cell->run = MAX(cell->run, NSEC_PER_SEC);
			cover(cell, whole);
		} else if (rest->value) {
			*cell = *rest;
		}
	}
	return total;
}

double capture_sampled_share(const struct capture_table *table, unsigned int slot)
{
	double seen = 0, whole = unsampled_amount(table, slot), counted = 0, run = 0;

	for (unsigned int core = 0; core < table->plan->machine.nr_core_types; core++) {
		const struct cell *cell = counts_cell(table->sampled, slot, core);

		if (table->plan->slots[slot].event->code[core].absent)
			continue;
		seen += cell->counted || !cell->run ? (double)cell->value : 0;
		whole += scaled(cell);
		counted += (double)cell->counted;
		run += (double)cell->run;
	}
	/* An event that never happened was covered for as long as it had a counter. */
	if (whole <= 0)
		return run > 0 ? counted / run : 0;
	return seen / whole;
}
