/* SPDX-License-Identifier: GPL-2.0 */
/* Text that is safe to show. */
#ifndef UTIL_TEXT_H
#define UTIL_TEXT_H

#include <stdbool.h>
#include <stdio.h>

/*
 * For a terminal: control characters, those that reorder text, and bytes that
 * are not UTF-8 become \xNN. free() the result.
 */
char *text_escape(const char *text);
/* This also escapes every character that is not ASCII. */
char *text_escape_ascii(const char *text);

/* This is for formats with their own quoting. Bytes that are not UTF-8 become U+FFFD. */
char *text_utf8(const char *text);

/* Tells whether @text is all printable ASCII, which none of the above changes. */
bool text_is_plain(const char *text);

/* Returns the columns that escaped @text takes in a terminal. */
size_t text_width(const char *text);

/* Returns the ending of a regular noun that follows @count. */
static inline const char *text_plural(unsigned long long count)
{
	return count == 1 ? "" : "s";
}

/* Returns the wording that suits @count. */
static inline const char *text_for_count(unsigned long long count, const char *one, const char *many)
{
	return count == 1 ? one : many;
}

/* Turns blanks of @text into line breaks, so that its lines fit @width, and returns it. */
char *text_wrap(char *text, size_t width);
/* Prints a paragraph, escaped, wrapped at 80 columns and indented by @indent. */
void text_paragraph(FILE *file, unsigned int indent, const char *text);

#endif
