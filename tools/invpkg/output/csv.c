// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "csv.h"
#include "text.h"

static void put_field(struct csv *csv, const char *text)
{
	if (csv->mid_row)
		putc_unlocked(',', csv->file);
	csv->mid_row = true;
	while (*text)
		putc_unlocked(*text++, csv->file);
}

/* Spreadsheets pass over leading blanks when they look for a formula. */
static bool is_formula(const char *text)
{
	char first = text[strspn(text, " \t\r\n")];

	return *text == '\t' || *text == '\r' || (first && strchr("=+-@", first));
}

/*
 * A reader can undo quoting, so line ends and tabs stay. Other controls are
 * escaped, as CSV is often printed on a terminal.
 */
static void put_quoted(FILE *file, const char *text)
{
	while (*text) {
		size_t length = strcspn(text, "\"\n\t");
		char *piece = xasprintf("%.*s", (int)length, text), *safe = text_escape(piece);

		fputs(safe, file);
		free(safe);
		free(piece);
		text += length;
		if (*text == '"')
			fputc('"', file);
		if (*text)
			fputc(*text++, file);
	}
}

void csv_text(struct csv *csv, const char *text)
{
	/* In some locales a semicolon separates the fields. */
	if (!text || (text_is_plain(text) && !strpbrk(text, "\",;") && !is_formula(text))) {
		put_field(csv, text ?: "");
		return;
	}
	put_field(csv, is_formula(text) ? "\"'" : "\"");
	put_quoted(csv->file, text);
	fputc('"', csv->file);
}

void csv_u64(struct csv *csv, uint64_t value)
{
	char number[NUMBER_LEN];

	put_field(csv, text_digits(number, value));
}

void csv_real(struct csv *csv, double value)
{
	char number[NUMBER_LEN];

	put_field(csv, isfinite(value) ? text_decimal(number, value) : "");
}

void csv_end_row(struct csv *csv)
{
	putc_unlocked('\n', csv->file);
	csv->mid_row = false;
}
