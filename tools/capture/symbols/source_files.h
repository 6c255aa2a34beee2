/* SPDX-License-Identifier: GPL-2.0 */
/* Gives the text of source lines, from the files on this machine. All zeroes is an empty set. */
#ifndef CAPTURE_SOURCE_FILES_H
#define CAPTURE_SOURCE_FILES_H

#include <time.h>

#include "util/index.h"

struct source_files {
	struct names paths;
	struct source_file *files;
	unsigned int count;
	/* The file that was changed last, and when. */
	const char *newest;
	time_t newest_time;
};

/* Returns the line without its indentation, or NULL. It lasts until source_files_free(). */
const char *source_files_line(struct source_files *files, const char *path, unsigned int line);
void source_files_free(struct source_files *files);

#endif
