// SPDX-License-Identifier: GPL-2.0
/*
 * Aligns tables. To fit a terminal, minor columns are left out, prose is wrapped or becomes
 * footnotes, and names are shortened. With -v nothing is lost. A table that is still too wide
 * is printed in bands of columns.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "layout.h"
#include "util/arena.h"
#include "util/shorten.h"
#include "util/text.h"

/* In less room than this, prose goes under the table. */
#define MIN_PROSE_WIDTH	24

struct layout {
	FILE *file;
	struct table_column *columns;
	unsigned int nr_columns;
	/* These are the cells, row after row, with any headings first. A live table keeps none. */
	const char **cells;
	size_t nr_cells, first_of_body;
	struct arena *texts;
	char **footnotes;
	unsigned int nr_footnotes, nr_dropped;
	/* This is the terminal's width, or 0 if there is no limit. */
	size_t page;
	/* In the line that is being printed: where the next cell starts, and the blanks before it. */
	size_t cell_start, blanks_owed;
	bool live, shortens;
};

static void put_blanks(FILE *file, size_t count)
{
	while (count--)
		putc_unlocked(' ', file);
}

/* A wrapped cell goes on under its own start, which is @indent columns from the left. */
static void put_text(FILE *file, const char *text, size_t indent)
{
	for (; *text; text++) {
		putc_unlocked(*text, file);
		if (*text == '\n')
			put_blanks(file, indent);
	}
}

/* Blanks wait until text follows them, so that no line ends in blanks. */
static void print_cell(struct layout *layout, const struct table_column *column, const char *text)
{
	size_t width = text_width(text), room = column_room(column);
	size_t padding = column->width > width ? column->width - width : 0;
	size_t before = column->flags & COLUMN_RIGHT ? padding : 0;

	if (!room)
		return;
	layout->blanks_owed += before;
	if (*text) {
		put_blanks(layout->file, layout->blanks_owed);
		put_text(layout->file, text, layout->cell_start);
		layout->blanks_owed = 0;
	}
	layout->blanks_owed += padding - before + COLUMN_GAP;
	layout->cell_start += room;
}

static void end_line(struct layout *layout)
{
	putc_unlocked('\n', layout->file);
	layout->cell_start = 0;
	layout->blanks_owed = 0;
}

/* Prints the key columns and those from @first up to @end. */
static void print_row(struct layout *layout, const char *const *cells, unsigned int first,
		      unsigned int end)
{
	for (unsigned int i = 0; i < layout->nr_columns; i++) {
		if (layout->columns[i].flags & COLUMN_KEY || (i >= first && i < end))
			print_cell(layout, &layout->columns[i], cells[i]);
	}
	end_line(layout);
}

static char *break_lines(struct layout *layout, const char *prose, size_t width)
{
	return text_wrap(arena_strdup(&layout->texts, prose), width);
}

/* Returns the width that the page leaves for the last column. */
static size_t room_for_last(const struct layout *layout)
{
	unsigned int last = layout->nr_columns - 1;
	size_t before = 0;

	for (unsigned int i = 0; i < last; i++)
		before += column_room(&layout->columns[i]);
	return layout->page > before ? layout->page - before : 0;
}

static void print_live_cell(struct layout *layout, const struct table_column *column,
			    const char *text)
{
	if (++layout->nr_cells % layout->nr_columns) {
		print_cell(layout, column, text);
		return;
	}
	if (column->flags & COLUMN_WRAP && room_for_last(layout) >= MIN_PROSE_WIDTH)
		text = break_lines(layout, text, room_for_last(layout));
	print_cell(layout, column, text);
	end_line(layout);
	arena_free(&layout->texts);
}

void layout_cell(struct layout *layout, const char *text)
{
	struct table_column *column = &layout->columns[layout->nr_cells % layout->nr_columns];

	if (layout->live) {
		print_live_cell(layout, column, text);
		return;
	}
	*ARRAY_APPEND(layout->cells, layout->nr_cells) = arena_strdup(&layout->texts, text);
	column->used |= *text && layout->nr_cells > layout->first_of_body;
	column->width = MAX(column->width, text_width(text));
}

struct layout *layout_new(const struct output *output, struct table_column *columns,
			  unsigned int nr_columns, bool headings, bool live)
{
	struct layout *layout = xcalloc(1, sizeof(*layout));

	*layout = (struct layout){
		.file = output->file, .columns = columns, .nr_columns = nr_columns, .live = live,
		.first_of_body = headings ? nr_columns : 0,
		.page = output_width(output),
	};
	layout->shortens = layout->page && !output->verbose;
	for (unsigned int i = 0; i < nr_columns; i++) {
		/* A live table cannot wait to see which columns stay empty. */
		columns[i].used = live;
		columns[i].width = MAX(live ? columns[i].width : 0, text_width(columns[i].heading));
	}
	if (live && layout->shortens)
		layout->nr_dropped = fit_columns(columns, nr_columns, layout->page);
	for (unsigned int i = 0; headings && i < nr_columns; i++)
		layout_cell(layout, columns[i].heading);
	return layout;
}

/* Returns the mark, such as "[1]", that stands for @prose in the table. */
static char *add_footnote(struct layout *layout, const char *prose)
{
	unsigned int i = 0;

	while (i < layout->nr_footnotes && strcmp(layout->footnotes[i], prose) != 0)
		i++;
	if (i == layout->nr_footnotes)
		*ARRAY_APPEND(layout->footnotes, layout->nr_footnotes) = xstrdup(prose);
	return arena_printf(&layout->texts, "[%u]", i + 1);
}

static void wrap_last_column(struct layout *layout, size_t width)
{
	unsigned int last = layout->nr_columns - 1;

	layout->columns[last].width = width;
	for (size_t i = layout->first_of_body + last; i < layout->nr_cells; i += layout->nr_columns)
		layout->cells[i] = break_lines(layout, layout->cells[i], width);
}

static void make_footnotes(struct layout *layout)
{
	for (unsigned int i = 0; i < layout->nr_columns; i++) {
		if (layout->columns[i].flags & COLUMN_WRAP)
			layout->columns[i].width = text_width(layout->columns[i].heading);
	}
	for (size_t i = layout->first_of_body; i < layout->nr_cells; i++) {
		struct table_column *column = &layout->columns[i % layout->nr_columns];

		if (!(column->flags & COLUMN_WRAP) || !*layout->cells[i])
			continue;
		if (text_width(layout->cells[i]) > column->short_prose)
			layout->cells[i] = add_footnote(layout, layout->cells[i]);
		column->width = MAX(column->width, strlen(layout->cells[i]));
	}
}

static void fit_prose(struct layout *layout)
{
	size_t room = room_for_last(layout);

	if (layout->columns[layout->nr_columns - 1].width <= room)
		return;
	if (room < MIN_PROSE_WIDTH)
		make_footnotes(layout);
	else
		wrap_last_column(layout, room);
}

static void print_footnotes(struct layout *layout)
{
	for (unsigned int i = 0; i < layout->nr_footnotes; i++) {
		char *text = xasprintf("[%u] %s", i + 1, layout->footnotes[i]);

		text_paragraph(layout->file, 2, text);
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
			keys += column_room(&layout->columns[i]);
	}
	if (keys > page / 2)
		keys = page / 2;
	for (unsigned int i = first; keys && i < layout->nr_columns; i++) {
		size_t room = layout->columns[i].flags & COLUMN_KEY ? 0 : column_room(&layout->columns[i]);

		if (used && room && keys + used + room > page + COLUMN_GAP)
			return i;
		used += room;
	}
	return layout->nr_columns;
}

static void shorten_names(struct layout *layout)
{
	fit_names(layout->columns, layout->nr_columns, layout->page);
	for (size_t i = 0; i < layout->nr_cells; i++) {
		const struct table_column *column = &layout->columns[i % layout->nr_columns];
		const char *cell = layout->cells[i];
		char *shorter;

		if (column->flags & COLUMN_WRAP || text_width(cell) <= column->width)
			continue;
		shorter = column->flags & COLUMN_CLIP ? shorten_text(cell, column->width) :
							shorten_name(cell, column->width);
		layout->cells[i] = arena_strdup(&layout->texts, shorter);
		free(shorter);
	}
}

static void print_table(struct layout *layout)
{
	size_t page = layout->page;

	if (layout->shortens)
		layout->nr_dropped = fit_columns(layout->columns, layout->nr_columns, page);
	if (page && layout->columns[layout->nr_columns - 1].flags & COLUMN_WRAP)
		fit_prose(layout);
	if (layout->shortens)
		shorten_names(layout);

	for (unsigned int first = 0, end; first < layout->nr_columns; first = end) {
		end = band_end(layout, first, page);
		if (first)
			fputc('\n', layout->file);
		for (size_t i = 0; i < layout->nr_cells; i += layout->nr_columns)
			print_row(layout, layout->cells + i, first, end);
	}
	print_footnotes(layout);
}

void layout_end(struct layout *layout)
{
	/* Headings over no rows would say nothing. */
	if (!layout->live && layout->nr_cells > layout->first_of_body)
		print_table(layout);
	if (layout->nr_dropped)
		fprintf(layout->file, "(-v shows %u more column%s)\n", layout->nr_dropped,
			text_plural(layout->nr_dropped));
	arena_free(&layout->texts);
	free(layout->cells);
	free(layout);
}
