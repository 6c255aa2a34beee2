// SPDX-License-Identifier: GPL-2.0
/* Shortens names and other text to a width, and marks what is left out with dots. */
#include <stdlib.h>
#include <string.h>

#include "alloc.h"
#include "shorten.h"
#include "text.h"

#define DOTS	"..."
#define NR_DOTS	(sizeof(DOTS) - 1)

static bool continues_character(char byte)
{
	return (byte & 0xc0) == 0x80;
}

/* Returns the length in bytes of the longest start of @text that fits @width. */
static size_t fitting_start(const char *text, size_t width)
{
	size_t length = 0;

	while (text[length]) {
		char character[5] = { text[length] };
		size_t size = 1;

		for (; size < 4 && continues_character(text[length + size]); size++)
			character[size] = text[length + size];
		if (text_width(character) > width)
			break;
		width -= text_width(character);
		length += size;
	}
	return length;
}

/* Keeps @tail columns of the end, and as much of the start as then fits. */
static char *cut(const char *text, size_t width, size_t tail)
{
	size_t whole = text_width(text);
	const char *end;

	if (whole <= width)
		return xstrdup(text);
	end = text + fitting_start(text, whole - tail);
	/* A wide character may straddle the cut. */
	while (text_width(end) > tail || continues_character(*end))
		end++;
	return xasprintf("%.*s" DOTS "%s", (int)fitting_start(text, width - NR_DOTS - tail), text, end);
}

char *shorten_text(const char *text, size_t width)
{
	return cut(text, width, 0);
}

/* Returns the bracket that closes the one at @at, or NULL, as for "operator<". */
static const char *closing_bracket(const char *at)
{
	char open = *at, close = open == '<' ? '>' : ')';

	for (unsigned int depth = 0; *at; at++) {
		depth += (*at == open) - (*at == close);
		if (!depth)
			return at;
	}
	return NULL;
}

/* A bracket that follows a blank holds a remark, such as "(inlined)", and stays. */
static char *empty_brackets(const char *name, char open)
{
	char *result = xstrdup(name), *to = result;
	bool balanced = true;

	for (const char *at = name; *at; at++) {
		const char *end = NULL;

		*to++ = *at;
		if (*at == open && at > name && at[-1] != ' ' && balanced) {
			end = closing_bracket(at);
			balanced = end;
		}
		if (end && (size_t)(end - at) > NR_DOTS + 1) {
			to = stpcpy(to, DOTS);
			at = end - 1;
		}
	}
	*to = '\0';
	return result;
}

/* Turns "libc.so.6" into "libc.so". */
static void drop_version(char *name)
{
	char *suffix = strstr(name, ".so."), *version = suffix ? suffix + strlen(".so") : NULL;

	if (version && !version[strspn(version, ".0123456789")])
		*version = '\0';
}

char *shorten_name(const char *name, size_t width)
{
	char *text = xstrdup(name), *shorter;

	if (text_width(text) > width)
		drop_version(text);
	for (const char *open = "(<"; *open && text_width(text) > width; open++) {
		shorter = empty_brackets(text, *open);
		free(text);
		text = shorter;
	}
	/* The end of a qualified name or of a path says more than its start. */
	shorter = cut(text, width, (width - NR_DOTS) * (strpbrk(text, ":/") ? 3 : 2) / 4);
	free(text);
	return shorter;
}
