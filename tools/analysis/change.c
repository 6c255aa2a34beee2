// SPDX-License-Identifier: GPL-2.0
/* Lists every quantity that both sides have, with its value and spread on each. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "comparison.h"

static const struct measure unknown = {
	.coverage = 1, .value = { NAN, NAN, NAN }, .stddev = { NAN, NAN, NAN },
};

double change_relative(const struct change *change, enum basis basis)
{
	double before = change->side[BEFORE].value[basis], after = change->side[AFTER].value[basis];

	return before == after ? 0 : (after - before) / fabs(before);
}

double side_divisor(const struct side *side, enum basis basis)
{
	if (basis == PER_RUN)
		return side->nr_runs;
	if (basis == PER_FRAME)
		return side->framed ? (double)side->frames.count : NAN;
	return side->sum.elapsed_ns ? (double)side->sum.elapsed_ns / NSEC_PER_SEC : NAN;
}

/* With neither a metric nor an event, @quantity stands for the elapsed time. */
static struct figure read_run(const struct quantity *quantity, const struct side_run *run)
{
	if (quantity->metric || quantity->event)
		return quantity_read(quantity, run->counts);
	return (struct figure){ .value = (double)run->elapsed_ns, .coverage = 1 };
}

static double stddev_of(const struct side *side, const struct quantity *quantity, enum basis basis)
{
	double mean = 0, squares = 0;

	for (unsigned int i = 0; i < side->nr_runs; i++) {
		struct figure figure = read_run(quantity, &side->runs[i]);
		double value = figure.value, step;

		if (figure.absent)
			return NAN;
		if (basis == PER_SECOND)
			value *= NSEC_PER_SEC / (double)side->runs[i].elapsed_ns;
		step = value - mean;
		mean += step / (i + 1);
		squares += step * (value - mean);
	}
	return side->nr_runs > 1 ? sqrt(squares / (side->nr_runs - 1)) : NAN;
}

/* A mean can be within bounds although one of its runs is not. */
static const char *find_impossible(const struct side *side, const struct quantity *quantity)
{
	const char *impossible = side->framed && (quantity->metric || quantity->event) ?
				 quantity_read(quantity, side->framed).impossible : NULL;

	for (unsigned int i = 0; i < side->nr_runs && !impossible; i++)
		impossible = read_run(quantity, &side->runs[i]).impossible;
	return impossible;
}

static void set_amount(struct measure *measure, const struct side *side, enum basis basis,
		       const struct figure *figure)
{
	measure->value[basis] = figure->value / side_divisor(side, basis);
	measure->error[basis] = figure->error / side_divisor(side, basis);
}

static struct measure measure_quantity(const struct side *side, const struct quantity *quantity)
{
	struct figure figure = read_run(quantity, &side->sum);
	struct measure measure = unknown;

	measure.absent = figure.absent;
	if (figure.absent)
		return measure;
	measure.text = figure.text;
	measure.impossible = figure.impossible ?: find_impossible(side, quantity);
	measure.estimate = figure.state == FIGURE_PARTIAL;
	measure.coverage = figure.coverage;
	if (figure.text)
		return measure;
	measure.nr_runs = side->nr_runs;
	measure.value[PER_RUN] = figure.value;
	measure.error[PER_RUN] = figure.error;
	measure.stddev[PER_RUN] = stddev_of(side, quantity, PER_RUN);
	if (quantity->metric && quantity->metric->kind != METRIC_AMOUNT)
		return measure;

	set_amount(&measure, side, PER_RUN, &figure);
	if (!quantity->metric && !quantity->event)
		return measure;
	set_amount(&measure, side, PER_SECOND, &figure);
	measure.stddev[PER_SECOND] = stddev_of(side, quantity, PER_SECOND);
	if (side->framed) {
		figure = quantity_read(quantity, side->framed);
		if (!figure.absent)
			set_amount(&measure, side, PER_FRAME, &figure);
	}
	return measure;
}

struct change *add_change(struct comparison *comparison, const struct change *model,
			  const char *title)
{
	struct change *change;

	change = ARRAY_APPEND(comparison->changes, comparison->nr_changes);
	*change = *model;
	change->title = model->core_type ? xasprintf("%s on %s", title, model->core_type) :
					   xstrdup(title);
	change->basis = change->amount ? comparison->basis : PER_RUN;
	change->side[BEFORE] = unknown;
	change->side[AFTER] = unknown;
	return change;
}

bool event_counts_time(const struct event *event)
{
	return *event->unit || strcasestr(event->key, "cycle") || strcasestr(event->key, "stall") ||
	       strcasestr(event->key, "dep");
}

/* Whether a metric rests on time: we stretch every count of time, and see if its value moves. */
static bool is_timed(const struct quantity *quantity, const struct counts *counts)
{
	const struct plan *plan = counts->plan;
	struct counts *stretched = counts_dup(counts);
	bool moved;

	for (unsigned int slot = 0; slot < plan->nr_slots; slot++)
		for (unsigned int core = 0; core < plan->machine.nr_core_types; core++)
			if (event_counts_time(plan->slots[slot].event))
				counts_cell(stretched, slot, core)->value *= 2 + slot;
	moved = quantity_read(quantity, stretched).value != quantity_read(quantity, counts).value;
	free(stretched);
	return moved;
}

static void add_quantity(struct comparison *comparison, const struct change *model, const char *title,
			 const struct quantity quantities[NR_SIDES])
{
	struct change *change = add_change(comparison, model, title);

	for (int i = 0; i < NR_SIDES; i++)
		change->side[i] = measure_quantity(comparison->side[i], &quantities[i]);
	if (change->event && change->side[BEFORE].absent && change->side[AFTER].absent &&
	    change->core_type)
		change->section = NULL;
	if (change->kind != CHANGE_TIME)
		change->timed = change->basis == PER_SECOND ||
				is_timed(&quantities[BEFORE], comparison->side[BEFORE]->sum.counts);
}

/* One change, or one for each core type if either side has no total. */
static void add_quantities(struct comparison *comparison, struct change *model, const char *title,
			   struct quantity quantities[NR_SIDES])
{
	const struct counts *before = comparison->side[BEFORE]->sum.counts;
	const struct counts *after = comparison->side[AFTER]->sum.counts;
	const struct machine *machine = &before->plan->machine;

	quantities[BEFORE].core = CORE_ALL;
	quantities[AFTER].core = CORE_ALL;
	if (!quantity_read(&quantities[BEFORE], before).apart &&
	    !quantity_read(&quantities[AFTER], after).apart) {
		add_quantity(comparison, model, title, quantities);
		return;
	}
	for (unsigned int core = 0; core < machine->nr_core_types; core++) {
		quantities[BEFORE].core = (int)core;
		quantities[AFTER].core = (int)core;
		model->core_type = machine->core_types[core].name;
		if (counts_ran_on(before, core) || counts_ran_on(after, core))
			add_quantity(comparison, model, title, quantities);
	}
}

static void add_report(struct comparison *comparison, const struct report *report)
{
	for (unsigned int i = 0; i < report->nr_metrics; i++) {
		const struct metric *metric = &report->metrics[i];
		struct quantity quantities[NR_SIDES] = {
			{ .metric = plan_find_metric(comparison->side[BEFORE]->plan, metric->name) },
			{ .metric = plan_find_metric(comparison->side[AFTER]->plan, metric->name) },
		};
		struct change model = {
			.kind = CHANGE_METRIC, .name = metric->name, .unit = metric->unit,
			.metric = metric, .section = report->title,
			.amount = metric->kind == METRIC_AMOUNT, .of_gpu = report_is_gpu(report),
		};

		/* Reports may share a metric, and the first one shows it. */
		if (quantities[BEFORE].metric == metric && quantities[AFTER].metric)
			add_quantities(comparison, &model, metric->title, quantities);
	}
}

static void add_event(struct comparison *comparison, const struct event *event, bool gpu_report)
{
	struct quantity quantities[NR_SIDES] = {
		{ .event = event },
		{ .event = plan_find_event(comparison->side[AFTER]->plan, event->key) },
	};
	struct change model = {
		.kind = CHANGE_COUNT, .name = event->key, .unit = event->unit, .event = event,
		.amount = true, .of_gpu = event->scope == SCOPE_GPU,
		/* Raw GPU counters are sums over cores, and mislead beside the report's. */
		.section = event_needs_gpu_session(event) && gpu_report ? NULL : "Counts",
	};

	if (!event_is(event, "duration_time") && plan_counted(comparison->side[BEFORE]->plan, event) &&
	    plan_counted(comparison->side[AFTER]->plan, quantities[AFTER].event))
		add_quantities(comparison, &model, event->key, quantities);
}

static void add_pair(struct comparison *comparison, const struct change *model, const char *title,
		     double before, double after)
{
	struct change *change = add_change(comparison, model, title);

	change->side[BEFORE].value[PER_RUN] = before;
	change->side[AFTER].value[PER_RUN] = after;
}

static void add_times(struct comparison *comparison)
{
	const struct capture_frames *before = &comparison->side[BEFORE]->frames;
	const struct capture_frames *after = &comparison->side[AFTER]->frames;
	const struct quantity elapsed[NR_SIDES] = {};
	struct change model = {
		.kind = CHANGE_TIME, .name = "elapsed", .unit = "ns", .section = "Time",
	};

	add_quantity(comparison, &model, "Elapsed time", elapsed);
	if (!before->count || !after->count)
		return;
	model.name = "frame_median";
	add_pair(comparison, &model, "Median frame time", (double)before->median_ns,
		 (double)after->median_ns);
	model.name = "frame_p99";
	add_pair(comparison, &model, "99th percentile frame time", (double)before->p99_ns,
		 (double)after->p99_ns);
}

static void add_level(struct comparison *comparison, const struct side_level *level)
{
	const struct side_level *twin = side_find_level(comparison->side[AFTER], level);
	struct change model = {
		.kind = CHANGE_LEVEL, .name = level->name, .unit = sensor_unit(level->kind),
		.section = "Clocks and sensors",
	};
	char *title = xasprintf("%s: %s", sensor_titles[level->kind], level->name);

	if (twin)
		add_pair(comparison, &model, title, level->mean, twin->mean);
	free(title);
}

void list_changes(struct comparison *comparison)
{
	const struct side *before = comparison->side[BEFORE];
	const struct plan *plan = before->plan;
	bool gpu_report = false;

	add_times(comparison);
	for (unsigned int i = 0; i < plan->nr_reports; i++) {
		add_report(comparison, plan->reports[i]);
		gpu_report |= report_is_gpu(plan->reports[i]);
	}
	for (unsigned int i = 0; i < plan->nr_events; i++)
		add_event(comparison, plan->events[i], gpu_report);
	for (unsigned int i = 0; i < before->nr_levels; i++)
		add_level(comparison, &before->levels[i]);
}
