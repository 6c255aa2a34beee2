// SPDX-License-Identifier: GPL-2.0
/* Writes CSV fields, quoted so that no spreadsheet takes them for formulas. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "csv.h"
#include "util/number.h"
#include "util/text.h"

static void put_field(struct csv *csv, const char *text)
{
	if (csv->mid_row)
		putc_unlocked(',', csv->file);
	csv->mid_row = true;
	if (*text)
		fputs_unlocked(text, csv->file);
}

/* Spreadsheets pass over leading blanks when they look for a formula. */
static bool is_formula(const char *text)
{
	if (*text == '\t' || *text == '\r')
		return true;
	while (isspace((unsigned char)*text))
		text++;
	return *text == '=' || *text == '+' || *text == '-' || *text == '@';
}

/* In some locales a semicolon separates the fields. */
static bool needs_quotes(const char *text)
{
	while (*text >= ' ' && *text <= '~' && *text != '"' && *text != ',' && *text != ';')
		text++;
	return *text;
}

/*
 * A reader can undo quoting, so line ends and tabs stay. Other controls are
 * escaped, as CSV is often printed on a terminal.
 */
static void put_quoted(FILE *file, const char *text)
{
	if (text_is_plain(text) && !strchr(text, '"')) {
		fputs_unlocked(text, file);
		return;
	}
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
	if (!text || !*text || (!needs_quotes(text) && !is_formula(text))) {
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
