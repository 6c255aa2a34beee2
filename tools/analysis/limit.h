/* SPDX-License-Identifier: GPL-2.0 */
/* A limit says how far a figure may move before a comparison fails, as in --fail-above. */
#ifndef ANALYSIS_LIMIT_H
#define ANALYSIS_LIMIT_H

#include "comparison.h"

struct limit {
	/* The name of a change, as in JSON. */
	char *figure;
	/* 1 limits a rise, and -1 a fall. */
	int direction;
	double percent;
};

/* Parses FIGURE=PERCENT, the argument of @option. It exits if that is malformed. */
struct limit limit_parse(const char *option, const char *text, int direction);

/* Adds to @comparison's checks: one for each core type that the figure is given for. */
void limit_check(const struct limit *limit, struct comparison *comparison);

bool gate_passed(const struct comparison *comparison);

#endif
