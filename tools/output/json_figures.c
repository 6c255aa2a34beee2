// SPDX-License-Identifier: GPL-2.0
/* Writes the JSON members "counts", "metrics" and "core_types" of a row. */
#include <math.h>

#include "writer.h"

static void put_if_any(struct json_stream *stream, const char *key, const char *text)
{
	if (text)
		json_put_text(stream, key, text);
}

static void put_count(struct json_stream *stream, const struct event *event,
		      const struct figure *figure, bool sampled)
{
	if (figure->absent) {
		json_put(stream, "value", NULL);
	} else {
		json_put_u64(stream, "value", figure->count);
		json_put_real(stream, "coverage", figure->coverage);
	}
	if (figure->state == FIGURE_PARTIAL && !event_is_gpu_counter(event)) {
		json_put_real(stream, "scaled", figure->value);
		if (figure->error != 0)
			json_put_real(stream, "error", figure->error);
	}
	if (!figure->absent && sampled)
		json_put_u64(stream, "samples", figure->samples);
	if (event_is_gpu_counter(event) && !event->absent) {
		if (figure->shared_absent)
			json_put(stream, "shared", NULL);
		else
			json_put_u64(stream, "shared", figure->shared);
		put_if_any(stream, "shared_reason", figure->shared_absent);
	}
	put_if_any(stream, "reason", figure->absent ?: figure->note);
	put_if_any(stream, "impossible", figure->impossible);
}

static void put_metric(struct json_stream *stream, const struct figure *figure, bool sampled)
{
	if (figure->absent) {
		json_put(stream, "value", NULL);
		json_put_text(stream, "reason", figure->absent);
		return;
	}
	if (figure->text)
		json_put_text(stream, "value", figure->text);
	else
		json_put_real(stream, "value", figure->value);
	json_put_bool(stream, "estimate", figure->state == FIGURE_PARTIAL);
	if (figure->coverage < 1)
		json_put_real(stream, "coverage", figure->coverage);
	if (figure->error != 0)
		json_put_real(stream, "error", figure->error);
	put_if_any(stream, "note", figure->note);
	put_if_any(stream, "impossible", figure->impossible);
	if (sampled) {
		json_put_u64(stream, "samples", figure->samples);
		json_put_bool(stream, "few_samples", figure->few);
	}
}

/* Finds the quantity of the same kind and name as @like, which is from another plan. */
static bool find_in(const struct counts *counts, const struct quantity *like, struct quantity *found)
{
	if (like->event)
		*found = quantity_of_event(plan_find_event(counts->plan, quantity_key(like)));
	else
		*found = quantity_of_metric(plan_find_metric(counts->plan, quantity_key(like)));
	return found->event || found->metric;
}

static void put_figure(struct json_stream *stream, const struct json_figures *from,
		       struct quantity quantity, int core)
{
	const struct counts *counts = from->counts;
	struct figure figure = quantity_read_on(&quantity, counts, core);
	double stddev = quantity_stddev(&quantity, from->runs, from->nr_runs);
	struct quantity other;

	if (figure.absent && from->fallback && find_in(from->fallback, &quantity, &other)) {
		quantity = other;
		counts = from->fallback;
		figure = quantity_read_on(&quantity, counts, core);
	}
	json_open(stream, quantity_key(&quantity), '{');
	if (quantity.event)
		put_count(stream, quantity.event, &figure, counts->sampled);
	else
		put_metric(stream, &figure, counts->sampled);
	if (core == CORE_ALL && !isnan(stddev))
		json_put_real(stream, "stddev", stddev);
	json_close(stream, '}');
}

/* Writes the events or the metrics of a plan, but for those that @except has too. */
static void put_list(struct json_stream *stream, const struct json_figures *from, bool events,
		     int core, const struct counts *except)
{
	struct quantity_walk walk = { .plan = from->counts->plan };
	struct quantity quantity, other;

	while (events ? next_event(&walk, &quantity) : next_metric(&walk, &quantity)) {
		if ((core == CORE_ALL || quantity_is_per_core(&quantity)) &&
		    !(except && find_in(except, &quantity, &other)))
			put_figure(stream, from, quantity, core);
	}
}

static void put_member(struct json_stream *stream, const struct json_figures *from, bool events,
		       int core)
{
	json_open(stream, events ? "counts" : "metrics", '{');
	put_list(stream, from, events, core, NULL);
	if (from->fallback)
		put_list(stream, &(struct json_figures){ .counts = from->fallback }, events, core,
			 from->counts);
	json_close(stream, '}');
}

void json_put_figures(struct json_stream *stream, const struct json_figures *figures)
{
	const struct machine *machine = &figures->counts->plan->machine;

	put_member(stream, figures, true, CORE_ALL);
	put_member(stream, figures, false, CORE_ALL);
	if (!figures->core_types)
		return;
	json_open(stream, "core_types", '{');
	for (unsigned int core = 0; core < machine->nr_core_types; core++) {
		json_open(stream, machine->core_types[core].name, '{');
		put_member(stream, figures, true, (int)core);
		put_member(stream, figures, false, (int)core);
		json_close(stream, '}');
	}
	json_close(stream, '}');
}
