// SPDX-License-Identifier: GPL-2.0
/* Writes the page of "report --html". */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "analysis/words.h"
#include "capture/input.h"
#include "html.h"
#include "output/tracks.h"
#include "page.h"
#include "util/number.h"
#include "util/text.h"

/* A browser sorts this many rows at once; "invpkg report" has the rest. */
#define MAX_ROWS	300
#define MAX_COLUMNS	64

static void write_value(FILE *file, const struct quantity *quantity, const struct figure *figure)
{
	char text[FIGURE_LEN];

	page_number(file, figure->absent || figure->text ? NAN : figure->value,
		    text_figure(text, quantity, figure),
		    figure->impossible ?: figure->few ? "It rests on too few samples." : figure->absent);
}

/* text_figure() gives a time in milliseconds. */
static const char *unit_of(const struct quantity *quantity)
{
	if (quantity->metric)
		return quantity->metric->unit;
	return strcmp(quantity->event->unit, "ns") == 0 ? "ms" : quantity->event->unit;
}

static void write_frames(FILE *file, const struct page_input *input)
{
	struct capture_frames frames;

	if (capture_frames(input->capture, &input->window, &frames))
		fatal("%s", error_message());
	if (!frames.count)
		return;
	page_fact(file, "Frames", "%llu", (unsigned long long)frames.count);
	page_fact(file, "Median frame", "%s", words_number((double)frames.median_ns, "ns").text);
	page_fact(file, "99th percentile", "%s", words_number((double)frames.p99_ns, "ns").text);
}

static void write_headlines(FILE *file, const struct counts *total)
{
	static const char *const names[] = { "ipc", "bound" };
	char text[FIGURE_LEN];

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		struct quantity quantity = quantity_of_metric(plan_find_metric(total->plan, names[i]));
		struct figure figure;

		if (!quantity.metric)
			continue;
		figure = quantity_read(&quantity, total);
		if (!figure.absent)
			page_fact(file, quantity.metric->title, "%s", text_figure(text, &quantity, &figure));
	}
}

static void write_notes(FILE *file, const struct capture *capture, unsigned int first)
{
	for (unsigned int i = first; i < capture->nr_notes; i++)
		page_element(file, "p", "warning", "%s", capture->notes[i]);
}

static void write_summary(FILE *file, const struct page_input *input)
{
	const struct capture *capture = input->capture;
	char date[NUMBER_LEN] = "", number[NUMBER_LEN];
	time_t seconds = capture->header.date;
	struct tm parts;

	if (gmtime_r(&seconds, &parts))
		strftime(date, sizeof(date), "%F %R UTC", &parts);
	page_fact(file, "Recorded", "%s on %s, Linux %s", date, capture->header.host,
		  capture->header.kernel);
	page_machine(file, &capture->plan->machine);
	page_fact(file, "Time", "%.3f to %.3f s", (double)input->window.from_ns / NSEC_PER_SEC,
		  (double)input->window.to_ns / NSEC_PER_SEC);
	page_fact(file, "Samples", "%s", text_count(number, capture->nr_samples));
	if (capture->lost_samples)
		page_fact(file, "Lost samples", "%s", text_count(number, capture->lost_samples));
	write_frames(file, input);
	write_headlines(file, input->total);
	write_notes(file, capture, 0);
}

static void write_bars(FILE *file, const struct report *report, const struct counts *total)
{
	bool begun = false;

	for (unsigned int i = 0; i < report->nr_metrics; i++) {
		const struct metric *metric = &report->metrics[i];
		struct figure figure = metric_evaluate(metric, total, CORE_ALL);
		char text[2 * NUMBER_LEN];

		if (metric->kind != METRIC_PERCENT || metric->role == ROLE_NONE || figure.absent)
			continue;
		if (!begun)
			page_element(file, "h2", "", "GPU utilisation");
		begun = true;
		snprintf(text, sizeof(text), "%s%.1f%%%s", figure.state == FIGURE_PARTIAL ? "~" : "", figure.value,
			 figure.impossible ? "!" : "");
		page_bar_begin(file, metric);
		page_bar(file, false, figure.value, text);
		page_bar_end(file);
	}
	if (begun)
		page_element(file, "p", "note", "%s", report->footer);
}

/* Steps from CORE_ALL through the core types that ran, if @apart. Returns -2 after the last. */
static int next_core(const struct counts *counts, int core, bool apart)
{
	while (apart && ++core < (int)counts->plan->machine.nr_core_types)
		if (counts_ran_on(counts, core))
			return core;
	return CORE_ALL - 1;
}

static void write_name(FILE *file, const char *name, const struct counts *counts, int core)
{
	page_cell(file, name);
	if (core != CORE_ALL)
		page_element(file, "span", "note", " on %s", counts->plan->machine.core_types[core].name);
}

static void write_figure(FILE *file, const char *name, struct quantity quantity,
			 const struct counts *total)
{
	const struct metric *metric = quantity.metric;
	bool apart = quantity_read(&quantity, total).apart;
	char coverage[NUMBER_LEN];

	for (; quantity.core >= CORE_ALL; quantity.core = next_core(total, quantity.core, apart)) {
		struct figure figure = quantity_read(&quantity, total);

		if (figure.apart)
			continue;
		page_row(file);
		write_name(file, name, total, quantity.core);
		write_value(file, &quantity, &figure);
		page_cell(file, unit_of(&quantity));
		snprintf(coverage, sizeof(coverage), "%.1f%%",
			 figure.coverage < 1 ? coverage_percent(figure.coverage) : 100);
		page_number(file, figure.absent ? NAN : figure.coverage, figure.absent ? "" : coverage, NULL);
		page_cell(file, metric ? metric->label : "");
		page_cell(file, figure.absent ?: figure.impossible ?: figure.note ?: "");
	}
}

static void begin_figures(FILE *file, const char *title)
{
	page_element(file, "h2", "", "%s", title);
	page_table_begin(file);
	page_column(file, "Figure", false);
	page_column(file, "Value", true);
	page_column(file, "Unit", false);
	page_column(file, "Coverage", true);
	page_column(file, "Kind", false);
	page_column(file, "Note", false);
	page_table_body(file);
}

static void write_totals(FILE *file, const struct counts *total)
{
	const struct plan *plan = total->plan;

	for (unsigned int i = 0; i < plan->nr_reports; i++) {
		const struct report *report = plan->reports[i];

		begin_figures(file, report->title);
		for (unsigned int j = 0; j < report->nr_metrics; j++)
			write_figure(file, report->metrics[j].title,
				     quantity_of_metric(&report->metrics[j]), total);
		page_table_end(file);
		page_element(file, "p", "note", "%s", report->footer);
	}
	begin_figures(file, "Counts");
	for (unsigned int i = 0; i < plan->nr_events; i++)
		write_figure(file, plan->events[i]->key,
			     quantity_of_event(plan->events[i]), total);
	page_table_end(file);
}

struct columns {
	struct quantity quantity[MAX_COLUMNS];
	unsigned int count;
};

/* A column must have something to show in the total, or else in the busiest row. */
static void add_column(struct columns *columns, struct quantity quantity, const struct counts *example)
{
	struct figure figure = quantity_read(&quantity, example);

	if (columns->count < MAX_COLUMNS && (!figure.absent || figure.apart))
		columns->quantity[columns->count++] = quantity;
}

static void choose_columns(struct columns *columns, const struct counts *example)
{
	const struct plan *plan = example->plan;

	for (unsigned int i = 0; i < plan->nr_events; i++) {
		const struct event *event = plan->events[i];

		if (event->asked || event->fixed || event_is(event, "task-clock"))
			add_column(columns, quantity_of_event(event), example);
	}
	for (unsigned int i = 0; i < plan->nr_reports; i++) {
		for (unsigned int j = 0; j < plan->reports[i]->nr_metrics; j++) {
			const struct metric *metric = &plan->reports[i]->metrics[j];

			if (plan_find_metric(plan, metric->name) == metric)
				add_column(columns, quantity_of_metric(metric), example);
		}
	}
}

static void write_heading(FILE *file, const struct quantity *quantity)
{
	const char *name = quantity->metric ? quantity->metric->title : quantity->event->key;
	char *heading = unit_heading(name, unit_of(quantity));

	page_column(file, heading, true);
	free(heading);
}

static void write_count(FILE *file, uint64_t value, bool grouped)
{
	char number[NUMBER_LEN];

	snprintf(number, sizeof(number), "%llu", (unsigned long long)value);
	page_number(file, (double)value, grouped ? text_count(number, value) : number, NULL);
}

static const struct breakdown {
	enum capture_by by;
	const char *title;
	/* The headings of what identifies a row: its name, a text and a number. */
	const char *name, *detail, *number;
} breakdowns[] = {
	{ BY_PROCESS, "By process", "Process", NULL, "PID" },
	{ BY_THREAD, "By thread", "Thread", NULL, "TID" },
	{ BY_REGION, "By region", "Region", NULL, "Calls" },
	{ BY_MODULE, "By module", "Module", NULL, "Samples" },
	{ BY_FUNCTION, "By function", "Function", "Module", "Samples" },
	{ BY_LINE, "By line", "Line", "Function", "Samples" },
};

static void write_identity(FILE *file, enum capture_by by, const struct capture_row *row)
{
	if (by == BY_FUNCTION)
		page_cell(file, basename(row->location.module));
	if (by == BY_LINE)
		page_cell(file, row->location.function ?: "");
	if (row->task)
		write_count(file, by == BY_THREAD ? row->task->tid : row->task->pid, false);
	else
		write_count(file, by == BY_REGION ? row->calls : row->samples, true);
}

/* A row whose figures do not add over core types is followed by one for each. */
static void write_row(FILE *file, enum capture_by by, const struct capture_row *row,
		      const struct counts *counts, const struct columns *columns)
{
	bool apart = false;

	for (int core = CORE_ALL; core >= CORE_ALL; core = next_core(counts, core, apart)) {
		page_row(file);
		write_name(file, row->name, counts, core);
		write_identity(file, by, row);
		for (unsigned int i = 0; i < columns->count; i++) {
			struct quantity quantity = columns->quantity[i];
			struct figure figure;

			quantity.core = core;
			figure = quantity_read(&quantity, counts);
			apart |= figure.apart;
			write_value(file, &quantity, &figure);
		}
	}
}

static void write_rows(FILE *file, const struct breakdown *breakdown, struct capture_table *table)
{
	struct columns columns = {};

	choose_columns(&columns, table->total ?: capture_row_counts(table, table->rows));
	page_element(file, "h2", "", "%s", breakdown->title);
	page_table_begin(file);
	page_column(file, breakdown->name, false);
	if (breakdown->detail)
		page_column(file, breakdown->detail, false);
	page_column(file, breakdown->number, true);
	for (unsigned int i = 0; i < columns.count; i++)
		write_heading(file, &columns.quantity[i]);
	page_table_body(file);
	for (size_t i = 0; i < table->nr_rows && i < MAX_ROWS; i++)
		write_row(file, breakdown->by, &table->rows[i],
			  capture_row_counts(table, &table->rows[i]), &columns);
	page_table_end(file);
	if (table->nr_rows > MAX_ROWS)
		page_element(file, "p", "note", "The busiest %d of %zu; invpkg report lists all.",
			     MAX_ROWS, table->nr_rows);
}

static void write_breakdowns(FILE *file, struct capture *capture, const struct capture_window *window)
{
	for (size_t i = 0; i < ARRAY_SIZE(breakdowns); i++) {
		enum capture_by by = breakdowns[i].by;
		unsigned int known_notes = capture->nr_notes;
		struct capture_table *table;

		if ((by == BY_REGION && !capture->nr_spans) || (by > BY_REGION && !capture->nr_samples))
			continue;
		table = input_query(capture, window, by);
		if (by == BY_PROCESS)
			summarise(table, capture, window, NULL);
		if (table->nr_rows)
			write_rows(file, &breakdowns[i], table);
		/* The query tells why its rows have no names. */
		write_notes(file, capture, known_notes);
		capture_table_free(table);
	}
}

void html_report(FILE *file, struct capture *capture, const struct capture_window *window)
{
	struct capture_table *table = input_query(capture, window, BY_TOTAL);
	struct page_input input = {
		.capture = capture,
		.window = { .from_ns = table->from_ns, .to_ns = table->to_ns,
			    .process = window ? window->process : 0 },
		.total = table->total,
	};

	summarise(table, capture, window, NULL);
	page_begin(file, capture->header.target);
	write_summary(file, &input);
	for (unsigned int i = 0; i < capture->plan->nr_reports; i++)
		write_bars(file, capture->plan->reports[i], table->total);
	if (table->to_ns > table->from_ns)
		page_timeline(file, &input, 1, NULL);
	write_totals(file, table->total);
	write_breakdowns(file, capture, window);
	page_end(file);
	capture_table_free(table);
}
