/* SPDX-License-Identifier: GPL-2.0 */
/* Aligns the cells of a table for people. Only table.c uses this. */
#ifndef OUTPUT_LAYOUT_H
#define OUTPUT_LAYOUT_H

#include "table.h"

#define COLUMN_GAP	2

struct table_column {
	char *heading;
	unsigned int flags;
	/* In a live table this is the least width. In others the layout measures it. */
	size_t width;
	/* Prose up to this width never becomes a footnote. */
	size_t short_prose;
	unsigned int rank;
	bool used, dropped, *tell_dropped;
};

/* Returns the width of a column and the gap after it, or 0 if it is hidden. */
static inline size_t column_room(const struct table_column *column)
{
	if (column->dropped || (column->flags & COLUMN_OPTIONAL && !column->used))
		return 0;
	return column->width + COLUMN_GAP;
}

/* Drops the columns that do not fit beside those of a lower rank, and returns their number. */
unsigned int fit_columns(struct table_column *columns, unsigned int count, size_t page);
/* Narrows the widest columns of names, until the table fits or they would say too little. */
void fit_names(struct table_column *columns, unsigned int count, size_t page);

struct layout;

/* @columns must outlive the layout. A @live one holds only the latest row. */
struct layout *layout_new(const struct output *output, struct table_column *columns,
			  unsigned int nr_columns, bool headings, bool live);
/* Adds the next cell, whose @text needs no escaping. A live row is printed with its last cell. */
void layout_cell(struct layout *layout, const char *text);

/* Prints whatever has not been printed, and frees the layout. */
void layout_end(struct layout *layout);

#endif
