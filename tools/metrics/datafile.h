/* SPDX-License-Identifier: GPL-2.0 */
/* A data file is a table or a report. The user's files come before the built-in ones. */
#ifndef METRICS_DATAFILE_H
#define METRICS_DATAFILE_H

#include <stdbool.h>

#include "util/arena.h"

#define DATAFILE_MAX_SIZE	(256 * 1024UL)

struct datafile {
	/* A path, or only a file name if it is built in. */
	const char *path;
	/* NULL until datafile_read(). */
	const char *text;
	bool builtin;
};

/* Made by embed.sh. It ends with a NULL path. */
extern const struct datafile builtin_datafiles[];

/* The files named NAME@suffix, one for each NAME. Returns how many. */
int datafile_list(struct arena **arena, const char *suffix, struct datafile **files);
int datafile_read(struct arena **arena, struct datafile *file);
/* NAME, in lower case. */
char *datafile_name(struct arena **arena, const char *path);

#endif
