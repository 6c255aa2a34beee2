/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where data goes and in which form.
 *
 *	result.h	counts and reports, by total, process, thread or any name
 *	table.h		any other rows and columns
 *	json.h, csv.h	the pieces that those are made of
 *	text.h		untrusted names, and numbers for people
 */
#ifndef OUTPUT_OUTPUT_H
#define OUTPUT_OUTPUT_H

#include <stdio.h>

#include "util/util.h"

enum output_format {
	OUTPUT_TABLE,
	OUTPUT_JSON,
	OUTPUT_CSV,
};

struct output {
	enum output_format format;
	const char *path;	/* NULL or "-" is standard output */
	FILE *file;
};

/* JSON or CSV on standard output, which nothing else may then write to. */
bool output_is_data_on_stdout(const struct output *output);

/* Opens @path, unless @file is set already. */
void output_open(struct output *output);

/*
 * Both exit with the cause if any write has failed. An earlier file at @path is
 * untouched until the first of these succeeds, so only a stream should flush.
 */
void output_flush(struct output *output);
void output_close(struct output *output);

#endif
