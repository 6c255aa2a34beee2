// SPDX-License-Identifier: GPL-2.0
/* Writes the tables of a report's page: its totals, and its rows of tasks, regions and code. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "output/tracks.h"
#include "tables.h"
#include "util/number.h"

/* A browser sorts this many rows at once; "invpkg report" has the rest. */
#define MAX_ROWS	300
/* The rows after these wait as text until the page has opened. */
#define FIRST_ROWS	25
#define MAX_COLUMNS	96
#define HOTTEST_ROWS	10
#define HOTTEST_EVENTS	3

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

void page_totals(FILE *file, const struct page_input *input)
{
	const struct counts *total = input->total;
	const struct plan *plan = total->plan;

	for (unsigned int i = 0; i < plan->nr_reports; i++) {
		const struct report *report = plan->reports[i];

		if (input->no_gpu && report_is_gpu(report))
			continue;
		begin_figures(file, report->title);
		for (unsigned int j = 0; j < report->nr_metrics; j++)
			write_figure(file, report->metrics[j].title,
				     quantity_of_metric(&report->metrics[j]), total);
		page_table_end(file);
		page_element(file, "p", "note", "%s", report->footer);
	}
	begin_figures(file, "Counts");
	for (unsigned int i = 0; i < plan->nr_events; i++)
		if (!input->no_gpu || plan->events[i]->scope != SCOPE_GPU)
			write_figure(file, plan->events[i]->key, quantity_of_event(plan->events[i]), total);
	page_table_end(file);
}

enum column_kind { SHOW_VALUE, SHOW_SHARE, SHOW_INCLUSIVE_SHARE };

struct columns {
	struct capture_table *table;
	enum capture_by by;
	struct figure_column {
		struct quantity quantity;
		enum column_kind kind;
	} column[MAX_COLUMNS];
	unsigned int count;
};

/* A column must have something to show in the total, or else in the busiest row. */
static void add_column(struct columns *columns, struct quantity quantity, enum column_kind kind)
{
	struct capture_table *table = columns->table;
	struct figure figure = quantity_read(&quantity, table->total ?: capture_row_counts(table, table->rows));

	if (kind != SHOW_VALUE && !table->total)
		return;
	if (columns->count < MAX_COLUMNS && (!figure.absent || figure.apart))
		columns->column[columns->count++] = (struct figure_column){ quantity, kind };
}

static void add_event(struct columns *columns, const struct event *event, bool leads)
{
	add_column(columns, quantity_of_event(event), SHOW_SHARE);
	if (leads && columns->by == BY_CALLER)
		add_column(columns, quantity_of_event(event), SHOW_INCLUSIVE_SHARE);
	add_column(columns, quantity_of_event(event), SHOW_VALUE);
}

static void choose_columns(struct columns *columns, const struct page_input *input)
{
	const struct plan *plan = columns->table->plan;
	const struct event *leader = columns->by > BY_REGION ? capture_leading_event(input->capture) :
							       plan_find_event(plan, "task-clock");

	if (leader)
		add_event(columns, leader, true);
	for (unsigned int i = 0; i < plan->nr_events; i++) {
		const struct event *event = plan->events[i];

		if (event != leader && (event->asked || event->fixed || event_is_cpu_counter(event)))
			add_event(columns, event, false);
	}
	for (unsigned int i = 0; i < plan->nr_reports; i++) {
		if (input->no_gpu && report_is_gpu(plan->reports[i]))
			continue;
		for (unsigned int j = 0; j < plan->reports[i]->nr_metrics; j++) {
			const struct metric *metric = &plan->reports[i]->metrics[j];

			if (plan_find_metric(plan, metric->name) == metric)
				add_column(columns, quantity_of_metric(metric), SHOW_VALUE);
		}
	}
}

static void write_heading(FILE *file, const struct figure_column *column)
{
	const struct quantity *quantity = &column->quantity;
	const char *name = quantity->metric ? quantity->metric->title : quantity->event->key;
	char *heading;

	if (column->kind == SHOW_VALUE)
		heading = unit_heading(name, unit_of(quantity));
	else
		heading = xasprintf("%s, %s", name, column->kind == SHOW_SHARE ? "share" : "with callees");
	page_column(file, heading, true);
	free(heading);
}

static double value_or_nan(const struct quantity *quantity, const struct counts *counts)
{
	struct figure figure = quantity_read(quantity, counts);

	return figure.absent ? NAN : figure.value;
}

/* Returns whether the figure does not add over core types. A share on one is of that type's total. */
static bool write_cell(FILE *file, struct capture_table *table, const struct capture_row *row,
		       const struct counts *counts, struct figure_column column)
{
	struct figure figure = quantity_read(&column.quantity, counts);

	if (column.kind == SHOW_INCLUSIVE_SHARE)
		counts = capture_row_inclusive(table, row);
	if (column.kind == SHOW_VALUE)
		write_value(file, &column.quantity, &figure);
	else
		page_share(file, value_or_nan(&column.quantity, counts),
			   value_or_nan(&column.quantity, table->total));
	return figure.apart;
}

static void write_count(FILE *file, uint64_t value, bool grouped)
{
	char number[NUMBER_LEN];

	snprintf(number, sizeof(number), "%llu", (unsigned long long)value);
	page_number(file, (double)value, grouped ? text_count(number, value) : number, NULL);
}

static const struct breakdown {
	const char *title;
	/* The headings of what identifies a row: its name, a number and a text. */
	const char *name, *number, *detail;
} breakdowns[] = {
	[BY_PROCESS]	= { "By process", "Process", "PID", NULL },
	[BY_THREAD]	= { "By thread", "Thread", "TID", NULL },
	[BY_REGION]	= { "By region", "Region", "Calls", NULL },
	[BY_MODULE]	= { "By module", "Module", "Samples", NULL },
	[BY_FUNCTION]	= { "By function", "Function", "Samples", "Module" },
	[BY_CALLER]	= { "By function", "Function", "Samples", "Module" },
	[BY_LINE]	= { "By line", "Line", "Samples", "Function" },
};

static void write_number(FILE *file, enum capture_by by, const struct capture_row *row)
{
	if (row->task)
		write_count(file, by == BY_THREAD ? row->task->tid : row->task->pid, false);
	else
		write_count(file, by == BY_REGION ? row->calls : row->samples, true);
}

/* A row whose figures do not add over core types is followed by one for each. */
static void write_row(FILE *file, const struct columns *columns, const struct capture_row *row)
{
	/* Reading the inclusive counts would overwrite the table's own copy. */
	struct counts *counts = counts_dup(capture_row_counts(columns->table, row));
	enum capture_by by = columns->by;
	bool apart = false;

	for (int core = CORE_ALL; core >= CORE_ALL; core = next_core(counts, core, apart)) {
		page_row(file);
		write_name(file, row->name, counts, core);
		if (row->location.is_inlined)
			page_element(file, "span", "note", " inlined");
		if (by <= BY_REGION)
			write_number(file, by, row);
		for (unsigned int i = 0; i < columns->count; i++) {
			struct figure_column column = columns->column[i];

			column.quantity.core = core;
			apart |= write_cell(file, columns->table, row, counts, column);
		}
		if (by > BY_REGION)
			write_number(file, by, row);
		if (breakdowns[by].detail)
			page_cell(file, by == BY_LINE ? row->location.function ?: "" :
							basename(row->location.module));
	}
	free(counts);
}

/* A task's number tells it from others, so it comes early. For code, the shares do. */
static void write_rows(FILE *file, const struct columns *columns, size_t limit)
{
	const struct breakdown *breakdown = &breakdowns[columns->by];
	FILE *rows = file;

	page_table_begin(file);
	page_column(file, breakdown->name, false);
	if (columns->by <= BY_REGION)
		page_column(file, breakdown->number, true);
	for (unsigned int i = 0; i < columns->count; i++)
		write_heading(file, &columns->column[i]);
	if (columns->by > BY_REGION)
		page_column(file, breakdown->number, true);
	if (breakdown->detail)
		page_column(file, breakdown->detail, false);
	page_table_body(file);
	for (size_t i = 0; i < columns->table->nr_rows && i < limit; i++) {
		if (i == FIRST_ROWS) {
			fputs("<template", file);
			rows = page_late_begin(file, true);
			fputs("></template>", file);
		}
		write_row(rows, columns, &columns->table->rows[i]);
	}
	if (rows != file)
		page_late_end(true);
	page_table_end(file);
}

void page_hottest(FILE *file, const struct page_input *input, struct capture_table *functions)
{
	struct columns columns = {
		.table = functions, .by = input->capture->header.stacks ? BY_CALLER : BY_FUNCTION,
	};
	const struct event *leader = capture_leading_event(input->capture);
	const struct plan *plan = functions->plan;

	if (!functions->nr_rows || !leader)
		return;
	add_event(&columns, leader, true);
	for (unsigned int slot = 0; slot < plan->nr_slots && slot < HOTTEST_EVENTS; slot++)
		if (plan->slots[slot].event != leader)
			add_column(&columns, quantity_of_event(plan->slots[slot].event), SHOW_SHARE);
	page_element(file, "h2", "", "Hottest functions");
	write_rows(file, &columns, HOTTEST_ROWS);
}

void page_breakdown(FILE *file, const struct page_input *input, enum capture_by by,
		    struct capture_table *table)
{
	struct columns columns = { .table = table, .by = by };

	if (!table->nr_rows)
		return;
	choose_columns(&columns, input);
	page_element(file, "h2", "", "%s", breakdowns[by].title);
	write_rows(file, &columns, MAX_ROWS);
	if (table->nr_rows > MAX_ROWS)
		page_element(file, "p", "note", "The busiest %d of %zu; invpkg report lists all.",
			     MAX_ROWS, table->nr_rows);
}
