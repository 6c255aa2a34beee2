// SPDX-License-Identifier: GPL-2.0
/* Writes call stacks in the folded format that flame graph tools read. */
#include <stdlib.h>
#include <string.h>

#include "trace.h"
#include "util/util.h"
#include "util/text.h"

/* The format has no quoting, and a semicolon would start another frame. */
static void put_name(FILE *file, const char *name)
{
	char *visible = text_escape(*name ? name : "[unnamed]");

	for (const char *c = visible; *c; c++) {
		if (*c == ';')
			fputs("\\x3b", file);
		else
			fputc(*c, file);
	}
	free(visible);
}

static void put_frame(FILE *file, const struct capture_location *location)
{
	bool bracket = !location->function && location->module[0] != '[';

	fputs(bracket ? ";[" : ";", file);
	put_name(file, location->function ?: basename(location->module));
	if (bracket)
		fputc(']', file);
}

static int visit(const struct capture_stack *stack, void *data)
{
	FILE *file = data;

	put_name(file, stack->process->comm);
	for (unsigned int i = stack->depth; i--;)
		put_frame(file, stack->frames[i]);
	fprintf(file, " %llu\n", (unsigned long long)stack->value);
	return 0;
}

void folded_write(FILE *file, struct capture *capture, const struct capture_window *window,
		  const struct event *event)
{
	if (capture_stacks(capture, window, event, visit, file))
		fatal("%s", error_message());
}
