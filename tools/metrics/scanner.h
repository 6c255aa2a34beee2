/* SPDX-License-Identifier: GPL-2.0 */
/* The scanner reads the syntax of all data files: a keyword, then the rest of the line. */
#ifndef METRICS_SCANNER_H
#define METRICS_SCANNER_H

#include "datafile.h"

#define SCANNER_MAX_LINE		1000
#define SCANNER_MAX_NAME		63

struct scanner {
	struct arena **arena;
	bool builtin;
	unsigned int line;
	/* What is left of the line, without blanks at either end. */
	char *rest;
};

struct keyword {
	const char *name;
	/* @scanner->rest is not empty. Fail with the cause alone. */
	int (*parse)(struct scanner *scanner);
	/* It takes no value. */
	bool bare;
};

/* Call a parser for each line. @keywords ends with a NULL name. */
int scanner_run(struct scanner *scanner, const struct datafile *file,
		const struct keyword *keywords);

/* Each takes from @scanner->rest. The strings live in the arena. */
char *scanner_word(struct scanner *scanner);
char *scanner_text(struct scanner *scanner);
int scanner_name(struct scanner *scanner, const char **name);
/* "NAME = ", as before a formula. */
int scanner_assignment(struct scanner *scanner, char **left);

int word_to_name(char *word, const char **name);
int word_to_number(const char *word, int base, unsigned int max, unsigned int *number);
char *lower_case(char *text);
char *trim_blanks(char *text);

#endif
