// SPDX-License-Identifier: GPL-2.0
#include <langinfo.h>
#include <stdlib.h>
#include <string.h>

#include "csv.h"
#include "layout.h"
#include "util/number.h"
#include "util/text.h"

struct table {
	struct output *output;
	struct table_column *columns;
	unsigned int nr_columns;
	/* The next cell of the current row. */
	unsigned int cell;
	bool live, headless, started;

	struct csv csv;
	struct layout *layout;
	/* Live: the line so far, all blank past @length, and where the next cell starts. */
	char *text;
	size_t room, length, start;
};

/* libsmartcols loops for ever on bytes that the locale cannot decode. */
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
		.heading = escape_for_locale(heading), .flags = flags, .width = strlen(heading),
	};
}

void table_width(struct table *table, unsigned int width)
{
	struct table_column *column = &table->columns[table->nr_columns - 1];

	if (width > column->width)
		column->width = width;
}

void table_hide_headings(struct table *table)
{
	table->headless = true;
}

void table_live(struct table *table)
{
	table->live = true;
}

static void put_live(struct table *table, const struct table_column *column, const char *text)
{
	size_t length = strlen(text), width = length > column->width ? length : column->width;
	size_t at = table->start + (column->flags & COLUMN_RIGHT ? width - length : 0);

	table->start += width + strlen(COLUMN_GAP);
	if (table->start > table->room) {
		table->text = xreallocarray(table->text, 2, table->start);
		memset(table->text + table->room, ' ', 2 * table->start - table->room);
		table->room = 2 * table->start;
	}
	if (length) {
		memcpy(table->text + at, text, length);
		table->length = at + length;
	}
	if (table->cell < table->nr_columns)
		return;
	table->text[table->length++] = '\n';
	fwrite(table->text, 1, table->length, table->output->file);
	memset(table->text, ' ', table->length);
	table->length = 0;
	table->start = 0;
}

/* @text needs no escaping. */
static void put(struct table *table, const char *text)
{
	struct table_column *column = &table->columns[table->cell++];

	if (table->live)
		put_live(table, column, text);
	else
		layout_cell(table->layout, table->cell - 1, text);
}

/* Returns the writer for the next cell, or NULL if this is no CSV. */
static struct csv *next_csv_cell(struct table *table)
{
	if (!table->csv.file)
		return NULL;
	table->cell++;
	return &table->csv;
}

static void finish_row(struct table *table)
{
	while (table->cell < table->nr_columns)
		table_text(table, "");
	if (table->csv.file)
		csv_end_row(&table->csv);
}

static void start(struct table *table)
{
	table->started = true;
	if (!table->csv.file && !table->live) {
		table->layout = layout_new(table->columns, table->nr_columns, !table->headless);
		return;
	}
	for (unsigned int i = 0; (table->csv.file || !table->headless) && i < table->nr_columns; i++)
		table_text(table, table->columns[i].heading);
	table->cell = table->nr_columns;
}

void table_row(struct table *table)
{
	if (!table->started)
		start(table);
	if (table->layout)
		layout_row(table->layout);
	else
		finish_row(table);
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

void table_plain(struct table *table, const char *text)
{
	if (table->csv.file)
		table_text(table, text);
	else
		put(table, text);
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
	if (!table->started)
		start(table);
	if (table->layout)
		layout_end(table->layout, table->output->file);
	else
		finish_row(table);
	for (unsigned int i = 0; i < table->nr_columns; i++)
		free(table->columns[i].heading);
	free(table->columns);
	free(table->text);
	free(table);
}
