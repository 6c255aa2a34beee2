// SPDX-License-Identifier: LGPL-2.1-or-later
/* Prints the regions' totals as a table. */
#include <inttypes.h>
#include <string.h>

#include "region.h"

#define MIN_NAME_WIDTH	16
#define MIN_COUNT_WIDTH	14

static int larger(int a, int b)
{
	return a > b ? a : b;
}

/* Keeps C0 and C1 controls from a terminal. Returns the characters printed. */
static int print_name(FILE *file, const char *name)
{
	int width = 0;

	for (const unsigned char *c = (const unsigned char *)name; *c; c++) {
		bool c1_control = c[0] == 0xc2 && c[1] >= 0x80 && c[1] < 0xa0;

		c += c1_control;
		if (c1_control || *c < ' ' || *c == 0x7f) {
			width += fprintf(file, "\\x%02x", *c);
		} else {
			fputc(*c, file);
			width += (*c & 0xc0) != 0x80;
		}
	}
	return width;
}

static int indent(const struct region *region)
{
	return 2 + 2 * (int)region->depth;
}

static int column_width(unsigned int column)
{
	return larger(MIN_COUNT_WIDTH, (int)strlen(invpkg_region_column_name(column)));
}

struct layout {
	int name_width;
	unsigned int columns;	/* a bit for each column that has any value */
};

static struct layout layout_of(const struct region_table *merged)
{
	struct layout layout = { .name_width = MIN_NAME_WIDTH };

	for (const struct region *region = merged->first; region; region = region->next) {
		layout.name_width = larger(layout.name_width,
					   indent(region) + (int)strlen(region->name));
		layout.columns |= region->counted;
	}
	return layout;
}

static void print_count(FILE *file, const struct region *region, unsigned int column)
{
	char text[32] = "-";

	if (region->counted & 1U << column)
		snprintf(text, sizeof(text), "%s%" PRIu64,
			 region->partial & 1U << column ? ">" : "", region->value[column]);
	fprintf(file, " %*s", column_width(column), text);
}

static void print_region(FILE *file, const struct region *region, struct layout layout)
{
	int width = fprintf(file, "%*s", indent(region), "");

	width += print_name(file, region->name);
	fprintf(file, "%*s %10" PRIu64 " %6" PRIu64 ".%06" PRIu64,
		larger(0, layout.name_width - width), "", region->calls,
		region->ns / 1000000000, region->ns / 1000 % 1000000);
	for (unsigned int i = 0; i < invpkg_region_nr_columns(); i++)
		if (layout.columns & 1U << i)
			print_count(file, region, i);
	fputc('\n', file);
}

void invpkg_region_print_table(FILE *file, const char *title, const struct region_table *table,
			       const struct region_table *merged)
{
	struct layout layout = layout_of(merged);

	fprintf(file, "%-*s %10s %13s", layout.name_width, title, "calls", "seconds");
	for (unsigned int i = 0; i < invpkg_region_nr_columns(); i++)
		if (layout.columns & 1U << i)
			fprintf(file, " %*s", column_width(i), invpkg_region_column_name(i));
	fputc('\n', file);

	for (const struct region *region = table->first; region; region = region->next)
		if (region->calls)
			print_region(file, region, layout);
}

void invpkg_region_print_notes(FILE *file, const struct region_table *merged)
{
	bool partial = false;

	for (const struct region *region = merged->first; region; region = region->next) {
		partial |= region->partial & region->counted;
		if (region->open) {
			fputs("note: left out what has not ended of ", file);
			print_name(file, region->name);
			fputc('\n', file);
		}
	}
	if (partial)
		fputs("note: > marks an event that was not counted all the time\n", file);
}
