/* SPDX-License-Identifier: GPL-2.0 */
/*
 * This is how a page stores the points of its timeline.
 *
 * A series is text that a page can index without parsing it: three characters a
 * point, level after level. Level 0 has a point for each step, and each next
 * level has one for every SERIES_FANOUT points of the last, down to one point.
 * Level 0 stands apart, at the end of the page.
 *
 * The characters are digits in base 64, from '>' up. Their number is 0 for an
 * absent point, else 1 + estimate + 2 * negative + 4 * (mantissa + 1000 *
 * (exponent + 32)), for a mantissa of three decimal digits.
 */
#ifndef OUTPUT_HTML_SERIES_H
#define OUTPUT_HTML_SERIES_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define SERIES_DIGITS		3
#define SERIES_FANOUT		8
#define SERIES_MAX_LEVELS	9

/* The points of a timeline, level by level. */
struct time_grid {
	struct grid_level {
		uint64_t step_ns;
		size_t offset, length;
	} level[SERIES_MAX_LEVELS];
	unsigned int nr_levels;
	/* This is the number of points in all levels together. */
	size_t size;
};

/* Past about 35 minutes of 1 ms steps, the step doubles as often as it must. */
void grid_init(struct time_grid *grid, uint64_t span_ns, uint64_t step_ns);

/* Returns a series in which every point is absent. The caller frees it. */
char *series_new(const struct time_grid *grid);
void series_set(char *series, const struct grid_level *level, size_t index, double value,
		bool estimate);

#endif
