/* SPDX-License-Identifier: GPL-2.0 */
/* CSV as in RFC 4180, in UTF-8, with LF line ends. */
#ifndef OUTPUT_CSV_H
#define OUTPUT_CSV_H

#include "output.h"

struct csv {
	FILE *file;
	bool mid_row;
};

/* @text may be untrusted or NULL. Text that a spreadsheet would run gains a leading '. */
void csv_text(struct csv *csv, const char *text);
void csv_u64(struct csv *csv, uint64_t value);
void csv_real(struct csv *csv, double value);
void csv_end_row(struct csv *csv);

#endif
