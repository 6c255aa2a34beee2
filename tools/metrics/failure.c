// SPDX-License-Identifier: GPL-2.0
/* Words the errors of this layer, with a suggestion where a name seems to be mistyped. */
#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "failure.h"

#define MAX_COMPARED	80

void failure_set(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = xvasprintf(format, args);
	va_end(args);

	/* It quotes files and arguments, and is bound for a terminal. */
	for (char *c = text; *c; c++)
		if (*c < ' ' || *c > '~')
			*c = '?';
	error_set(-EINVAL, "%s", text);
	free(text);
}

static int fold(char c)
{
	return c == '-' ? '_' : tolower((unsigned char)c);
}

/* Levenshtein's distance, where swapping two neighbours is one edit too. */
static unsigned int edit_distance(const char *a, const char *b)
{
	size_t rows = strnlen(a, MAX_COMPARED), columns = strnlen(b, MAX_COMPARED);
	unsigned char d[MAX_COMPARED + 1][MAX_COMPARED + 1];

	for (size_t i = 0; i <= rows; i++) {
		for (size_t j = 0; j <= columns; j++) {
			unsigned int best;

			if (!i || !j) {
				d[i][j] = i + j;
				continue;
			}
			best = MIN(d[i - 1][j], d[i][j - 1]) + 1U;
			best = MIN(best,
				   d[i - 1][j - 1] + (fold(a[i - 1]) == fold(b[j - 1]) ? 0U : 1U));
			if (i > 1 && j > 1 && fold(a[i - 1]) == fold(b[j - 2]) &&
			    fold(a[i - 2]) == fold(b[j - 1]))
				best = MIN(best, d[i - 2][j - 2] + 1U);
			d[i][j] = best;
		}
	}
	return d[rows][columns];
}

void nearest_offer(struct nearest *nearest, const char *prefix, const char *name)
{
	char full[sizeof(nearest->best)];
	unsigned int distance;

	snprintf(full, sizeof(full), "%s%s", prefix, name);
	distance = MIN(edit_distance(nearest->typed, full),
		       edit_distance(nearest->typed, name) + 1);
	if (nearest->best[0] && distance >= nearest->distance)
		return;
	memcpy(nearest->best, full, sizeof(full));
	nearest->distance = distance;
}

int failure_unknown(const char *what, const struct nearest *nearest)
{
	if (nearest->best[0] && nearest->distance <= strlen(nearest->typed) / 2 + 1)
		failure_set("unknown %s '%.80s'; did you mean '%s'?", what, nearest->typed,
			    nearest->best);
	else
		failure_set("unknown %s '%.80s'; see 'invpkg list'", what, nearest->typed);
	return -ENOENT;
}
