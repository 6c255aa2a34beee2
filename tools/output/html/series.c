// SPDX-License-Identifier: GPL-2.0
/* Encodes the points of a timeline as the text that series.h describes. */
#include <math.h>
#include <string.h>

#include "series.h"
#include "util/util.h"

#define FIRST_DIGIT	'>'
#define MAX_EXPONENT	32
/* At 25 series, this makes a page of 180 MB, which a browser still opens. */
#define MAX_POINTS	(1 << 21)

void grid_init(struct time_grid *grid, uint64_t span_ns, uint64_t step_ns)
{
	size_t length;

	while (span_ns / step_ns >= MAX_POINTS)
		step_ns *= 2;
	length = (span_ns + step_ns / 2) / step_ns ?: 1;
	*grid = (struct time_grid){};
	for (;; step_ns *= SERIES_FANOUT) {
		grid->level[grid->nr_levels++] = (struct grid_level){ step_ns, grid->size, length };
		grid->size += length;
		if (length == 1)
			break;
		length = (length + SERIES_FANOUT - 1) / SERIES_FANOUT;
	}
}

char *series_new(const struct time_grid *grid)
{
	size_t size = grid->size * SERIES_DIGITS;

	return memset(xcalloc(size + 1, 1), FIRST_DIGIT, size);
}

static unsigned int encode(double value, bool estimate)
{
	double size = fabs(value);
	int exponent = -MAX_EXPONENT;
	long mantissa = 0;

	if (!(size < 1e30))
		return 0;
	if (size > 1e-28) {
		exponent = (int)floor(log10(size)) - 2;
		mantissa = lround(size / pow(10, exponent));
	}
	if (mantissa == 1000) {
		mantissa = 100;
		exponent++;
	}
	return 1 + estimate + 2 * (value < 0) + 4 * (mantissa + 1000L * (exponent + MAX_EXPONENT));
}

void series_set(char *series, const struct grid_level *level, size_t index, double value,
		bool estimate)
{
	unsigned int code = encode(value, estimate);

	for (int i = SERIES_DIGITS - 1; i >= 0; i--, code /= 64)
		series[(level->offset + index) * SERIES_DIGITS + i] = (char)(FIRST_DIGIT + code % 64);
}
