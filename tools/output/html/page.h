/* SPDX-License-Identifier: GPL-2.0 */
/* The pieces of a page. Any text may be untrusted, but for tags and classes. */
#ifndef OUTPUT_HTML_PAGE_H
#define OUTPUT_HTML_PAGE_H

#include <stdio.h>

#include "analysis/comparison.h"

/* Escapes @text for use between tags, or in an attribute between double quotes. */
void page_text(FILE *file, const char *text);

void page_begin(FILE *file, const char *title);
void page_end(FILE *file);

/*
 * Data that the first view does not need goes after the scripts, so that the page works long
 * before it has all been read. page_late_begin() writes an attribute of the tag that is open in
 * @file, by which late.js finds the data, and returns the stream for it. @markup says that the
 * data may have tags.
 */
FILE *page_late_begin(FILE *file, bool markup);
void page_late_end(bool markup);

/* @class may be "". */
__printf(4, 5) void page_element(FILE *file, const char *tag, const char *class,
				 const char *format, ...);
__printf(3, 4) void page_fact(FILE *file, const char *name, const char *format, ...);
void page_machine(FILE *file, const struct machine *machine);

/*
 * These write a label and then one bar, or a bar for each side of a comparison.
 * @percent may be NAN.
 */
void page_bar_begin(FILE *file, const struct metric *metric);
void page_bar(FILE *file, bool before, double percent, const char *text);
void page_bar_end(FILE *file);

/* Call these in order: begin, each column, body, each row with its cells, and end. */
void page_table_begin(FILE *file);
void page_column(FILE *file, const char *heading, bool numeric);
void page_table_body(FILE *file);
void page_row(FILE *file);
void page_cell(FILE *file, const char *text);
/* The cell sorts by @value, or last if that is NAN. @remark shows on hover, or is NULL. */
void page_number(FILE *file, double value, const char *text, const char *remark);
/* The cell is empty if @part is NAN, or if @whole is not above 0. */
void page_share(FILE *file, double part, double whole);
void page_table_end(FILE *file);

struct page_input {
	struct capture *capture;
	/* Neither end of the window is left open. */
	struct capture_window window;
	const struct counts *total;
	/* The GPU was not used, so nothing is shown of it. */
	bool no_gpu;
	/* These two may be NULL. The busiest of @processes can be shown alone on the timeline. */
	const struct stalls *stalls;
	struct capture_table *processes;
	/* Samples come from this window, and the flame graph of all of it is divided by @divisor. */
	const struct capture_window *sampled;
	double divisor;
};

/*
 * These draw one recording, or two that are laid over each other. @basis is the words
 * for the inputs' divisors, such as " per frame", and is trusted.
 */
void page_timeline(FILE *file, const struct page_input *inputs, int nr_inputs);
void page_flame_graph(FILE *file, const struct page_input *inputs, int nr_inputs, const char *basis);

/* Writes both, in an element at whose top the timeline's controls stay in view. */
static inline void page_pictures(FILE *file, const struct page_input *inputs, int nr_inputs,
				 const char *basis)
{
	fputs("<div>\n", file);
	page_timeline(file, inputs, nr_inputs);
	page_flame_graph(file, inputs, nr_inputs, basis);
	fputs("</div>\n", file);
}

/* local.mk generates these. page_library is empty if the build did not find dygraphs. */
extern const char page_library[], page_script[], page_style[];

#endif
