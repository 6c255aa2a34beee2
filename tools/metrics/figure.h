/* SPDX-License-Identifier: GPL-2.0 */
/* A figure is the value of an event or a metric on some counts, and how far it can be trusted. */
#ifndef METRICS_FIGURE_H
#define METRICS_FIGURE_H

#include <stdbool.h>
#include <stdint.h>

enum figure_state {
	FIGURE_EXACT,
	/*
	 * Only a part of the truth was measured: some of the time, some samples,
	 * a stand-in for the right event, or an event with an erratum. People see
	 * this as an estimate.
	 */
	FIGURE_PARTIAL,
	FIGURE_ABSENT,
};

struct figure {
	enum figure_state state;
	/* The reason if the state is FIGURE_ABSENT, and otherwise NULL. */
	const char *absent;
	/* The core types have no total, but each may have a figure of its own. */
	bool apart;
	/* A CPU's count is scaled up to the whole time run. A GPU's is not. */
	double value;
	/* The standard error of @value that comes from taking turns, or 0. */
	double error;
	/* Time counted over time run. A metric has the least among its events. */
	double coverage;
	/* The samples behind a sampled figure. A metric has the fewest among its events. */
	uint64_t samples;
	/* What to print beside the value, such as why the coverage is below 1; or NULL. */
	const char *note;
	/* "cannot be true: ..." if the value or one of its terms is out of bounds; or NULL. */
	const char *impossible;

	/* An event's count, never scaled. This is "value" in JSON. */
	uint64_t count;
	/* What a GPU counter counted while other processes were running too. */
	uint64_t shared;
	/* Why @shared is not known, or NULL. */
	const char *shared_absent;

	/* The word that a verdict has in place of a number, such as "texture"; or NULL. */
	const char *text;
	/* A metric rests on fewer than FEW_SAMPLES samples of one of its events. */
	bool few;
};

static inline struct figure figure_absent(const char *reason)
{
	return (struct figure){ .state = FIGURE_ABSENT, .absent = reason };
}

#endif
