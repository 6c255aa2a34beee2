// SPDX-License-Identifier: GPL-2.0
/* Chooses which quantities to draw against time, and tells what the CPU and GPU were doing. */
#include <stdlib.h>
#include <string.h>

#include "tracks.h"
#include "util/util.h"

/* A report starts with its main figures. */
#define MAX_PER_REPORT	3

char *unit_heading(const char *title, const char *unit)
{
	return *unit && !strstr(title, unit) ? xasprintf("%s, %s", title, unit) : xstrdup(title);
}

/* Takes @track->chart over. */
static void add(struct tracks *tracks, const struct track *track)
{
	*ARRAY_APPEND(tracks->track, tracks->count) = *track;
}

static bool is_charted(const struct tracks *tracks, const struct quantity *quantity)
{
	for (size_t i = 0; i < tracks->count; i++) {
		const struct metric *metric = tracks->track[i].quantity.metric;

		if (metric && quantity->metric && strcmp(metric->name, quantity->metric->name) == 0)
			return true;
	}
	return false;
}

/* A track for each core type that ran and can count it. Returns whether there was one. */
static bool add_per_core(struct tracks *tracks, const struct counts *total, struct track track,
			 const char *title, const char *unit)
{
	const struct machine *machine = &total->plan->machine;
	size_t count = tracks->count;

	if (is_charted(tracks, &track.quantity))
		return false;
	for (unsigned int core = 0; core < machine->nr_core_types; core++) {
		track.quantity.core = (int)core;
		if (!counts_ran_on(total, core) || quantity_read(&track.quantity, total).absent)
			continue;
		track.chart = unit_heading(title, unit);
		track.name = machine->core_types[core].name;
		add(tracks, &track);
	}
	return tracks->count > count;
}

static void add_cpu_report(struct tracks *tracks, const struct counts *total,
			   const struct report *report)
{
	unsigned int added = 0;

	for (unsigned int i = 0; i < report->nr_metrics && added < MAX_PER_REPORT; i++) {
		const struct metric *metric = &report->metrics[i];

		if (metric->kind == METRIC_RATIO || metric->kind == METRIC_PERCENT)
			added += add_per_core(tracks, total, (struct track){ .quantity.metric = metric },
					      metric->title, metric->unit);
	}
}

static const struct gpu_chart {
	const char *title;
	enum metric_kind kind;
	unsigned int roles;
	const char *unit;
	double rate;
} gpu_charts[] = {
	{ "GPU: something was running, cycles a second", METRIC_AMOUNT,
	  1 << ROLE_ACTIVE | 1 << ROLE_CORE, "cycles", NSEC_PER_SEC },
	{ "GPU units, % of execution core active", METRIC_PERCENT, 1 << ROLE_UNIT, "%", 0 },
	{ "GPU memory traffic, bytes a second", METRIC_AMOUNT, 1 << ROLE_WORK, "bytes", NSEC_PER_SEC },
};

static void add_gpu_chart(struct tracks *tracks, const struct counts *total,
			  const struct report *report, const struct gpu_chart *chart)
{
	for (unsigned int i = 0; i < report->nr_metrics; i++) {
		const struct metric *metric = &report->metrics[i];
		struct track track = {
			.name = metric->title,
			.quantity = { .metric = metric, .core = CORE_ALL, .rate = chart->rate },
			.of_gpu = true,
		};

		if (metric->kind != chart->kind || !(chart->roles & 1U << metric->role) ||
		    strcmp(metric->unit, chart->unit) != 0 || is_charted(tracks, &track.quantity) ||
		    quantity_read(&track.quantity, total).absent)
			continue;
		track.chart = xstrdup(chart->title);
		add(tracks, &track);
	}
}

static void add_gpu_jobs(struct tracks *tracks, const struct counts *total)
{
	struct track track = {
		.name = "finished", .of_gpu = true,
		.quantity = { .event = tracks->gpu_jobs, .core = CORE_ALL, .rate = NSEC_PER_SEC },
	};

	if (!tracks->gpu_jobs || !quantity_read(&track.quantity, total).count)
		return;
	track.chart = xstrdup("GPU jobs a second");
	add(tracks, &track);
}

static void add_asked_events(struct tracks *tracks, const struct counts *total)
{
	for (unsigned int i = 0; i < total->plan->nr_events; i++) {
		const struct event *event = total->plan->events[i];
		struct track track = {
			.name = "GPU", .of_gpu = event->scope == SCOPE_GPU,
			.quantity = { .event = event, .core = CORE_ALL, .rate = NSEC_PER_SEC },
		};

		if (event->asked && event_is_cpu_counter(event)) {
			add_per_core(tracks, total, track, event->key, "a second");
		} else if (event->asked && event_is_gpu_counter(event) && !event->absent) {
			track.chart = unit_heading(event->key, "a second");
			add(tracks, &track);
		}
	}
}

static bool is_gpu_slot(const struct plan *plan, unsigned int slot)
{
	return event_is_gpu_counter(plan->slots[slot].event) && !plan->slots[slot].event->absent;
}

static int first_gpu_slot(const struct plan *plan)
{
	for (unsigned int slot = 0; slot < plan->nr_slots; slot++)
		if (is_gpu_slot(plan, slot))
			return (int)slot;
	return -1;
}

void tracks_choose(struct tracks *tracks, const struct counts *total)
{
	const struct plan *plan = total->plan;

	*tracks = (struct tracks){
		.clock = plan_find_event(plan, "task-clock"),
		.cycles = plan_find_event(plan, "cycles"),
		.gpu_jobs = plan_find_event(plan, "gpu.jobs"),
		.gpu_slot = first_gpu_slot(plan),
	};
	if (tracks->clock)
		add_per_core(tracks, total,
			     (struct track){ .quantity = { .event = tracks->clock, .rate = 100 } },
			     "CPU time", "% of one CPU");
	for (unsigned int i = 0; i < plan->nr_reports; i++)
		if (!report_is_gpu(plan->reports[i]))
			add_cpu_report(tracks, total, plan->reports[i]);
	add_asked_events(tracks, total);
	for (unsigned int i = 0; i < plan->nr_reports; i++)
		for (size_t j = 0; j < ARRAY_SIZE(gpu_charts); j++)
			add_gpu_chart(tracks, total, plan->reports[i], &gpu_charts[j]);
	if (!tracks_have_gpu(tracks))
		add_gpu_jobs(tracks, total);
}

void tracks_free(struct tracks *tracks)
{
	for (size_t i = 0; i < tracks->count; i++)
		free(tracks->track[i].chart);
	free(tracks->track);
}

enum activity tracks_cpu_activity(const struct tracks *tracks, const struct counts *counts)
{
	struct figure cycles;

	if (!tracks->clock || !counts_read(counts, tracks->clock, CORE_ALL).count)
		return ACTIVITY_IDLE;
	if (!tracks->cycles || tracks->cycles->absent)
		return ACTIVITY_RUNNING;
	cycles = counts_read(counts, tracks->cycles, CORE_ALL);
	return cycles.absent && !cycles.apart ? ACTIVITY_LOST : ACTIVITY_RUNNING;
}

/* A counter has the times of the queue that feeds it, so one alone may miss the work. */
static const struct cell *busiest_gpu_cell(const struct tracks *tracks, const struct counts *counts)
{
	const struct cell *busiest = counts_cell((struct counts *)counts, tracks->gpu_slot, 0);

	for (unsigned int slot = tracks->gpu_slot + 1; slot < counts->plan->nr_slots; slot++) {
		const struct cell *cell = counts_cell((struct counts *)counts, slot, 0);

		if (cell->run > busiest->run && is_gpu_slot(counts->plan, slot))
			busiest = cell;
	}
	return busiest;
}

enum activity tracks_gpu_activity(const struct tracks *tracks, const struct counts *counts)
{
	const struct cell *cell = busiest_gpu_cell(tracks, counts);

	if (!cell->run)
		return ACTIVITY_IDLE;
	if (cell->counted >= cell->run)
		return ACTIVITY_RUNNING;
	/* Without CAP_PERFMON the shared amount is withheld, and only the reason tells. */
	if (cell->shared || (cell->reason && strstr(cell->reason, "shared")))
		return ACTIVITY_SHARED;
	return ACTIVITY_LOST;
}
