// SPDX-License-Identifier: GPL-2.0
/* Writes a section for people: a row for each task, item or interval, with its name last. */
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "source/rows.h"
#include "writer.h"

/* A live table's columns have room for a second's worth of cycles, or for a ratio. */
#define COUNT_WIDTH	14
#define SMALL_WIDTH	8
/* This holds a task's name, or "  on cortex-a510". */
#define NAME_WIDTH	16
/* A report opens with its main metrics. So many of them come before any count. */
#define MAIN_METRICS	3

struct section_column {
	const struct quantity *quantity;
	/* The first such remark among the column's cells becomes a note under the table. */
	const char *absent, *note, *impossible;
	/* The terminal had no room for it. */
	bool dropped;
};

struct section {
	struct table *table;
	/* These say whether the table has the columns TID, ENDED, EXIT and SAMPLES. */
	bool tids, ages, exits, samples;
	/* Command lines follow the names. */
	bool commands;
	bool estimates, few;
	unsigned int nr_columns, nr_asked_metrics;
	struct section_column columns[];
};

static bool shows_event(const struct result *result, const struct event *event)
{
	const struct plan *plan = result->plan;

	/* A plan of samples lists events that were only counted. */
	if (event_is(event, "duration_time") || (event->slot < 0 && !event->absent))
		return false;
	if (result->flags & RESULT_ALL_EVENTS || event_is(event, "task-clock"))
		return true;
	return event->asked || (event->fixed && plan->nr_reports <= 1);
}

/* Where an amount has a share beside it, the share says more in less room. */
static bool shows_quantity(const struct result *result, const struct quantity *quantity)
{
	if (!text_shows(result, quantity))
		return false;
	if (quantity->event)
		return shows_event(result, quantity->event);
	return quantity + 1 == result->quantities + result->nr_quantities ||
	       quantity->metric->kind != METRIC_AMOUNT || !quantity[1].metric->beside;
}

static void add_column(struct section *section, const char *heading, unsigned int flags,
		       unsigned int width)
{
	table_column(section->table, heading, flags);
	table_width(section->table, width);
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

/* Some software events have a shorter heading than their key. free() the result. */
static char *heading_of(const struct quantity *quantity)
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
			return xstrdup(headings[i][1]);
	return xasprintf("%s%s", quantity_key(quantity),
			 quantity->metric && quantity->metric->kind == METRIC_PERCENT ? " %" : "");
}

bool result_find_column(const struct plan *plan, const char *heading, struct quantity *quantity)
{
	struct quantity_walk walk = { .plan = plan };
	bool found = false;

	*quantity = quantity_of_event(plan_find_event(plan, heading));
	if (quantity->event)
		return true;
	while (!found && (next_event(&walk, quantity) || next_metric(&walk, quantity))) {
		char *own = heading_of(quantity);

		found = !strcasecmp(heading, own) || !strcasecmp(heading, quantity_key(quantity));
		free(own);
	}
	return found;
}

void result_keep_column(struct result *result, const char *heading)
{
	if (!heading || !result_find_column(result->plan, heading, &result->kept))
		result->kept = (struct quantity){};
}

/* In a narrow terminal, what the user asked for stays longest. */
static unsigned int rank_of(const struct result *result, struct section *section,
			    const struct quantity *quantity)
{
	const struct event *event = quantity->event;

	if (event == result->kept.event && quantity->metric == result->kept.metric)
		return 0;
	if (!event && is_default_metric(result->plan, quantity->metric))
		return 3;
	if (!event)
		return section->nr_asked_metrics++ < MAIN_METRICS ? 1 : 3;
	if (event_is(event, "task-clock"))
		return 0;
	return !event->absent && (event->fixed || (event->asked && event->hardware)) ? 2 : 4;
}

static void add_quantity_column(struct result *result, struct section *section, const struct quantity *quantity)
{
	struct section_column *column = &section->columns[section->nr_columns++];
	char *heading = heading_of(quantity);

	column->quantity = quantity;
	add_column(section, heading, COLUMN_RIGHT, width_of(result, quantity));
	table_rank(section->table, rank_of(result, section, quantity), &column->dropped);
	free(heading);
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

static struct section *new_section(struct result *result, const struct entry *first)
{
	struct section *section = xcalloc(1, sizeof(*section) + result->nr_quantities * sizeof(*section->columns));
	bool timed = first->end_ns || (!first->task && !first->item);
	bool live = result->flags & RESULT_LIVE || result->sum || timed;

	text_separate(result);
	section->table = table_new(result->output);
	section->exits = first->task && result->flags & RESULT_LIVE;
	section->tids = first->task && (!live || (result->sum && result->threads));
	section->ages = result->flags & RESULT_AGES;
	section->samples = !live;
	if (live)
		table_live(section->table);

	if (first->task || timed)
		add_column(section, first->task ? "PID" : "TIME s", COLUMN_RIGHT | COLUMN_KEY,
			   first->task ? 7 : 11);
	if (section->tids)
		add_column(section, "TID", COLUMN_RIGHT | COLUMN_OPTIONAL | COLUMN_KEY, 7);
	if (result->flags & RESULT_AGES)
		add_column(section, "ENDED", COLUMN_RIGHT | COLUMN_KEY, 11);
	if (section->exits)
		add_column(section, "EXIT", COLUMN_RIGHT, 5);
	for (unsigned int i = 0; i < result->nr_quantities; i++) {
		if (shows_quantity(result, &result->quantities[i]) && !is_void(result, &result->quantities[i]))
			add_quantity_column(result, section, &result->quantities[i]);
	}
	if (section->samples) {
		add_column(section, "SAMPLES", COLUMN_RIGHT | COLUMN_OPTIONAL, 0);
		table_rank(section->table, TABLE_MAX_RANK, NULL);
	}
	add_column(section, "COVERAGE", COLUMN_RIGHT | COLUMN_OPTIONAL, 0);
	table_rank(section->table, TABLE_MAX_RANK, NULL);
	add_column(section, first->task ? "COMMAND" : timed ? "" : result->noun, COLUMN_KEY,
		   first->task || result->plan->machine.nr_core_types > 1 ? NAME_WIDTH : 0);
	section->commands = first->task && !live;
	if (section->commands)
		add_column(section, "", COLUMN_OPTIONAL | COLUMN_CLIP, 0);
	if (first->item) {
		add_column(section, "", COLUMN_OPTIONAL | (first->counts->sampled ? 0 : COLUMN_CLIP), 0);
		/* A function's module is in the table of shares too. */
		table_rank(section->table, first->counts->sampled ? TABLE_MAX_RANK : 0, NULL);
	}
	return section;
}

static void put_identity(struct section *section, const struct entry *entry)
{
	const struct invpkg_row *task = entry->task;
	char number[NUMBER_LEN];

	if (entry->item && !entry->end_ns)
		return;
	if (!task) {
		table_text(section->table, text_fixed(number, (double)entry->end_ns / NSEC_PER_SEC, 6));
		return;
	}
	table_text(section->table, task->pid ? text_digits(number, task->pid) : "-");
	if (section->tids)
		table_text(section->table,
			   task->kind == INVPKG_ROW_THREAD ? text_digits(number, task->tid) : "");
	if (section->ages && task->end_ns)
		table_printf(section->table, "%s ago", text_duration(number, now_ns() - task->end_ns));
	else if (section->ages)
		table_text(section->table, "");
	if (section->exits && WIFSIGNALED(task->exit_status))
		table_printf(section->table, "sig%d", WTERMSIG(task->exit_status));
	else if (section->exits)
		table_text(section->table, text_digits(number, WEXITSTATUS(task->exit_status)));
}

/* Returns true if some figure has no total, so that each core type needs a row. */
static bool put_figures(struct section *section, const struct counts *counts, int core)
{
	char buffer[FIGURE_LEN];
	double coverage = 1;
	bool apart = false;

	for (unsigned int i = 0; i < section->nr_columns; i++) {
		struct section_column *column = &section->columns[i];
		struct figure figure;

		if (core != CORE_ALL && !quantity_is_per_core(column->quantity)) {
			table_text(section->table, "");
			continue;
		}
		figure = quantity_read_on(column->quantity, counts, core);
		table_text(section->table, text_figure(buffer, column->quantity, &figure));
		column->absent = column->absent ?: figure.absent;
		column->note = column->note ?: figure.note;
		column->impossible = column->impossible ?: figure.impossible;
		apart |= figure.apart;
		section->estimates |= figure.state == FIGURE_PARTIAL;
		section->few |= figure.few;
		if (!figure.absent && figure.coverage < coverage)
			coverage = figure.coverage;
	}

	if (section->samples && counts->sampled)
		table_count(section->table, count_samples(counts, core));
	else if (section->samples)
		table_text(section->table, "");
	if (coverage < 1)
		table_printf(section->table, "%.1f%%", coverage_percent(coverage));
	else
		table_text(section->table, "");
	return apart;
}

static void put_name(struct section *section, const struct entry *entry)
{
	const struct invpkg_row *task = entry->task;

	if (entry->item) {
		table_text(section->table, entry->item->name);
		table_text(section->table, entry->item->detail);
	} else if (task && task->kind != INVPKG_ROW_PROCESS && task->kind != INVPKG_ROW_THREAD) {
		table_printf(section->table, "(%s)", row_name(task));
	} else {
		table_text(section->table, task ? task->comm : "");
	}
	if (task && section->commands)
		table_text(section->table, invpkg_row_command(task));
}

static void write_entry(struct result *result, const struct entry *entry)
{
	const struct machine *machine = &result->plan->machine;
	struct section *section = result->section = result->section ?: new_section(result, entry);
	bool apart;

	table_row(section->table);
	put_identity(section, entry);
	apart = put_figures(section, entry->counts, CORE_ALL);
	put_name(section, entry);

	for (unsigned int core = 0; apart && core < machine->nr_core_types; core++) {
		if (!counts_ran_on(entry->counts, core))
			continue;
		table_row(section->table);
		put_identity(section, entry);
		put_figures(section, entry->counts, (int)core);
		table_printf(section->table, "  on %s", machine->core_types[core].name);
	}
}

static const char *remark_of(const struct section_column *column, bool absent)
{
	return column->dropped ? "" : (absent ? column->absent : column->note) ?: "";
}

/* Adds one note for each reason, which names all the columns that have that reason. */
static void explain_columns(struct result *result, const struct section *section, bool absent)
{
	for (unsigned int i = 0; i < section->nr_columns; i++) {
		const char *reason = remark_of(&section->columns[i], absent);
		char *keys = NULL;

		for (unsigned int j = 0; *reason && j < section->nr_columns; j++) {
			if (strcmp(reason, remark_of(&section->columns[j], absent)) != 0)
				continue;
			if (j < i)
				break;
			append(&keys, ", ", "%s", quantity_key(section->columns[j].quantity));
		}
		if (keys)
			result_note(result, "%s%s: %s.", absent ? "\"-\" under " : "", keys, reason);
		free(keys);
	}
}

static void end_section(struct result *result)
{
	struct section *section = result->section;

	if (!section)
		return;
	table_end(section->table);
	explain_columns(result, section, true);
	explain_columns(result, section, false);
	for (unsigned int i = 0; i < section->nr_columns; i++) {
		if (section->columns[i].impossible)
			result_note(result, "\"!\" marks what %s.", section->columns[i].impossible);
	}
	if (section->estimates)
		result_note(result, "\"~\" marks a figure that rests on samples, part of the run or an assumption.");
	if (section->few)
		result_note(result, "\"?\" marks a ratio that rests on fewer than %d samples.",
			    FEW_SAMPLES);
	free(section);
	result->section = NULL;
}

static void end(struct result *result)
{
	if (result->nr_notes)
		text_separate(result);
	for (unsigned int i = 0; i < result->nr_notes; i++)
		text_paragraph(result->output->file, 0, result->notes[i]);
}

const struct result_writer text_writer = {
	.total		= text_total,
	.entry		= write_entry,
	.end_section	= end_section,
	.end		= end,
};
