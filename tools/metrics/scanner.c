// SPDX-License-Identifier: GPL-2.0
/* Splits a data file into lines and words, and names the line of any fault. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "failure.h"
#include "scanner.h"

#define BYTE_ORDER_MARK	"\xef\xbb\xbf"

char *lower_case(char *text)
{
	for (char *c = text; *c; c++)
		if (*c >= 'A' && *c <= 'Z')
			*c += 'a' - 'A';
	return text;
}

char *trim_blanks(char *text)
{
	char *end = text + strlen(text);

	while (end > text && end[-1] == ' ')
		*--end = '\0';
	return text + strspn(text, " ");
}

char *scanner_word(struct scanner *scanner)
{
	char *word = scanner->rest, *end = strchrnul(word, ' ');

	if (!*word)
		return NULL;
	scanner->rest = end + strspn(end, " ");
	*end = '\0';
	return word;
}

char *scanner_text(struct scanner *scanner)
{
	char *text = scanner->rest;

	scanner->rest += strlen(text);
	return text;
}

int word_to_name(char *word, const char **name)
{
	size_t len = 0;

	if (!word || !*word)
		return failure("a name is missing");
	lower_case(word);
	while ((word[len] >= 'a' && word[len] <= 'z') || word[len] == '_' ||
	       (len && word[len] >= '0' && word[len] <= '9'))
		len++;
	if (word[len])
		return failure("'%.80s' is not a name: use a letter, then letters, digits and _",
			       word);
	if (len > SCANNER_MAX_NAME)
		return failure("a name has at most %d characters", SCANNER_MAX_NAME);
	*name = word;
	return 0;
}

int scanner_name(struct scanner *scanner, const char **name)
{
	return word_to_name(scanner_word(scanner), name);
}

int scanner_assignment(struct scanner *scanner, char **left)
{
	char *text = scanner->rest, *equals = strchr(text, '=');

	if (!equals || equals == text)
		return failure("expected NAME = FORMULA");
	*equals = '\0';
	*left = trim_blanks(text);
	scanner->rest = trim_blanks(equals + 1);
	return 0;
}

int word_to_number(const char *word, int base, unsigned int max, unsigned int *number)
{
	unsigned long value;
	char *end;

	if (!word)
		return failure("a number is missing");
	value = strtoul(word, &end, base);
	if (!isxdigit((unsigned char)*word) || *end)
		return failure("'%.80s' is not a %s number", word,
			       base == 16 ? "hexadecimal" : "whole");
	if (value > max)
		return failure(base == 16 ? "%.80s is above the limit of %x" :
			       "%.80s is above the limit of %u", word, max);
	*number = value;
	return 0;
}

/*
 * Make tabs and no-break spaces plain, and cut off a comment. Refuse controls,
 * C1 included, since titles and notes are printed as they stand.
 */
static int clean(char *line)
{
	unsigned char *from = (unsigned char *)line, *to;

	for (to = from; *from; from++) {
		bool no_break = from[0] == 0xc2 && from[1] == 0xa0;

		if (*from == '#' && (to == (unsigned char *)line || to[-1] == ' '))
			break;
		if ((*from < ' ' && *from != '\t') || *from == 0x7f ||
		    (from[0] == 0xc2 && from[1] < 0xa0))
			return failure("a control character");
		*to++ = no_break || *from == '\t' ? ' ' : *from;
		from += no_break;
	}
	*to = '\0';
	return 0;
}

static int unknown_keyword(const char *word, const struct keyword *keywords)
{
	struct nearest nearest = { .typed = word };

	for (; keywords->name; keywords++)
		nearest_offer(&nearest, "", keywords->name);
	return failure("unknown keyword '%.80s'; the nearest is '%s'", word, nearest.best);
}

static int parse_line(struct scanner *scanner, char *line, const struct keyword *keywords)
{
	const struct keyword *keyword = keywords;
	char *word;
	int ret;

	if (clean(line))
		return -EINVAL;
	scanner->rest = trim_blanks(line);
	word = scanner_word(scanner);
	if (!word)
		return 0;
	while (keyword->name && strcasecmp(keyword->name, word))
		keyword++;
	if (!keyword->name)
		return unknown_keyword(word, keywords);
	if (!keyword->bare && !*scanner->rest)
		return failure("'%s' needs a value", keyword->name);
	ret = keyword->parse(scanner);
	if (!ret && *scanner->rest)
		return failure("unexpected '%.80s'", scanner->rest);
	return ret;
}

int scanner_run(struct scanner *scanner, const struct datafile *file,
		const struct keyword *keywords)
{
	char *next = arena_strdup(scanner->arena, file->text);

	scanner->builtin = file->builtin;
	if (!strncmp(next, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		next += strlen(BYTE_ORDER_MARK);
	for (scanner->line = 1; *next; scanner->line++) {
		size_t len = strcspn(next, "\r\n");
		char *line = next;

		if (len > SCANNER_MAX_LINE)
			return failure("%s:%u: a line has at most %d bytes", file->path,
				       scanner->line, SCANNER_MAX_LINE);
		next += len;
		next += *next == '\r';
		next += *next == '\n';
		line[len] = '\0';
		if (parse_line(scanner, line, keywords))
			return failure("%s:%u: %s", file->path, scanner->line, error_message());
	}
	return 0;
}
