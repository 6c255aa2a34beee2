/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An output says where data goes and in which format. These headers write to one:
 *
 *	result.h	counts and reports, by total, process, thread or any name
 *	table.h		any other rows and columns
 *	json.h, csv.h	the pieces that those are made of
 */
#ifndef OUTPUT_OUTPUT_H
#define OUTPUT_OUTPUT_H

#include <stdio.h>

#include "util/util.h"

enum output_format {
	OUTPUT_TABLE,
	OUTPUT_JSON,
	OUTPUT_CSV,
	/* Only stat has these two, which are perf's. */
	OUTPUT_PERF_CSV,
	OUTPUT_PERF_JSON,
};

struct output {
	enum output_format format;
	const char *path;	/* NULL or "-" means standard output. */
	FILE *file;
	const char *separator;	/* of OUTPUT_PERF_CSV */
	const char *cgroup;	/* has a column in perf's formats, unless it is NULL */
	/* Tables keep every column and whole names, however narrow the terminal. */
	bool verbose;
	bool no_pager;

	/* private: */
	/* What is to be paged, which @file then writes to. */
	char *text;
	size_t size;
	bool paged;
};

/* Tells whether JSON or CSV goes to standard output, which nothing else may then write to. */
bool output_is_data_on_stdout(const struct output *output);

/* Sets the format that an option asks for, and exits if another was asked for before. */
void output_choose(struct output *output, enum output_format format);

/* Opens @path, unless @file is set already. */
void output_open(struct output *output);
/* The same for output that comes all at once. If it is long, a terminal gets it through a pager. */
void output_open_paged(struct output *output);

/* Returns the columns that a table may fill, or 0 if there is no limit. */
size_t output_width(const struct output *output);

/*
 * Both exit with the cause if any write has failed. An earlier file at @path is
 * untouched until the first of these succeeds, so only a stream should flush.
 */
void output_flush(struct output *output);
void output_close(struct output *output);

#endif
