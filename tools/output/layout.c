// SPDX-License-Identifier: GPL-2.0
/*
 * Aligns tables with libsmartcols. The library fits a terminal by cutting cells and
 * breaking words, so that is turned off, and prose and wide tables are split here.
 */
#include <libsmartcols/libsmartcols.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#include "layout.h"
#include "util/text.h"

#define COLUMN_GAP	"  "
/* In less room than this, prose goes under the table. */
#define MIN_PROSE_WIDTH	24

struct layout {
	struct libscols_table *table;
	struct libscols_line *line;
	struct table_column *columns;
	unsigned int nr_columns;
	char **footnotes;
	unsigned int nr_footnotes;
	bool live, wraps;
};

static void check(bool done)
{
	if (!done)
		fatal("cannot lay out a table");
}

static void add_column(struct layout *layout, struct table_column *column)
{
	/* libsmartcols makes a column at least as wide as its name, even if that is not printed. */
	char *name = xasprintf("%*s", layout->live ? (int)column->width : 0, column->heading);

	check(scols_table_new_column(layout->table, name, 0,
				     column->flags & COLUMN_RIGHT ? SCOLS_FL_RIGHT : 0));
	column->width = strlen(name);
	free(name);
}

struct layout *layout_new(FILE *file, struct table_column *columns, unsigned int nr_columns,
			  bool headings, bool live)
{
	struct layout *layout = xcalloc(1, sizeof(*layout));

	*layout = (struct layout){
		.table = scols_new_table(), .columns = columns, .nr_columns = nr_columns,
		.live = live,
	};
	check(layout->table && !scols_table_set_default_symbols(layout->table));
	scols_table_set_stream(layout->table, file);
	scols_table_set_column_separator(layout->table, COLUMN_GAP);
	scols_table_enable_noencoding(layout->table, true);
	scols_table_enable_noheadings(layout->table, !headings || live);
	scols_table_enable_minout(layout->table, live);
	scols_table_set_termforce(layout->table, SCOLS_TERMFORCE_NEVER);
	for (unsigned int i = 0; i < nr_columns; i++)
		add_column(layout, &columns[i]);
	if (live && headings) {
		layout_row(layout);
		for (unsigned int i = 0; i < nr_columns; i++)
			layout_cell(layout, i, columns[i].heading);
		layout_print_row(layout);
	}
	return layout;
}

void layout_row(struct layout *layout)
{
	if (!layout->live || !layout->line)
		layout->line = scols_table_new_line(layout->table, NULL);
	check(layout->line);
}

void layout_cell(struct layout *layout, unsigned int column, const char *text)
{
	size_t length = strlen(text);

	layout->columns[column].used |= length > 0;
	if (length > layout->columns[column].width)
		layout->columns[column].width = length;
	check(!scols_line_set_data(layout->line, column, length ? text : NULL));
}

void layout_print_row(struct layout *layout)
{
	check(!scols_print_table(layout->table));
}

/* Returns the width of a column and the gap after it, or 0 if it is hidden. */
static size_t room_for(const struct table_column *column)
{
	if (column->flags & COLUMN_OPTIONAL && !column->used)
		return 0;
	return column->width + strlen(COLUMN_GAP);
}

static char *break_lines(const char *prose, size_t width)
{
	char *text = xstrdup(prose), *line = text;

	while (strlen(line) > width) {
		char *blank = memrchr(line, ' ', width + 1) ?: strchr(line, ' ');

		if (!blank)
			break;
		*blank = '\n';
		line = blank + 1;
	}
	return text;
}

/* Returns the mark, such as "[1]", that stands for @prose in the table. */
static char *add_footnote(struct layout *layout, const char *prose)
{
	unsigned int i = 0;

	while (i < layout->nr_footnotes && strcmp(layout->footnotes[i], prose) != 0)
		i++;
	if (i == layout->nr_footnotes)
		*ARRAY_APPEND(layout->footnotes, layout->nr_footnotes) = xstrdup(prose);
	return xasprintf("[%u]", i + 1);
}

/* Wraps the last column to @width, or with 0 turns all prose into footnotes. */
static void rewrite_prose(struct layout *layout, size_t width)
{
	struct libscols_iter *lines = scols_new_iter(SCOLS_ITER_FORWARD);
	struct libscols_line *line;

	check(lines);
	while (!scols_table_next_line(layout->table, lines, &line)) {
		for (unsigned int i = width ? layout->nr_columns - 1 : 0; i < layout->nr_columns; i++) {
			struct libscols_cell *cell = scols_line_get_cell(line, i);
			const char *prose = scols_cell_get_data(cell);

			if (prose && layout->columns[i].flags & COLUMN_WRAP)
				scols_cell_refer_data(cell, width ? break_lines(prose, width) :
								    add_footnote(layout, prose));
		}
	}
	scols_free_iter(lines);
}

static void fit_prose(struct layout *layout, size_t page)
{
	unsigned int last = layout->nr_columns - 1;
	size_t before = 0;

	for (unsigned int i = 0; i < last; i++)
		before += room_for(&layout->columns[i]);
	if (before + layout->columns[last].width <= page)
		return;
	if (page < before + MIN_PROSE_WIDTH) {
		rewrite_prose(layout, 0);
		return;
	}
	rewrite_prose(layout, page - before);
	scols_column_set_wrapfunc(scols_table_get_column(layout->table, last),
				  scols_wrapnl_chunksize, scols_wrapnl_nextchunk, NULL);
	layout->wraps = true;
}

static void print_footnotes(struct layout *layout, FILE *file)
{
	for (unsigned int i = 0; i < layout->nr_footnotes; i++) {
		char *text = xasprintf("[%u] %s", i + 1, layout->footnotes[i]);

		text_paragraph(file, 2, text);
		free(text);
		free(layout->footnotes[i]);
	}
	free(layout->footnotes);
}

/* Returns the end of the band that starts at column @first. It has at least one column of its own. */
static unsigned int band_end(const struct layout *layout, unsigned int first, size_t page)
{
	size_t keys = 0, used = 0;

	/* One long name should not leave every band a single column. */
	for (unsigned int i = 0; i < layout->nr_columns; i++) {
		if (layout->columns[i].flags & COLUMN_KEY)
			keys += room_for(&layout->columns[i]);
	}
	if (keys > page / 2)
		keys = page / 2;
	for (unsigned int i = first; keys && i < layout->nr_columns; i++) {
		size_t room = layout->columns[i].flags & COLUMN_KEY ? 0 : room_for(&layout->columns[i]);

		if (used && room && keys + used + room > page + strlen(COLUMN_GAP))
			return i;
		used += room;
	}
	return layout->nr_columns;
}

static void print_band(struct layout *layout, unsigned int first, unsigned int end)
{
	for (unsigned int i = 0; i < layout->nr_columns; i++) {
		const struct table_column *column = &layout->columns[i];
		bool shown = room_for(column) && (column->flags & COLUMN_KEY || (i >= first && i < end));

		scols_column_set_flags(scols_table_get_column(layout->table, i),
				       (shown ? 0 : SCOLS_FL_HIDDEN) |
				       (column->flags & COLUMN_RIGHT ? SCOLS_FL_RIGHT : 0) |
				       (layout->wraps && i == layout->nr_columns - 1 ? SCOLS_FL_WRAP : 0));
	}
	check(!scols_print_table(layout->table));
}

static void print_table(struct layout *layout)
{
	FILE *file = scols_table_get_stream(layout->table);
	struct winsize terminal = {};
	size_t page;

	ioctl(fileno(file), TIOCGWINSZ, &terminal);
	page = terminal.ws_col;
	if (page && layout->columns[layout->nr_columns - 1].flags & COLUMN_WRAP)
		fit_prose(layout, page);

	for (unsigned int first = 0, end; first < layout->nr_columns; first = end) {
		end = band_end(layout, first, page);
		if (first)
			fputc('\n', file);
		print_band(layout, first, end);
	}
	print_footnotes(layout, file);
}

void layout_end(struct layout *layout)
{
	if (!layout->live)
		print_table(layout);
	scols_unref_table(layout->table);
	free(layout);
}
