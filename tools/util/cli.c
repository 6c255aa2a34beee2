// SPDX-License-Identifier: GPL-2.0
/* Messages, memory and time. */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "cli.h"
#include "text.h"

#define PROGRESS_DELAY_NS	(500 * NSEC_PER_MSEC)
#define PROGRESS_PERIOD_NS	(100 * NSEC_PER_MSEC)
#define CLEAR_LINE		"\r\033[K"

static uint64_t progress_due_ns;
static bool progress_shown;

static void *allocated(void *memory)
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

void *xgrow(void *array, size_t count, size_t size)
{
	return count & (count - 1) ? array : xreallocarray(array, 2 * count, size);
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

__printf(1, 0) static void say(const char *format, va_list args)
{
	char *line = xvasprintf(format, args), *safe = text_escape(line);

	progress_end();
	fprintf(stderr, "invpkg: %s\n", safe);
	free(safe);
	free(line);
}

void notice(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	say(format, args);
	va_end(args);
}

void fatal(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	say(format, args);
	va_end(args);
	exit(EXIT_FAILURE);
}

void usage_error(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	say(format, args);
	va_end(args);
	exit(EXIT_USAGE);
}

uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

void progress(const char *what, uint64_t done, uint64_t total)
{
	char number[NUMBER_LEN], *safe;
	uint64_t now = now_ns();

	if (!progress_due_ns)
		progress_due_ns = isatty(STDERR_FILENO) ? now + PROGRESS_DELAY_NS : UINT64_MAX;
	if (now < progress_due_ns)
		return;
	progress_due_ns = now + PROGRESS_PERIOD_NS;
	progress_shown = true;

	safe = text_escape(what);
	if (total)
		fprintf(stderr, CLEAR_LINE "%s: %.0f%%", safe, 100.0 * (double)done / (double)total);
	else
		fprintf(stderr, CLEAR_LINE "%s: %s", safe, text_count(number, done));
	free(safe);
}

void progress_end(void)
{
	if (progress_shown)
		fputs(CLEAR_LINE, stderr);
	progress_shown = false;
	progress_due_ns = 0;
}
