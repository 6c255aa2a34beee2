// SPDX-License-Identifier: GPL-2.0
/* Wraps the C library's allocators, so that callers need not check them. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "alloc.h"

void *allocated(void *memory)
{
	if (memory)
		return memory;
	fputs("invpkg: out of memory\n", stderr);
	exit(EXIT_FAILURE);
}

void *xcalloc(size_t count, size_t size)
{
	return allocated(calloc(count ?: 1, size ?: 1));
}

void *xreallocarray(void *old, size_t count, size_t size)
{
	return allocated(reallocarray(old, count ?: 1, size ?: 1));
}

char *xstrdup(const char *text)
{
	return allocated(strdup(text));
}

char *xvasprintf(const char *format, va_list args)
{
	char *text;

	return allocated(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *xasprintf(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = xvasprintf(format, args);
	va_end(args);
	return text;
}

void append(char **text, const char *separator, const char *format, ...)
{
	char *old = *text, *more;
	va_list args;

	va_start(args, format);
	more = xvasprintf(format, args);
	va_end(args);
	if (!old) {
		*text = more;
		return;
	}
	*text = xasprintf("%s%s%s", old, separator, more);
	free(old);
	free(more);
}
