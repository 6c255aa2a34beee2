/* SPDX-License-Identifier: GPL-2.0 */
/* Aligns the cells of a table for people. Only table.c uses this. */
#ifndef OUTPUT_LAYOUT_H
#define OUTPUT_LAYOUT_H

#include "table.h"

struct table_column {
	char *heading;
	unsigned int flags;
	/* In a live table this is the least width. In others the layout measures it. */
	size_t width;
	bool used;
};

struct layout;

/* @columns must outlive the layout. A @live one holds only the latest row. */
struct layout *layout_new(FILE *file, struct table_column *columns, unsigned int nr_columns,
			  bool headings, bool live);
/* Adds the next cell, whose @text needs no escaping. A live row is printed with its last cell. */
void layout_cell(struct layout *layout, const char *text);

/* Prints whatever has not been printed, and frees the layout. */
void layout_end(struct layout *layout);

#endif
