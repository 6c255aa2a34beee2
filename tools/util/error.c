// SPDX-License-Identifier: GPL-2.0
/* Keeps each thread's latest error, and prints messages on standard error. */
#include <stdlib.h>
#include <string.h>

#include "alloc.h"
#include "error.h"
#include "progress.h"
#include "text.h"

static __thread char message[1024];

const char *error_message(void)
{
	return message;
}

int error_set(int error, const char *format, ...)
{
	char text[sizeof(message)];
	va_list args;

	/* An argument may be the last message. */
	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	memcpy(message, text, sizeof(message));
	return error;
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
