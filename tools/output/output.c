// SPDX-License-Identifier: GPL-2.0
/* Opens, flushes and closes the output, and exits if a write has failed. */
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "destination.h"
#include "output.h"
#include "pager.h"

#define USUAL_WIDTH	80

static bool is_file(const struct output *output)
{
	return output->path && strcmp(output->path, "-") != 0;
}

void output_choose(struct output *output, enum output_format format)
{
	if (output->format != OUTPUT_TABLE && output->format != format)
		usage_error("choose one of --json and --csv%s",
			    format >= OUTPUT_PERF_CSV || output->format >= OUTPUT_PERF_CSV ? ", -x and -j" : "");
	output->format = format;
}

bool output_is_data_on_stdout(const struct output *output)
{
	if (output->format >= OUTPUT_PERF_CSV && !output->path)
		return false;
	return output->format != OUTPUT_TABLE && !is_file(output);
}

static _Noreturn void write_failed(const struct output *output)
{
	fatal("cannot write %s: %m", is_file(output) ? output->path : "the output");
}

void output_open(struct output *output)
{
	if (!output->file)
		output->file = is_file(output) ? destination_open(output->path) : stdout;
	if (!output->file)
		write_failed(output);
}

void output_open_paged(struct output *output)
{
	output->paged = output->format == OUTPUT_TABLE && !is_file(output) && !output->no_pager &&
			isatty(STDOUT_FILENO);
	if (output->paged)
		output->file = allocated(open_memstream(&output->text, &output->size));
	output_open(output);
}

size_t output_width(const struct output *output)
{
	int fd = output->paged ? STDOUT_FILENO : fileno(output->file);
	long columns = strtol(getenv("COLUMNS") ?: "", NULL, 10);
	struct winsize terminal;

	if (columns > 0 && !is_file(output))
		return columns;
	/* A serial console does not know its size. */
	return ioctl(fd, TIOCGWINSZ, &terminal) ? 0 : terminal.ws_col ?: USUAL_WIDTH;
}

/* An earlier file at the path is kept until there is output to replace it, or until the end. */
static void flush(struct output *output, bool last)
{
	if (fflush(output->file) || ferror(output->file))
		write_failed(output);
	if (is_file(output) && (last || ftello(output->file)) && destination_keep(output->file))
		write_failed(output);
}

void output_flush(struct output *output)
{
	flush(output, false);
}

void output_close(struct output *output)
{
	if (output->paged) {
		fclose(output->file);
		pager_show(output->text, output->size);
		free(output->text);
		output->file = stdout;
	}
	flush(output, true);
	if (is_file(output) && fclose(output->file))
		write_failed(output);
	output->file = NULL;
}
