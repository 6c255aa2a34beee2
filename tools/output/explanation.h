/* SPDX-License-Identifier: GPL-2.0 */
/* What a report, a metric or an event means, as prose, JSON or CSV. */
#ifndef OUTPUT_EXPLANATION_H
#define OUTPUT_EXPLANATION_H

#include "json.h"
#include "table.h"

/* How the value is obtained on one kind of hardware. The strings may be NULL. */
struct explanation_variant {
	char *hardware, *formula, *note, *absent;
	bool estimate;
};

struct explanation {
	/* "report", "metric" or "event". */
	const char *kind;
	const char *name, *title, *unit, *label, *help;
	struct explanation_variant *variants;
	unsigned int nr_variants;
};

struct explanation_writer {
	struct output *output;
	struct json_stream json;
	struct table *table;
	unsigned int written;
};

/* Adds a variant and copies the strings. Hardware with equal variants shares one. */
void explanation_add(struct explanation *explanation, const char *hardware, const char *formula,
		     const char *note, const char *absent, bool estimate);

void explanation_begin(struct explanation_writer *writer, struct output *output);
/* Prints @explanation, and frees its variants. */
void explanation_write(struct explanation_writer *writer, struct explanation *explanation);
void explanation_end(struct explanation_writer *writer);

#endif
