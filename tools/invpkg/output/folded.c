// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "invpkg/cli.h"
#include "text.h"
#include "trace.h"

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

struct folded {
	char *text;
	uint64_t value;
};

/* twalk() passes no argument on. */
static FILE *destination;

static int by_text(const void *left, const void *right)
{
	return strcmp(((const struct folded *)left)->text, ((const struct folded *)right)->text);
}

static void free_folded(void *folded)
{
	free(((struct folded *)folded)->text);
	free(folded);
}

/* Stacks that differ only in their offsets make one line. */
static int visit(const struct capture_stack *stack, void *tree)
{
	struct folded *folded = xcalloc(1, sizeof(*folded)), **found;
	size_t length;
	FILE *file = open_memstream(&folded->text, &length);

	if (!file)
		fatal("out of memory");
	put_name(file, stack->process->comm);
	for (unsigned int i = stack->depth; i--;)
		put_frame(file, stack->frames[i]);
	found = fclose(file) ? NULL : tsearch(folded, tree, by_text);
	if (!found)
		fatal("out of memory");
	(*found)->value += stack->value;
	if (*found != folded)
		free_folded(folded);
	return 0;
}

static void print(const void *node, VISIT order, int depth)
{
	const struct folded *folded = *(struct folded *const *)node;

	if (order == postorder || order == leaf)
		fprintf(destination, "%s %llu\n", folded->text, (unsigned long long)folded->value);
}

void folded_write(FILE *file, struct capture *capture, const struct capture_window *window,
		  const struct event *event)
{
	void *tree = NULL;

	if (capture_stacks(capture, window, event, visit, &tree))
		fatal("%s", capture_error());
	destination = file;
	twalk(tree, print);
	tdestroy(tree, free_folded);
}
