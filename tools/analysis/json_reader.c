// SPDX-License-Identifier: GPL-2.0
/* Feeds json-c a document, one value at a time. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "json_reader.h"
#include "util/progress.h"
#include "util/util.h"

/* A target can be one argument of 128 KB, in which every byte needs an escape. */
#define MAX_SCALAR	((size_t)1024 * 1024)
/* json-c takes 270 times this for the worst text, an array of empty objects. */
#define MAX_CONTAINER	((size_t)128 * 1024)
#define BUFFER_SIZE	(2 * MAX_SCALAR)
#define BOM		"\xef\xbb\xbf"

#define fail(reader, ...) ((reader)->fault = (reader)->fault ?: xasprintf(__VA_ARGS__))

/* Afterwards the buffer holds the whole of the next value, if that is within the limits. */
static void refill(struct json_reader *reader)
{
	size_t left = reader->end - reader->at, got;

	if (left > MAX_SCALAR || feof(reader->file) || reader->fault)
		return;
	reader->at = memmove(reader->buffer, reader->at, left);
	got = fread(reader->at + left, 1, BUFFER_SIZE - left, reader->file);
	if (ferror(reader->file))
		fail(reader, "%m");
	reader->end = reader->at + left + got;
	reader->done += got;
	progress("reading", reader->done, reader->size);
}

static void advance(struct json_reader *reader, size_t length)
{
	const char *stop = reader->at + length;

	for (const char *at = reader->at; (at = memchr(at, '\n', stop - at)); at++)
		reader->line++;
	reader->at += length;
}

void json_reader_begin(struct json_reader *reader, FILE *file)
{
	char *buffer = xreallocarray(NULL, BUFFER_SIZE, 1);
	struct stat status;

	*reader = (struct json_reader){
		.file = file, .tokener = json_tokener_new(), .line = 1,
		.buffer = buffer, .at = buffer, .end = buffer,
		.size = fstat(fileno(file), &status) ? 0 : status.st_size,
	};
	if (!reader->tokener)
		fatal("out of memory");
	refill(reader);
	if (reader->done >= strlen(BOM) && !memcmp(buffer, BOM, strlen(BOM)))
		advance(reader, strlen(BOM));
	else if (reader->done >= 2 && (!memcmp(buffer, "\xff\xfe", 2) || !memcmp(buffer, "\xfe\xff", 2)))
		fail(reader, "it is in UTF-16; save it as UTF-8");
}

char *json_reader_end(struct json_reader *reader)
{
	if (json_reader_peek(reader) != EOF)
		fail(reader, "line %zu: more follows the result; give each its own file", reader->line);
	json_tokener_free(reader->tokener);
	free(reader->buffer);
	return reader->fault;
}

int json_reader_peek(struct json_reader *reader)
{
	for (refill(reader); reader->at < reader->end && !reader->fault; refill(reader)) {
		if (!isspace((unsigned char)*reader->at))
			return (unsigned char)*reader->at;
		advance(reader, 1);
	}
	return EOF;
}

static void cut_short(struct json_reader *reader)
{
	fail(reader, "it is cut short: the JSON does not end");
}

static bool accept(struct json_reader *reader, char character)
{
	bool found = json_reader_peek(reader) == character;

	reader->at += found;
	return found;
}

static void complain(struct json_reader *reader, const char *what)
{
	if (json_reader_peek(reader) == EOF)
		cut_short(reader);
	fail(reader, "line %zu: bad JSON: %s expected", reader->line, what);
}

static bool is_container(int first)
{
	return first == '[' || first == '{';
}

static size_t limit_for(int first)
{
	return is_container(first) ? MAX_CONTAINER : MAX_SCALAR;
}

/* Returns false, and takes nothing from the buffer, if the value is too large. */
static bool parse(struct json_reader *reader, struct json_object **value)
{
	size_t limit = limit_for(json_reader_peek(reader));
	size_t length = MIN(limit, (size_t)(reader->end - reader->at));
	enum json_tokener_error error;

	*value = NULL;
	if (reader->fault)
		return true;
	json_tokener_reset(reader->tokener);
	*value = json_tokener_parse_ex(reader->tokener, reader->at, (int)length);
	error = json_tokener_get_error(reader->tokener);
	if (error == json_tokener_continue && length == limit)
		return false;
	advance(reader, MIN(json_tokener_get_parse_end(reader->tokener), length));
	if (error == json_tokener_continue)
		cut_short(reader);
	else if (error != json_tokener_success)
		fail(reader, "line %zu: bad JSON: %s", reader->line, json_tokener_error_desc(error));
	return true;
}

static void too_large(struct json_reader *reader)
{
	fail(reader, "line %zu: a value in \"%s\" is over the limit of %zu KB", reader->line,
	     reader->key, limit_for(json_reader_peek(reader)) / 1024);
}

struct json_object *json_reader_value(struct json_reader *reader)
{
	struct json_object *value;

	if (!parse(reader, &value))
		too_large(reader);
	return value;
}

/* Like json-c, this allows a comma after the last entry. */
static bool next_entry(struct json_reader *reader, size_t index, char open, char close)
{
	bool parted = accept(reader, index ? ',' : open);

	if ((parted || index) && accept(reader, close))
		return false;
	if (!parted)
		complain(reader, index ? "a comma" : open == '[' ? "an array" : "an object");
	return !reader->fault;
}

bool json_reader_item(struct json_reader *reader, size_t index)
{
	return next_entry(reader, index, '[', ']');
}

bool json_reader_member(struct json_reader *reader, size_t index)
{
	struct json_object *key;

	if (!next_entry(reader, index, '{', '}'))
		return false;
	if (json_reader_peek(reader) != '"')
		complain(reader, "a key in quotes");
	key = json_reader_value(reader);
	snprintf(reader->key, sizeof(reader->key), "%s", json_object_get_string(key) ?: "");
	json_object_put(key);
	if (!accept(reader, ':'))
		complain(reader, "a colon");
	return !reader->fault;
}

static void skip(struct json_reader *reader, unsigned int depth)
{
	int first = json_reader_peek(reader);
	struct json_object *value;

	if (parse(reader, &value)) {
		json_object_put(value);
	} else if (!is_container(first) || depth == JSON_TOKENER_DEFAULT_DEPTH) {
		too_large(reader);
	} else {
		for (size_t i = 0; (first == '[' ? json_reader_item : json_reader_member)(reader, i); i++)
			skip(reader, depth + 1);
	}
}

void json_reader_skip(struct json_reader *reader)
{
	skip(reader, 0);
}
