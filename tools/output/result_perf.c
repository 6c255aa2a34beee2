// SPDX-License-Identifier: GPL-2.0
/* Writes a result in the columns of "perf stat -x" or the objects of "perf stat -j", for its scripts. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "source/rows.h"
#include "writer.h"

/* One line of perf's. A member that the line does not have is NULL. */
struct perf_line {
	char *interval, *thread, *value, *variance, *runtime, *running, *metric;
	const char *unit, *event, *cgroup, *metric_unit;
	const struct result_cpus *cpus;
};

static void put_column(const struct result *result, const char *text, const char *end)
{
	const char *separator = result->output->separator;
	char *visible = text_escape(text ?: "");

	/* perf quotes nothing, so a name must not be able to add a column. */
	for (char *at = visible; (at = strstr(at, separator)); at++)
		*at = *separator == '_' ? '-' : '_';
	fprintf(result->output->file, "%s%s", visible, end ?: separator);
	free(visible);
}

static void put_columns(const struct result *result, const struct perf_line *line)
{
	FILE *file = result->output->file;
	const char *separator = result->output->separator;

	if (line->interval)
		fprintf(file, "%16s%s", line->interval, separator);
	if (line->thread)
		put_column(result, line->thread, NULL);
	if (line->cpus)
		fprintf(file, "%s%s", line->cpus->name, separator);
	if (line->cpus && line->cpus->nr_cpus)
		fprintf(file, "%u%s", line->cpus->nr_cpus, separator);
	fprintf(file, "%s%s%s%s%s%s", line->value ?: "", separator, line->unit ?: "", separator,
		line->event ?: "", separator);
	if (line->cgroup)
		put_column(result, line->cgroup, NULL);
	if (line->variance)
		fprintf(file, "%s%%%s", line->variance, separator);
	fprintf(file, "%s%s%s%s%s%s", line->runtime ?: "", separator, line->running ?: "", separator,
		line->metric ?: "", separator);
	put_column(result, line->metric_unit, "\n");
}

static void set_text(struct json_object *object, const char *key, const char *text)
{
	if (text)
		json_set_text(object, key, text);
}

static void set_number(struct json_object *object, const char *key, const char *digits)
{
	if (digits)
		json_set(object, key, json_object_new_double_s(strtod(digits, NULL), digits));
}

static void put_object(const struct result *result, struct json_object *object)
{
	fprintf(result->output->file, "%s\n", json_object_to_json_string_ext(object,
		JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE));
	json_object_put(object);
}

static void put_members(const struct result *result, const struct perf_line *line)
{
	struct json_object *object = json_dict();

	set_number(object, "interval", line->interval);
	set_text(object, "thread", line->thread);
	if (line->cpus && line->cpus->nr_cpus) {
		json_set_text(object, "core", line->cpus->name);
		json_set_u64(object, "aggregate-number", line->cpus->nr_cpus);
	} else if (line->cpus) {
		json_set_text(object, "cpu", line->cpus->name + strlen("CPU"));
	}
	set_text(object, "counter-value", line->value);
	set_text(object, "unit", line->unit);
	set_text(object, "event", line->event);
	set_text(object, "cgroup", line->cgroup);
	set_number(object, "variance", line->variance);
	set_number(object, "event-runtime", line->runtime);
	set_number(object, "pcnt-running", line->running);
	set_text(object, "metric-value", line->metric);
	set_text(object, "metric-unit", line->metric_unit);
	put_object(result, object);
}

static void describe_count(struct perf_line *line, const struct quantity *quantity,
			   const struct counts *counts, const struct figure *figure)
{
	const struct event *event = quantity->event;
	struct quantity clock = quantity_of_event(plan_find_event(counts->plan, "task-clock"));
	double run_ns = quantity_read_on(&clock, counts, quantity->core).value;

	line->unit = event_is(event, "task-clock") ? "msec" : event->unit;
	line->runtime = xasprintf("%.0f", run_ns * figure->coverage);
	line->running = xasprintf("%.2f", figure->coverage < 1 ? fmin(100 * figure->coverage, 99.99) : 100);
	if (figure->absent)
		line->value = xstrdup(event->absent ? "<not supported>" : "<not counted>");
	else if (event_is(event, "task-clock"))
		line->value = xasprintf("%.2f", figure->value / NSEC_PER_MSEC);
	else if (figure->state == FIGURE_EXACT)
		line->value = xasprintf("%ju", (uintmax_t)figure->count);
	else
		line->value = xasprintf("%.0f", figure->value);
}

static void put_figure(const struct result *result, const struct entry *entry, const struct total *total,
		       const struct quantity *quantity)
{
	struct figure figure = quantity_read(quantity, entry->counts);
	struct perf_line line = { .cpus = entry->cpus, .cgroup = result->output->cgroup };
	char *name = xstrdup(quantity_key(quantity));

	/* As on any machine with two PMUs, perf has a line for each: "PMU/EVENT/". */
	if (quantity->core != CORE_ALL && !strchr(name, '/')) {
		free(name);
		name = xasprintf("%s/%s/", result->plan->machine.core_types[quantity->core].pmu,
				 quantity_key(quantity));
	}
	if (!entry->task && entry->end_ns)
		line.interval = xasprintf("%.9f", (double)entry->end_ns / NSEC_PER_SEC);
	if (entry->task)
		line.thread = xasprintf("%s-%d", row_name(entry->task), entry->task->tid);
	if (quantity->event) {
		line.event = name;
		describe_count(&line, quantity, entry->counts, &figure);
	} else {
		line.metric_unit = name;
		if (!figure.absent && !figure.impossible)
			line.metric = figure.text ? xstrdup(figure.text) : xasprintf("%.3f", figure.value);
	}
	if (total && total->nr_runs > 1) {
		double error = quantity_stddev(quantity, total->runs, total->nr_runs) / sqrt(total->nr_runs);

		line.variance = xasprintf("%.2f", error > 0 && figure.value ? 100 * error / figure.value : 0);
	}
	(result->output->format == OUTPUT_PERF_CSV ? put_columns : put_members)(result, &line);
	free(line.interval);
	free(line.thread);
	free(line.value);
	free(line.variance);
	free(line.runtime);
	free(line.running);
	free(line.metric);
	free(name);
}

/* Scripts count on a line for each thing that they asked for, and for nothing else. */
static bool is_asked(const struct result *result, const struct quantity *quantity)
{
	const struct report *summary = result->plan->reports[0];

	if (quantity->event)
		return quantity->event->asked;
	return quantity->metric < summary->metrics || quantity->metric >= summary->metrics + summary->nr_metrics;
}

static void put_lines(const struct result *result, const struct entry *entry, const struct total *total)
{
	for (unsigned int i = 0; i < result->nr_quantities; i++) {
		struct quantity quantity = result->quantities[i];

		if (!is_asked(result, &quantity))
			continue;
		if (!quantity_read(&quantity, entry->counts).apart) {
			put_figure(result, entry, total, &quantity);
			continue;
		}
		for (quantity.core = 0; quantity.core < (int)result->plan->machine.nr_core_types; quantity.core++)
			if (!quantity.event || !quantity.event->code[quantity.core].absent)
				put_figure(result, entry, total, &quantity);
	}
}

/* perf prints intervals, CPUs or threads in place of the total, and never processes. */
static void put_total(struct result *result, const struct total *total)
{
	if (!result->printed && !(result->flags & RESULT_IN_PARTS))
		put_lines(result, &(struct entry){ .counts = total->counts }, total);
}

static void put_entry(struct result *result, const struct entry *entry)
{
	const struct result_cpus *cpus = entry->cpus;

	if ((entry->item && !cpus) || (entry->task && entry->task->kind != INVPKG_ROW_THREAD))
		return;
	put_lines(result, entry, cpus ? &(struct total){ .runs = cpus->runs, .nr_runs = cpus->nr_runs } : NULL);
	result->printed = true;
}

static void put_notes(struct result *result)
{
	for (unsigned int i = 0; i < result->nr_notes; i++) {
		if (result->output->format == OUTPUT_PERF_CSV) {
			fputs("# ", result->output->file);
			put_column(result, result->notes[i], "\n");
		} else {
			struct json_object *object = json_dict();

			json_set_text(object, "note", result->notes[i]);
			put_object(result, object);
		}
	}
}

const struct result_writer perf_writer = { .total = put_total, .entry = put_entry, .end = put_notes };
