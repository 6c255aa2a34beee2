// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli.h"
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

void text_paragraph(FILE *file, unsigned int indent, const char *text)
{
	char *copy = xstrdup(text), *rest = copy, *word;
	size_t column = 0;

	while ((word = strsep(&rest, "\n "))) {
		char *safe;

		if (!*word)
			continue;
		safe = text_escape(word);
		if (column && column + 1 + strlen(safe) > PAGE_WIDTH) {
			fputc('\n', file);
			column = 0;
		}
		column += fprintf(file, "%*s%s", column ? 1 : (int)indent, "", safe);
		free(safe);
	}
	if (column)
		fputc('\n', file);
	free(copy);
}

/* Numbers are written backwards from @end. printf() would cost ten times as much. */
static char *put_digits(char *end, uint64_t value, bool grouped)
{
	for (unsigned int digits = 0; value || !digits; digits++) {
		if (grouped && digits && digits % 3 == 0)
			*--end = ',';
		*--end = (char)('0' + value % 10);
		value /= 10;
	}
	return end;
}

static char *end_of(char buffer[NUMBER_LEN])
{
	buffer[NUMBER_LEN - 1] = '\0';
	return &buffer[NUMBER_LEN - 1];
}

const char *text_count(char buffer[NUMBER_LEN], uint64_t value)
{
	return put_digits(end_of(buffer), value, true);
}

const char *text_digits(char buffer[NUMBER_LEN], uint64_t value)
{
	return put_digits(end_of(buffer), value, false);
}

static char *put_fixed(char *end, double value, unsigned int places, bool grouped)
{
	double scale = 1;
	uint64_t scaled;

	for (unsigned int i = 0; i < places; i++)
		scale *= 10;
	scaled = (uint64_t)round(fabs(value) * scale);
	for (unsigned int i = 0; i < places; i++) {
		*--end = (char)('0' + scaled % 10);
		scaled /= 10;
	}
	if (places)
		*--end = '.';
	end = put_digits(end, scaled, grouped);
	if (value < 0)
		*--end = '-';
	return end;
}

/* The places after the point that give @digits significant ones; -1 if out of range. */
static int places_for(double value, int digits)
{
	double size = fabs(value);
	int places = digits - 1;

	if (size == 0)
		return 0;
	if (!(size >= 1e-6 && size < 1e18))
		return -1;
	for (; size >= 10 && places; places--)
		size /= 10;
	for (; size < 1; places++)
		size *= 10;
	return places;
}

const char *text_fixed(char buffer[NUMBER_LEN], double value, unsigned int places)
{
	return put_fixed(end_of(buffer), value, places, true);
}

const char *text_real(char buffer[NUMBER_LEN], double value)
{
	int places = places_for(value, fabs(value) < 10 ? 3 : 4);

	if (places >= 0)
		return put_fixed(end_of(buffer), value, places, true);
	snprintf(buffer, NUMBER_LEN, "%.3g", value);
	return buffer;
}

const char *text_decimal(char buffer[NUMBER_LEN], double value)
{
	int places = places_for(value, 15);
	char *end = end_of(buffer), *start;

	if (places < 0) {
		snprintf(buffer, NUMBER_LEN, "%.15g", value);
		return buffer;
	}
	start = put_fixed(end, value, places ?: value == 0, false);
	while (end[-1] == '0' && end[-2] != '.' && places)
		*--end = '\0';
	return start;
}
