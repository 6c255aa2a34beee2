/* SPDX-License-Identifier: GPL-2.0 */
/* The pieces of a page. Any text may be untrusted, but for tags and classes. */
#ifndef OUTPUT_HTML_PAGE_H
#define OUTPUT_HTML_PAGE_H

#include <stdio.h>

#include "analysis/comparison.h"

/* Safe between tags, and in an attribute between double quotes. */
void page_text(FILE *file, const char *text);

void page_begin(FILE *file, const char *title);
void page_end(FILE *file);

/* @class may be "". */
__printf(4, 5) void page_element(FILE *file, const char *tag, const char *class,
				 const char *format, ...);
__printf(3, 4) void page_fact(FILE *file, const char *name, const char *format, ...);
void page_machine(FILE *file, const struct machine *machine);

/* A label, then one bar, or one for before and one for after. @percent may be NAN. */
void page_bar_begin(FILE *file, const struct metric *metric);
void page_bar(FILE *file, bool before, double percent, const char *text);
void page_bar_end(FILE *file);

/* begin, columns, body, then each row and its cells, end. */
void page_table_begin(FILE *file);
void page_column(FILE *file, const char *heading, bool numeric);
void page_table_body(FILE *file);
void page_row(FILE *file);
void page_cell(FILE *file, const char *text);
/* It sorts by @value, or last if that is NAN. @remark shows on hover, or is NULL. */
void page_number(FILE *file, double value, const char *text, const char *remark);
void page_table_end(FILE *file);

struct page_source {
	struct capture *capture;
	/* Both times are set. */
	struct capture_window window;
	const struct counts *total;
};

/* One recording, or two that are laid over each other. @stall may be NULL. */
void page_timeline(FILE *file, const struct page_source *sources, int nr_sources,
		   const struct stall *stall);

/* Made by local.mk. Without dygraphs at build time, the first is empty. */
extern const char page_library[], page_script[], page_style[];

#endif
