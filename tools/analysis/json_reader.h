/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads a JSON document of any size in bounded memory. json-c needs many times
 * a text's size for its objects, so it is given one small value at a time, and
 * only the brackets and commas between those values are read here.
 *
 *	for (size_t i = 0; json_reader_member(reader, i); i++)
 *		json_reader_value(), json_reader_skip() or an inner loop, once
 *
 * The first fault sticks. Every loop then ends, and every value is NULL.
 */
#ifndef ANALYSIS_JSON_READER_H
#define ANALYSIS_JSON_READER_H

#include <json-c/json.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct json_reader {
	/* Why reading stopped, or NULL. A caller may set it. */
	char *fault;
	/* The key of the last member, cut to fit. */
	char key[32];

	/* private: */
	FILE *file;
	struct json_tokener *tokener;
	/* The bytes from @at to @end are yet to be parsed. */
	char *buffer, *at, *end;
	/* The line of @at. */
	size_t line;
	/* For progress: the bytes read, and those of the file or 0. */
	uint64_t done, size;
};

/* A byte-order mark is passed over. */
void json_reader_begin(struct json_reader *reader, FILE *file);
/* Nothing may follow the document. Returns the fault, to be freed, or NULL. */
char *json_reader_end(struct json_reader *reader);

/* The first character of the next value, or EOF. */
int json_reader_peek(struct json_reader *reader);

/* Moves to entry @index of the array or object in view, and returns false after the last. */
bool json_reader_item(struct json_reader *reader, size_t index);
bool json_reader_member(struct json_reader *reader, size_t index);

/* The next value, which is the caller's to put. A large one is a fault. */
struct json_object *json_reader_value(struct json_reader *reader);
/* Checks the next value, whatever its size, and drops it. */
void json_reader_skip(struct json_reader *reader);

#endif
