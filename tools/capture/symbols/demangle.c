// SPDX-License-Identifier: GPL-2.0
/* Demangles through libiberty, whose header clashes with ours and so stays in this file. */
#include "demangle.h"

#ifdef HAVE_LIBIBERTY

#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

struct demangled {
	char text[65536];
	size_t length;
	jmp_buf full;
};

/* Mangled names refer back to their own parts, so a short one can stand for gigabytes. */
static void put(const char *text, size_t length, void *data)
{
	struct demangled *output = data;

	if (length >= sizeof(output->text) - output->length)
		longjmp(output->full, 1);
	memcpy(output->text + output->length, text, length);
	output->length += length;
	output->text[output->length] = '\0';
}

static int run(int (*demangler)(const char *, int, demangle_callbackref, void *),
	       const char *name, struct demangled *output)
{
	output->length = 0;
	if (setjmp(output->full))
		return 0;
	return demangler(name, DMGL_PARAMS | DMGL_ANSI, put, output) && output->length;
}

const char *demangle(const char *name)
{
	static struct demangled output;
	/* What follows is "@plt", or a version. */
	const char *suffix = strchrnul(name, '@');
	char *bare = name[0] == '_' ? strndup(name, suffix - name) : NULL;
	/* Rust's older names are valid C++ names too, so Rust goes first. */
	int done = bare && (run(rust_demangle_callback, bare, &output) ||
			    run(cplus_demangle_v3_callback, bare, &output));

	free(bare);
	if (!done || strlen(suffix) >= sizeof(output.text) - output.length)
		return name;
	put(suffix, strlen(suffix), &output);
	return output.text;
}

#else

const char *demangle(const char *name)
{
	return name;
}

#endif
