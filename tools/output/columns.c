// SPDX-License-Identifier: GPL-2.0
/* Chooses the columns of a table, and their widths, so that it fits a page. */
#include <sys/param.h>

#include "layout.h"

/* A column of figures is left out before a row's own name gets less room than this. */
#define NAME_ROOM	24
/* No name is cut to less than this. */
#define MIN_NAME_WIDTH	12

static bool holds_names(const struct table_column *column)
{
	return column_room(column) && !(column->flags & (COLUMN_RIGHT | COLUMN_WRAP));
}

/* The others only tell where a row is, such as a function's module. */
static bool holds_main_text(const struct table_column *column)
{
	return column->flags & (COLUMN_KEY | COLUMN_CLIP);
}

/* Main text may stay twice as wide as other names. */
static size_t excess(const struct table_column *column)
{
	if (!holds_names(column) || column->width <= MIN_NAME_WIDTH)
		return 0;
	return holds_main_text(column) ? column->width : 2 * column->width;
}

static size_t least_room(const struct table_column *column)
{
	if (holds_names(column))
		return MIN(column_room(column), (holds_main_text(column) ? NAME_ROOM : MIN_NAME_WIDTH) + COLUMN_GAP);
	if (column->flags & COLUMN_WRAP)
		return MIN(column_room(column), column->short_prose + COLUMN_GAP);
	return column_room(column);
}

unsigned int fit_columns(struct table_column *columns, unsigned int count, size_t page)
{
	unsigned int dropped = 0;
	size_t used = 0;

	for (unsigned int rank = 0; rank <= TABLE_MAX_RANK; rank++) {
		for (struct table_column *column = columns; column < columns + count; column++) {
			size_t room = column->rank == rank ? least_room(column) : 0;

			if (!rank || !room || used + room <= page + COLUMN_GAP) {
				used += room;
				continue;
			}
			column->dropped = true;
			if (column->tell_dropped)
				*column->tell_dropped = true;
			dropped++;
		}
	}
	return dropped;
}

void fit_names(struct table_column *columns, unsigned int count, size_t page)
{
	size_t used = 0;

	for (unsigned int i = 0; i < count; i++) {
		if (holds_names(&columns[i]))
			columns[i].width = MIN(columns[i].width, MAX(page, MIN_NAME_WIDTH));
		used += column_room(&columns[i]);
	}
	for (; used > page + COLUMN_GAP; used--) {
		struct table_column *widest = columns;

		for (struct table_column *column = columns; column < columns + count; column++)
			if (excess(column) > excess(widest))
				widest = column;
		if (!excess(widest))
			return;
		widest->width--;
	}
}
