// SPDX-License-Identifier: GPL-2.0
/* Makes untrusted text safe to show, and wraps it. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "alloc.h"
#include "text.h"

#define PAGE_WIDTH	80
#define REPLACEMENT	"\xef\xbf\xbd"

/*
 * The length of the UTF-8 sequence at @text, or 0 if there is none. The C
 * library's decoder would depend on the locale.
 */
static size_t decode(const char *text, uint32_t *code)
{
	static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const unsigned char *bytes = (const unsigned char *)text;
	size_t length = *bytes < 0xe0 ? 2 : *bytes < 0xf0 ? 3 : 4;

	*code = *bytes;
	if (*bytes < 0x80)
		return 1;
	if (*bytes < 0xc0 || *bytes > 0xf4)
		return 0;
	*code &= 0x7f >> length;
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (bytes[i] & 0x3f);
	}
	if (*code < least[length] || *code > 0x10ffff || (*code >= 0xd800 && *code <= 0xdfff))
		return 0;
	return length;
}

static bool is_control(uint32_t code)
{
	return code < 0x20 || (code >= 0x7f && code <= 0x9f) ||
	       /* Separators of lines, and marks that set the direction of text. */
	       code == 0x61c || code == 0x200e || code == 0x200f ||
	       (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

bool text_is_plain(const char *text)
{
	while (*text >= ' ' && *text <= '~')
		text++;
	return !*text;
}

size_t text_width(const char *text)
{
	size_t width = 0;

	while (*text) {
		uint32_t code = (unsigned char)*text;

		text += code < 0x80 ? 1 : decode(text, &code) ?: 1;
		/* A character that the C library does not know gives -1, and takes one column. */
		width += code < 0x80 ? 1 : abs(wcwidth((wchar_t)code));
	}
	return width;
}

static char *escape(const char *text, uint32_t highest)
{
	char *safe = xreallocarray(NULL, strlen(text) + 1, strlen("\\xNN")), *to = safe;

	while (*text) {
		uint32_t code;
		size_t length = decode(text, &code);

		/* What is left of a sequence is then no UTF-8, and is escaped in its turn. */
		if (!length || code > highest || is_control(code))
			to += sprintf(to, "\\x%02x", (unsigned char)*text++);
		else
			while (length--)
				*to++ = *text++;
	}
	*to = '\0';
	return safe;
}

char *text_escape(const char *text)
{
	return escape(text, UINT32_MAX);
}

char *text_escape_ascii(const char *text)
{
	return escape(text, '~');
}

char *text_utf8(const char *text)
{
	char *valid = xreallocarray(NULL, strlen(text) + 1, strlen(REPLACEMENT)), *to = valid;

	while (*text) {
		uint32_t code;
		size_t length = decode(text, &code);

		to = length ? mempcpy(to, text, length) : stpcpy(to, REPLACEMENT);
		text += length ?: 1;
	}
	*to = '\0';
	return valid;
}

/* Returns the last blank that leaves @line within @width, or else its first, or NULL. */
static char *find_break(char *line, size_t width)
{
	char *blank = NULL;
	bool quoted = false;

	for (char *at = line; *at && (!blank || at <= line + width); at++) {
		/* A command in quotes stays on one line, so that it can be pasted. */
		if (*at == '"')
			quoted = !quoted && strchr(at + 1, '"');
		if (*at == ' ' && !quoted)
			blank = at;
	}
	return blank;
}

char *text_wrap(char *text, size_t width)
{
	char *blank;

	for (char *line = text; strnlen(line, width + 1) > width && (blank = find_break(line, width));
	     line = blank + 1)
		*blank = '\n';
	return text;
}

void text_paragraph(FILE *file, unsigned int indent, const char *text)
{
	char *words = xstrdup(text), *end = words, *safe, *rest, *line;

	for (; *(text += strspn(text, "\n ")); text += strcspn(text, "\n ")) {
		if (end > words)
			*end++ = ' ';
		end = mempcpy(end, text, strcspn(text, "\n "));
	}
	*end = '\0';
	safe = text_wrap(text_escape(words), PAGE_WIDTH - indent);
	for (rest = safe; *safe && (line = strsep(&rest, "\n"));)
		fprintf(file, "%*s%s\n", (int)indent, "", line);
	free(safe);
	free(words);
}
