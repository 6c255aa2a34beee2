// SPDX-License-Identifier: GPL-2.0
/*
 * Turns a row's histogram, which is its number of samples in each cell, into estimates
 * of its events.
 */
#include <math.h>

#include "private.h"

uint64_t *row_histogram(const struct capture_table *table, struct capture_row *row)
{
	if (!row->sums)
		row->sums = xcalloc(plan_nr_cells(table->plan), sizeof(uint64_t));
	return row->sums;
}

static bool is_per_core(const struct capture_table *table, size_t cell)
{
	return event_is_per_core(table->plan->slots[cell / table->plan->machine.nr_core_types].event);
}

static void expand_histogram(struct capture_table *table, const struct capture_row *row)
{
	size_t nr_cores = table->plan->machine.nr_core_types, cells = plan_nr_cells(table->plan);
	const uint64_t *histogram = row->sums;

	if (row->unsampled)
		counts_add(table->scratch, table->unsampled);
	table->scratch->sampled = true;
	for (size_t core = 0; histogram && core < nr_cores; core++) {
		bool ran = false;

		for (size_t i = core; i < cells; i += nr_cores)
			ran |= histogram[i] && (nr_cores == 1 || is_per_core(table, i));
		for (size_t i = core; i < cells; i += nr_cores) {
			struct cell *cell = &table->scratch->cells[i];

			if (!ran && is_per_core(table, i))
				continue;
			*cell = table->sampled->cells[i];
			if (histogram[i])
				cell->value = (uint64_t)llround((double)cell->value / (double)cell->samples *
								(double)histogram[i]);
			else
				cell->value = 0;
			cell->samples = histogram[i];
		}
	}
}

/* The first of the PMU's events that was asked for orders the rows; failing that, time does. */
static const struct event *ranking_event(const struct plan *plan)
{
	const struct event *time = plan_find_event(plan, "cycles");

	for (unsigned int i = 0; i < plan->nr_slots; i++)
		if (plan->slots[i].event->asked && plan->slots[i].event->hardware)
			return plan->slots[i].event;
	if (!plan_counted(plan, time))
		time = plan_find_event(plan, "task-clock");
	return plan_counted(plan, time) ? time : NULL;
}

const struct event *capture_leading_event(const struct capture *capture)
{
	const struct plan *plan = capture->sampled_plan;

	return plan->nr_slots ? ranking_event(plan) ?: plan->slots[0].event : NULL;
}

/* Add the row "[not sampled]". It is ranked by the number of samples that it would have had. */
static void add_unsampled_row(struct capture_table *table, const struct event *leader)
{
	struct capture_row row = {
		.name = NOT_SAMPLED, .location.module = NOT_SAMPLED, .unsampled = true,
	};
	bool any = false;

	for (unsigned int slot = 0; slot < table->plan->nr_slots; slot++) {
		double amount = unsampled_amount(table, slot);
		double each = (double)table->capture->reader->periods[slot];

		any |= amount > 0;
		if (table->plan->slots[slot].event != leader)
			continue;
		for (size_t core = 0, cores = table->plan->machine.nr_core_types; core < cores; core++)
			each = fmax(each, sample_weight(table, slot * cores + core));
		row.weight = amount / fmax(each, 1);
	}
	if (any)
		*ARRAY_APPEND(table->rows, table->nr_rows) = row;
}

void histograms_finish(struct capture_table *table, const struct capture_window *window, bool total)
{
	const struct plan *plan = table->plan;
	const struct event *leader = ranking_event(plan);
	uint64_t *all = xcalloc(plan_nr_cells(plan) + 1, sizeof(*all));

	table->expand = expand_histogram;
	for (size_t r = 0; r < table->nr_rows; r++) {
		struct capture_row *row = &table->rows[r];
		const uint64_t *histogram = row->sums;

		for (size_t i = 0; histogram && i < plan_nr_cells(plan); i++) {
			all[i] += histogram[i];
			row->samples += histogram[i];
			if (plan->slots[i / plan->machine.nr_core_types].event == leader)
				row->weight += (double)histogram[i];
		}
		row->weight += 1 - 1 / ((double)row->samples + 1);
	}
	load_sampled(table, window, total ? all : NULL);
	if (total) {
		table->total = sampled_total(table);
		add_unsampled_row(table, leader);
	}
	free(all);
}
