/* SPDX-License-Identifier: GPL-2.0 */
/* The syntax that all data files share: a keyword, then the rest of the line. */
#ifndef METRICS_READER_H
#define METRICS_READER_H

#include "datafile.h"

#define READER_MAX_LINE		1000
#define READER_MAX_NAME		63

struct reader {
	struct arena **arena;
	bool builtin;
	unsigned int line;
	/* What is left of the line, without blanks at either end. */
	char *rest;
};

struct keyword {
	const char *name;
	/* @reader->rest is not empty. Fail with the cause alone. */
	int (*parse)(struct reader *reader);
	/* It takes no value. */
	bool bare;
};

/* Call a parser for each line. @keywords ends with a NULL name. */
int reader_run(struct reader *reader, const struct datafile *file,
	       const struct keyword *keywords);

/* Each takes from @reader->rest. The strings live in the arena. */
char *reader_word(struct reader *reader);
char *reader_text(struct reader *reader);
int reader_name(struct reader *reader, const char **name);
/* "NAME = ", as before a formula. */
int reader_assignment(struct reader *reader, char **left);

int word_to_name(char *word, const char **name);
int word_to_number(const char *word, int base, unsigned int max, unsigned int *number);
char *lower_case(char *text);
char *trim_blanks(char *text);

#endif
