/* SPDX-License-Identifier: GPL-2.0 */
/* The tables of a report's page. */
#ifndef OUTPUT_HTML_TABLES_H
#define OUTPUT_HTML_TABLES_H

#include "page.h"

/* Writes each report's figures, and then the counts. */
void page_totals(FILE *file, const struct page_input *input);

/* Writes the first rows of @functions, with their shares of a few events. */
void page_hottest(FILE *file, const struct page_input *input, struct capture_table *functions);

/* Writes @table, which is a query @by something, under its own heading. */
void page_breakdown(FILE *file, const struct page_input *input, enum capture_by by,
		    struct capture_table *table);

#endif
