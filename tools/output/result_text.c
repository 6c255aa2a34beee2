// SPDX-License-Identifier: GPL-2.0
/* A section for people: a row for each task, item or interval, with its name last. */
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "source/rows.h"
#include "writer.h"

/* Of live columns: room for a second's cycles, and for a ratio. */
#define COUNT_WIDTH	14
#define SMALL_WIDTH	8

struct grid_column {
	const struct quantity *quantity;
	/* The first of each that a cell had, for the notes under the table. */
	const char *absent, *note, *impossible;
};

struct grid {
	struct table *table;
	/* Which of the columns around the figures it has. */
	bool tids, exits, samples;
	bool estimates, few;
	unsigned int nr_columns;
	struct grid_column columns[];
};

static bool shows_event(const struct result *result, const struct event *event)
{
	const struct plan *plan = result->plan;

	if (event_is(event, "duration_time"))
		return false;
	if (result->flags & RESULT_ALL_EVENTS || event_is(event, "task-clock"))
		return true;
	return event->asked || (event->fixed && plan->nr_reports <= 1);
}

/* Where an amount has a share beside it, the share says more in less room. */
static bool shows_quantity(const struct result *result, const struct quantity *quantity)
{
	if (quantity->event)
		return shows_event(result, quantity->event);
	return quantity + 1 == result->quantities + result->nr_quantities ||
	       quantity->metric->kind != METRIC_AMOUNT || !quantity[1].metric->beside;
}

static void add_column(struct grid *grid, const char *heading, unsigned int flags,
		       unsigned int width)
{
	table_column(grid->table, heading, flags);
	table_width(grid->table, width);
}

static unsigned int width_of(const struct result *result, const struct quantity *quantity)
{
	char buffer[FIGURE_LEN];
	struct figure sum;

	if (quantity->metric)
		return quantity->metric->kind == METRIC_AMOUNT ? COUNT_WIDTH : SMALL_WIDTH;
	if (!result->sum)
		return quantity->event->hardware ?
		       COUNT_WIDTH : SMALL_WIDTH + 1;
	sum = quantity_read(quantity, result->sum);
	return sum.absent ? COUNT_WIDTH : strlen(text_figure(buffer, quantity, &sum));
}

/* Some software events have a shorter heading than their key. */
static const char *heading_of(const struct quantity *quantity)
{
	static const char *const headings[][2] = {
		{ "task-clock",		"CPU ms" },
		{ "context-switches",	"switches" },
		{ "cpu-migrations",	"migrations" },
		{ "page-faults",	"faults" },
		{ "gpu.latency",	"gpu.latency ms" },
	};

	for (size_t i = 0; quantity->event && i < ARRAY_SIZE(headings); i++)
		if (event_is(quantity->event, headings[i][0]))
			return headings[i][1];
	return quantity_key(quantity);
}

static void add_quantity_column(struct result *result, struct grid *grid, const struct quantity *quantity)
{
	char *percent = NULL;

	if (quantity->metric && quantity->metric->kind == METRIC_PERCENT)
		percent = xasprintf("%s %%", quantity_key(quantity));
	add_column(grid, percent ?: heading_of(quantity), COLUMN_RIGHT, width_of(result, quantity));
	grid->columns[grid->nr_columns++].quantity = quantity;
	free(percent);
}

/* A column that could hold nothing but "-" becomes a note. */
static bool is_void(struct result *result, const struct quantity *quantity)
{
	struct figure sum;

	if (!result->sum)
		return false;
	sum = quantity_read(quantity, result->sum);
	if (!sum.absent || sum.apart)
		return false;
	result_note(result, "No %s: %s.", quantity_key(quantity), sum.absent);
	return true;
}

static struct grid *new_grid(struct result *result, const struct record *first)
{
	struct grid *grid = xcalloc(1, sizeof(*grid) + result->nr_quantities * sizeof(*grid->columns));
	bool live = result->flags & RESULT_LIVE || result->sum || (!first->task && !first->item);

	text_separate(result);
	grid->table = table_new(result->output);
	grid->exits = first->task && result->flags & RESULT_LIVE;
	grid->tids = first->task && (!live || (result->sum && result->threads));
	grid->samples = !live;
	if (live)
		table_live(grid->table);

	if (!first->item)
		add_column(grid, first->task ? "PID" : "TIME s", COLUMN_RIGHT | COLUMN_KEY,
			   first->task ? 7 : 11);
	if (grid->tids)
		add_column(grid, "TID", COLUMN_RIGHT | COLUMN_OPTIONAL | COLUMN_KEY, 7);
	if (grid->exits)
		add_column(grid, "EXIT", COLUMN_RIGHT, 5);
	for (unsigned int i = 0; i < result->nr_quantities; i++) {
		if (shows_quantity(result, &result->quantities[i]) && !is_void(result, &result->quantities[i]))
			add_quantity_column(result, grid, &result->quantities[i]);
	}
	if (grid->samples)
		add_column(grid, "SAMPLES", COLUMN_RIGHT | COLUMN_OPTIONAL, 0);
	add_column(grid, "COVERAGE", COLUMN_RIGHT | COLUMN_OPTIONAL, 0);
	add_column(grid, first->task ? "COMMAND" : first->item ? result->noun : "", COLUMN_KEY, 0);
	if (first->item)
		add_column(grid, "", COLUMN_OPTIONAL, 0);
	return grid;
}

static void put_identity(struct grid *grid, const struct record *record)
{
	const struct invpkg_row *task = record->task;
	char number[NUMBER_LEN];

	if (record->item)
		return;
	if (!task) {
		table_text(grid->table, text_fixed(number, (double)record->end_ns / NSEC_PER_SEC, 6));
		return;
	}
	table_text(grid->table, task->pid ? text_digits(number, task->pid) : "-");
	if (grid->tids)
		table_text(grid->table,
			   task->kind == INVPKG_ROW_THREAD ? text_digits(number, task->tid) : "");
	if (grid->exits && WIFSIGNALED(task->exit_status))
		table_printf(grid->table, "sig%d", WTERMSIG(task->exit_status));
	else if (grid->exits)
		table_text(grid->table, text_digits(number, WEXITSTATUS(task->exit_status)));
}

/* Returns whether something has a value only per core type. */
static bool put_figures(struct grid *grid, const struct counts *counts, int core)
{
	char buffer[FIGURE_LEN];
	double coverage = 1;
	bool apart = false;

	for (unsigned int i = 0; i < grid->nr_columns; i++) {
		struct grid_column *column = &grid->columns[i];
		struct figure figure;

		if (core != CORE_ALL && !quantity_is_per_core(column->quantity)) {
			table_text(grid->table, "");
			continue;
		}
		figure = quantity_read_on(column->quantity, counts, core);
		table_text(grid->table, text_figure(buffer, column->quantity, &figure));
		column->absent = column->absent ?: figure.absent;
		column->note = column->note ?: figure.note;
		column->impossible = column->impossible ?: figure.impossible;
		apart |= figure.apart;
		grid->estimates |= figure.state == FIGURE_PARTIAL;
		grid->few |= figure.few;
		if (!figure.absent && figure.coverage < coverage)
			coverage = figure.coverage;
	}

	if (grid->samples && counts->sampled)
		table_count(grid->table, count_samples(counts, core));
	else if (grid->samples)
		table_text(grid->table, "");
	if (coverage < 1)
		table_printf(grid->table, "%.1f%%", coverage_percent(coverage));
	else
		table_text(grid->table, "");
	return apart;
}

static void put_name(struct grid *grid, const struct record *record)
{
	const struct invpkg_row *task = record->task;

	if (record->item) {
		table_text(grid->table, record->item->name);
		table_text(grid->table, record->item->detail);
	} else if (task && task->kind != INVPKG_ROW_PROCESS && task->kind != INVPKG_ROW_THREAD) {
		table_printf(grid->table, "(%s)", row_name(task));
	} else {
		table_text(grid->table, task ? task->comm : "");
	}
}

static void write_record(struct result *result, const struct record *record)
{
	const struct machine *machine = &result->plan->machine;
	struct grid *grid = result->grid = result->grid ?: new_grid(result, record);
	bool apart;

	table_row(grid->table);
	put_identity(grid, record);
	apart = put_figures(grid, record->counts, CORE_ALL);
	put_name(grid, record);

	for (unsigned int core = 0; apart && core < machine->nr_core_types; core++) {
		if (!counts_ran_on(record->counts, core))
			continue;
		table_row(grid->table);
		put_identity(grid, record);
		put_figures(grid, record->counts, (int)core);
		table_printf(grid->table, "  on %s", machine->core_types[core].name);
	}
}

static const char *remark_of(const struct grid_column *column, bool absent)
{
	return (absent ? column->absent : column->note) ?: "";
}

/* One note for each reason, naming all the columns that have it. */
static void explain_columns(struct result *result, const struct grid *grid, bool absent)
{
	for (unsigned int i = 0; i < grid->nr_columns; i++) {
		const char *reason = remark_of(&grid->columns[i], absent);
		char *keys = NULL;

		for (unsigned int j = 0; *reason && j < grid->nr_columns; j++) {
			if (strcmp(reason, remark_of(&grid->columns[j], absent)) != 0)
				continue;
			if (j < i)
				break;
			append(&keys, ", ", "%s", quantity_key(grid->columns[j].quantity));
		}
		if (keys)
			result_note(result, "%s%s: %s.", absent ? "\"-\" under " : "", keys, reason);
		free(keys);
	}
}

static void end_section(struct result *result)
{
	struct grid *grid = result->grid;

	if (!grid)
		return;
	table_end(grid->table);
	explain_columns(result, grid, true);
	explain_columns(result, grid, false);
	for (unsigned int i = 0; i < grid->nr_columns; i++) {
		if (grid->columns[i].impossible)
			result_note(result, "\"!\" marks what %s.", grid->columns[i].impossible);
	}
	if (grid->estimates)
		result_note(result, "\"~\" marks a figure that rests on samples, part of the run or an assumption.");
	if (grid->few)
		result_note(result, "\"?\" marks a ratio that rests on fewer than %d samples.",
			    FEW_SAMPLES);
	free(grid);
	result->grid = NULL;
}

static void end(struct result *result)
{
	if (result->nr_notes)
		text_separate(result);
	for (unsigned int i = 0; i < result->nr_notes; i++)
		text_paragraph(result->output->file, 0, result->notes[i]);
}

const struct writer text_writer = {
	.total		= text_total,
	.record		= write_record,
	.end_section	= end_section,
	.end		= end,
};
