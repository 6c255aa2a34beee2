// SPDX-License-Identifier: GPL-2.0
/* Takes the cells of a table, and hands them to the CSV writer or to a layout. */
#include <langinfo.h>
#include <stdlib.h>
#include <string.h>

#include "csv.h"
#include "layout.h"
#include "util/number.h"
#include "util/text.h"

#define ONE_WORD	8

struct table {
	struct output *output;
	struct table_column *columns;
	unsigned int nr_columns;
	/* This is the column of the next cell in the current row. */
	unsigned int cell;
	bool live, headless, started;

	struct csv csv;
	struct layout *layout;
};

/* Text that the locale cannot decode has no known width. */
static char *escape_for_locale(const char *text)
{
	return strcmp(nl_langinfo(CODESET), "UTF-8") != 0 ? text_escape_ascii(text) :
							    text_escape(text);
}

struct table *table_new(struct output *output)
{
	struct table *table = xcalloc(1, sizeof(*table));

	table->output = output;
	table->csv.file = output->format == OUTPUT_CSV ? output->file : NULL;
	return table;
}

void table_column(struct table *table, const char *heading, unsigned int flags)
{
	*ARRAY_APPEND(table->columns, table->nr_columns) = (struct table_column){
		.heading = escape_for_locale(heading), .flags = flags, .short_prose = ONE_WORD,
	};
}

void table_width(struct table *table, unsigned int width)
{
	struct table_column *column = &table->columns[table->nr_columns - 1];

	if (width > column->width)
		column->width = width;
}

void table_short_prose(struct table *table, unsigned int width)
{
	table->columns[table->nr_columns - 1].short_prose = width;
}

void table_rank(struct table *table, unsigned int rank, bool *dropped)
{
	table->columns[table->nr_columns - 1].rank = rank;
	table->columns[table->nr_columns - 1].tell_dropped = dropped;
}

void table_hide_headings(struct table *table)
{
	table->headless = true;
}

void table_live(struct table *table)
{
	table->live = true;
}

/* @text needs no escaping. */
static void put(struct table *table, const char *text)
{
	layout_cell(table->layout, text);
	table->cell++;
}

/* Returns the writer for the next cell, or NULL if this is no CSV. */
static struct csv *next_csv_cell(struct table *table)
{
	if (!table->csv.file)
		return NULL;
	table->cell++;
	return &table->csv;
}

static void start(struct table *table)
{
	table->started = true;
	if (!table->csv.file)
		table->layout = layout_new(table->output, table->columns, table->nr_columns,
					   !table->headless, table->live);
	for (unsigned int i = 0; table->csv.file && i < table->nr_columns; i++)
		table_text(table, table->columns[i].heading);
	table->cell = table->nr_columns;
}

static void end_row(struct table *table)
{
	if (!table->started)
		start(table);
	while (table->cell < table->nr_columns)
		table_text(table, "");
	if (table->csv.file)
		csv_end_row(&table->csv);
}

void table_row(struct table *table)
{
	end_row(table);
	table->cell = 0;
}

void table_text(struct table *table, const char *text)
{
	struct csv *csv = next_csv_cell(table);
	char *safe;

	if (csv) {
		csv_text(csv, text);
	} else if (!text || text_is_plain(text)) {
		put(table, text ?: "");
	} else {
		safe = escape_for_locale(text);
		put(table, safe);
		free(safe);
	}
}

void table_printf(struct table *table, const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = xvasprintf(format, args);
	va_end(args);
	table_text(table, text);
	free(text);
}

void table_count(struct table *table, uint64_t value)
{
	struct csv *csv = next_csv_cell(table);
	char number[NUMBER_LEN];

	if (csv)
		csv_u64(csv, value);
	else
		put(table, text_count(number, value));
}

void table_real(struct table *table, double value)
{
	struct csv *csv = next_csv_cell(table);
	char number[NUMBER_LEN];

	if (csv)
		csv_real(csv, value);
	else
		put(table, text_real(number, value));
}

void table_end(struct table *table)
{
	end_row(table);
	if (table->layout)
		layout_end(table->layout);
	for (unsigned int i = 0; i < table->nr_columns; i++)
		free(table->columns[i].heading);
	free(table->columns);
	free(table);
}
