/* SPDX-License-Identifier: GPL-2.0 */
/* A recording as a subcommand's input: failures exit, and long reads show progress. */
#ifndef CAPTURE_INPUT_H
#define CAPTURE_INPUT_H

#include "read/read.h"
#include "util/util.h"

/* Refuses an @output_path, which may be NULL, that would replace the input at @path. */
void input_protect(const char *path, const char *output_path);

struct capture *input_open(const char *path, const char *reports);
struct capture_table *input_query(struct capture *capture, const struct capture_window *window,
				   enum capture_by by);

#endif
