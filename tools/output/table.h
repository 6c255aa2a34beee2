/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Rows and columns, aligned for people or as CSV. Cells are given left to
 * right and may be untrusted.
 */
#ifndef OUTPUT_TABLE_H
#define OUTPUT_TABLE_H

#include "output.h"

#define COLUMN_RIGHT	(1 << 0)
#define COLUMN_WRAP	(1 << 1)	/* Prose, which is wrapped or made footnotes to fit a terminal. */
#define COLUMN_OPTIONAL	(1 << 2)	/* For people, it is hidden if every cell is empty. */
/* A table that is still too wide, as with -v, is printed in bands, which repeat these columns. */
#define COLUMN_KEY	(1 << 3)
#define COLUMN_CLIP	(1 << 4)	/* It holds no names, so it is shortened at its end. */

#define TABLE_MAX_RANK	4

struct table;

/* The table is CSV if @output says so, and aligned text if not. */
struct table *table_new(struct output *output);
void table_column(struct table *table, const char *heading, unsigned int flags);
/*
 * Lets a terminal that is too narrow leave out the column that was just added. Those of
 * a low @rank stay longest, and 0 always stays. *@dropped, if given, is then set.
 */
void table_rank(struct table *table, unsigned int rank, bool *dropped);
/* In the column that was just added, prose up to @width stays in its row, not only one word. */
void table_short_prose(struct table *table, unsigned int width);
/* For people, leave out the headings. */
void table_hide_headings(struct table *table);

/*
 * Prints each row as soon as it is complete, and keeps none. A column is then as
 * wide as its heading, or as table_width() said after it was added, even if it is empty.
 */
void table_live(struct table *table);
void table_width(struct table *table, unsigned int width);

void table_row(struct table *table);
void table_text(struct table *table, const char *text);
__printf(2, 3) void table_printf(struct table *table, const char *format, ...);
/* Grouped and rounded for people, plain in CSV. */
void table_count(struct table *table, uint64_t value);
void table_real(struct table *table, double value);

/* Prints the table and frees it. */
void table_end(struct table *table);

#endif
