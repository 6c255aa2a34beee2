/* SPDX-License-Identifier: GPL-2.0 */
/* For table.c: a table that is kept until its widths are known. */
#ifndef OUTPUT_LAYOUT_H
#define OUTPUT_LAYOUT_H

#include "table.h"

#define COLUMN_GAP	"  "

struct table_column {
	char *heading;
	unsigned int flags;
	/* Of a live table's column. A layout finds its own. */
	size_t width;
	bool used;
};

struct layout;

/* @columns must outlive it. */
struct layout *layout_new(struct table_column *columns, unsigned int nr_columns, bool headings);
void layout_row(struct layout *layout);
/* @text needs no escaping. */
void layout_cell(struct layout *layout, unsigned int column, const char *text);

/* Prints it and frees it. */
void layout_end(struct layout *layout, FILE *file);

#endif
