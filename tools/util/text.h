/* SPDX-License-Identifier: GPL-2.0 */
/* Text that is safe to show. */
#ifndef UTIL_TEXT_H
#define UTIL_TEXT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/*
 * For a terminal: control characters, those that reorder text, and bytes that
 * are not UTF-8 become \xNN. free() the result.
 */
char *text_escape(const char *text);
/* Likewise for all that is not ASCII. */
char *text_escape_ascii(const char *text);

/* For formats with their own quoting: bytes that are not UTF-8 become U+FFFD. */
char *text_utf8(const char *text);

/* Printable ASCII, which both of those leave as it is. */
bool text_is_plain(const char *text);

/* Prints a paragraph, escaped, wrapped at 80 columns and indented by @indent. */
void text_paragraph(FILE *file, unsigned int indent, const char *text);

#define NUMBER_LEN	32

/* "1,234,567", in any locale. Returns a pointer into @buffer. */
const char *text_count(char buffer[NUMBER_LEN], uint64_t value);

/* "1,234", "12.34" or "0.00123": at least three significant digits. */
const char *text_real(char buffer[NUMBER_LEN], double value);
/* "1,234.500": @value must be far below 2^64 when shifted by @places. */
const char *text_fixed(char buffer[NUMBER_LEN], double value, unsigned int places);

/* For programs: "1234567", and "0.5" or "2.0" to 15 significant digits. */
const char *text_digits(char buffer[NUMBER_LEN], uint64_t value);
const char *text_decimal(char buffer[NUMBER_LEN], double value);

#endif
