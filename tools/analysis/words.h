/* SPDX-License-Identifier: GPL-2.0 */
/* These functions word a change in the same way for sentences, tables and pages. */
#ifndef ANALYSIS_WORDS_H
#define ANALYSIS_WORDS_H

#include "comparison.h"

/* Passed by value, so that several fit in one printf(). */
struct words {
	char text[96];
};

/* "287 M", "16.7 ms", "45.0%". A unit that is a word is left out. */
struct words words_number(double value, const char *unit);
/* One side's figure, in the basis of the verdict; "~" marks an estimate. */
struct words words_measure(const struct change *change, int side);
/* The same with its standard error: "4.50 M +-1.2%". */
struct words words_cell(const struct change *change, int side);
/* "+6.3%", or "" if unknown. */
struct words words_relative(const struct change *change, enum basis basis);
/* "rose: worse", "no verdict: coverage", or why it is absent. */
struct words words_verdict(const struct change *change);

/* "GPU active, cycles/frame". The text is untrusted; free() it. */
char *words_label(const struct change *change);
/* Its file, length and target. The text is untrusted; free() it. */
char *words_side(const struct side *side);
/* "Passed: ..." or "FAILED: ...". The text is untrusted; free() it. */
char *words_check(const struct check *check);

/* "run", "second" and "frame"; then "", " per second" and " per frame". */
extern const char *const basis_names[NR_BASES];
extern const char *const basis_suffixes[NR_BASES];
extern const char *const change_headings[NR_BASES];
extern const char *const doubt_names[NR_DOUBTS];
extern const char *const verdict_names[];

#endif
