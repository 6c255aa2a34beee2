// SPDX-License-Identifier: GPL-2.0
/* Adds and subtracts sets of counts, and reads the figure of an event from their cells. */
#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "event.h"
#include "sum.h"

static const struct cell *cell_at(const struct counts *counts, unsigned int slot, unsigned int core)
{
	return counts_cell((struct counts *)counts, slot, core);
}

size_t counts_size(const struct plan *plan)
{
	return sizeof(struct counts) + plan_nr_cells(plan) * sizeof(struct cell);
}

void counts_init(struct counts *counts, const struct plan *plan)
{
	memset(counts, 0, counts_size(plan));
	counts->plan = plan;
}

struct counts *counts_new(const struct plan *plan)
{
	struct counts *counts = calloc(1, counts_size(plan));

	if (!counts)
		err(EXIT_FAILURE, NULL);
	counts->plan = plan;
	return counts;
}

struct counts *counts_dup(const struct counts *counts)
{
	return memcpy(counts_new(counts->plan), counts, counts_size(counts->plan));
}

void counts_add(struct counts *restrict sum, const struct counts *restrict more)
{
	size_t nr = plan_nr_cells(sum->plan);

	sum->sampled |= more->sampled;
	sum->elapsed_ns += more->elapsed_ns;
	sum->summary.busiest_thread_ns += more->summary.busiest_thread_ns;
	sum->summary.judged_cycles += more->summary.judged_cycles;
	sum->summary.stalled_cycles += more->summary.stalled_cycles;
	for (size_t i = 0; i < nr; i++) {
		const struct cell *from = &more->cells[i];
		struct cell *cell = &sum->cells[i];

		/* A reason matters only where time went uncounted. */
		if (from->reason && (!cell->reason || (cell->run && cell->counted == cell->run)))
			cell->reason = from->reason;
		cell->counted += from->counted;
		cell->run += from->run;
		cell->shared += from->shared;
		cell->variance += from->variance;
		cell->samples += from->samples;
		if (__builtin_add_overflow(cell->value, from->value, &cell->value))
			cell_spoil(cell, cell->run, "the sum does not fit 64 bits");
	}
}

void counts_subtract(struct counts *later, const struct counts *earlier)
{
	size_t nr = plan_nr_cells(later->plan);

	later->elapsed_ns -= earlier->elapsed_ns;
	later->summary = (struct summary){};
	for (size_t i = 0; i < nr; i++)
		cell_subtract(&later->cells[i], &earlier->cells[i]);
}

bool counts_are_zero(const struct counts *counts)
{
	size_t nr_cells = plan_nr_cells(counts->plan);

	for (size_t i = 0; i < nr_cells; i++)
		if (counts->cells[i].value)
			return false;
	return true;
}

bool counts_ran_on(const struct counts *counts, unsigned int core)
{
	const struct plan *plan = counts->plan;

	for (unsigned int slot = 0; slot < plan->nr_slots; slot++) {
		const struct cell *cell = cell_at(counts, slot, core);

		if ((cell->run || cell->value) && event_is_per_core(plan->slots[slot].event))
			return true;
	}
	return false;
}

unsigned int counts_cores(const struct counts *counts, int core)
{
	unsigned int nr = counts->plan->machine.nr_core_types, mask = 0;

	if (core != CORE_ALL)
		return 1U << core;
	if (nr == 1)
		return 1;
	for (unsigned int i = 0; i < nr; i++)
		mask |= (unsigned int)counts_ran_on(counts, i) << i;
	return mask;
}

/* A counter's cell that was never filled in must not pass for a count of 0. */
static bool is_hole(const struct counts *counts, const struct event *event,
		    const struct cell *cell, unsigned int core)
{
	if (cell->run || cell->counted || cell->value)
		return false;
	return cell->reason ||
	       (event_is_cpu_counter(event) && !counts->sampled && counts_ran_on(counts, core));
}

static bool is_turns(const char *reason)
{
	return reason && strcmp(reason, REASON_TURNS) == 0;
}

/*
 * The turns are a random sample of the run, so the scaled count has the error of
 * any such sample. Events that are too rare to differ between turns are still
 * taken to come at random, and even a count of 0 might have been 1.
 */
static double variance_of_scaled(const struct cell *cell)
{
	double coverage = (double)cell->counted / (double)cell->run;
	double variance = fmax((double)cell->variance, fmax((double)cell->value, 1));

	return variance * (1 - coverage) / (coverage * coverage);
}

/* PMCEID shows a hypervisor's filter only for the common events. */
static bool may_be_filtered(const struct counts *counts, const struct event *event,
			    unsigned int core)
{
	return counts->plan->machine.core_types[core].limits & CORE_VIRTUAL &&
	       event_is_cpu_counter(event) && !arm_can_advertise(event->code[core].config);
}

void cell_sum_add(struct cell_sum *sum, const struct counts *counts, const struct event *event,
		  unsigned int slot, unsigned int core)
{
	const struct cell *cell = cell_at(counts, slot, core);
	bool partial = cell->counted < cell->run;
	bool hole = is_hole(counts, event, cell, core);
	double value = (double)cell->value;

	if (!cell->value && cell->counted && may_be_filtered(counts, event, core))
		sum->doubtful_zero = true;
	sum->value += cell->value;
	sum->shared += event_is_gpu_counter(event) ? cell->shared : 0;
	sum->samples += cell->samples;
	sum->counted += (double)(partial ? cell->counted : cell->run);
	sum->run += (double)cell->run;
	sum->hole |= hole;
	if (!sum->caveat && (cell->run || cell->value))
		sum->caveat = event->code[core].caveat;
	if ((partial || hole) && !sum->reason)
		sum->reason = cell->reason;
	if (partial && !cell->counted)
		return;
	sum->scaled += partial ? value * (double)cell->run / (double)cell->counted : value;
	sum->run_seen += (double)cell->run;
	if (partial && (cell->variance || is_turns(cell->reason)))
		sum->variance += variance_of_scaled(cell);
}

struct figure cell_sum_read(const struct cell_sum *sum, const struct counts *counts,
			    const struct event *event)
{
	struct figure figure = {
		.count = sum->value, .shared = sum->shared, .samples = sum->samples,
		.value = sum->scaled, .coverage = 1,
		.state = is_sampled(counts, event) ? FIGURE_PARTIAL : FIGURE_EXACT,
	};

	if (sum->hole || (sum->run > 0 && sum->counted <= 0)) {
		figure = figure_absent(sum->reason);
		figure.shared = sum->shared;
		if (is_turns(figure.absent))
			figure.absent = "its turn did not come in so short a time; try stat --rerun";
		if (!figure.absent)
			figure.absent = sum->shared ? "it never had the GPU to itself" :
							 "it was not counted while this ran";
		return figure;
	}
	if (sum->doubtful_zero && !sum->value)
		return figure_absent("it read 0, as an event does that the hypervisor filters");
	if (sum->counted < sum->run) {
		figure.coverage = sum->counted / sum->run;
		figure.state = FIGURE_PARTIAL;
		figure.note = sum->reason;
		figure.value *= sum->run / sum->run_seen;
		/* What is extrapolated to a core type where the event had no turn is all error. */
		if (sum->variance > 0)
			figure.error = hypot(sqrt(sum->variance), figure.value - sum->scaled);
		if (!figure.count && is_turns(figure.note))
			figure.note = NONE_IN_TURNS;
	}
	if (sum->caveat) {
		figure.state = FIGURE_PARTIAL;
		figure.note = figure.note ?: sum->caveat;
	}
	/* A GPU count is not scaled, as time shared with another process is unlike time alone. */
	if (event_needs_gpu_session(event))
		figure.value = (double)sum->value;
	return figure;
}

static struct figure with_shared(struct figure figure, const struct cell_sum *sum,
				 const struct counts *counts)
{
	if (sum->hole)
		figure.shared_absent = figure.absent;
	else if (counts->plan->machine.gpu.shared_withheld)
		figure.shared_absent = "it tells of other processes, so it needs CAP_PERFMON";
	return figure;
}

struct figure counts_read(const struct counts *counts, const struct event *event, int core)
{
	struct figure absent = figure_absent(event->absent);
	struct cell_sum sum = {};
	unsigned int cores = 1;

	if (event->absent && core != CORE_ALL)
		absent.absent = event->code[core].absent;
	else if (!event->absent && event->slot < 0)
		absent.absent = "it was not counted";
	else if (!event_is_per_core(event) && core != CORE_ALL &&
		 counts->plan->machine.nr_core_types > 1)
		absent.absent = NOT_PER_CORE;
	absent.shared_absent = absent.absent;
	if (absent.absent)
		return absent;

	if (event_is_per_core(event))
		cores = counts_cores(counts, core);
	cores = cores ?: first_core_with(event->support, counts->plan);
	absent = total_check(event->support, cores);
	if (absent.absent)
		return absent;
	for_each_core(i, cores)
		cell_sum_add(&sum, counts, event, event->slot, i);
	if (event_is_gpu_counter(event))
		return with_shared(cell_sum_read(&sum, counts, event), &sum, counts);
	return cell_sum_read(&sum, counts, event);
}
