// SPDX-License-Identifier: GPL-2.0
/* Opens the recording that a subcommand reads, and keeps its output from replacing that. */
#include <sys/stat.h>

#include "input.h"
#include "util/progress.h"

void input_protect(const char *path, const char *output_path)
{
	struct stat in, out;

	if (output_path && !stat(output_path, &out) && !stat(path, &in) && S_ISREG(in.st_mode) &&
	    file_is_same(&in, &out))
		usage_error("-o names %s, which is to be read", path);
}

static void show_progress(double done)
{
	progress("reading", (uint64_t)(done * 1000), 1000);
}

struct capture *input_open(const char *path, const char *reports)
{
	struct capture *capture = capture_open(path, reports);

	if (!capture)
		fatal("%s", error_message());
	capture->progress = show_progress;
	return capture;
}

struct capture_table *input_query(struct capture *capture, const struct capture_window *window,
				   enum capture_by by)
{
	struct capture_table *table = capture_query(capture, window, by);

	if (!table)
		fatal("%s", error_message());
	return table;
}
