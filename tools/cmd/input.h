/* SPDX-License-Identifier: GPL-2.0 */
/* A recording as a subcommand's input: failures exit, and long reads show progress. */
#ifndef CMD_INPUT_H
#define CMD_INPUT_H

#include "capture/read/read.h"
#include "output/output.h"

/* Refuses an output that would replace the input at @path. */
void source_protect(const char *path, const struct output *output);

struct capture *source_open(const char *path, const char *reports);
struct capture_table *source_query(struct capture *capture, const struct capture_window *window,
				   enum capture_by by);

#endif
