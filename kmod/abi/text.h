/* SPDX-License-Identifier: GPL-2.0 */
/* What read() gives: a header, and a line for each process. */
#ifndef INVPKG_ABI_TEXT_H
#define INVPKG_ABI_TEXT_H

#include <linux/seq_file.h>

#include "rows.h"

/* Zero it to begin. A seq_file's ->private points at it, and its lock covers it. */
struct invpkg_text {
	struct invpkg_rows rows;
	struct invpkg_info *info;
	/* Whom the rows were taken for. */
	struct invpkg_viewer owner;
	/* The row that stands at @position, so that a read resumes without a search. */
	loff_t position;
	size_t offset;
};

extern const struct seq_operations invpkg_text_ops;

void invpkg_text_free(struct invpkg_text *text);

#endif /* INVPKG_ABI_TEXT_H */
