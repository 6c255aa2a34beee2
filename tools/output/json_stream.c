// SPDX-License-Identifier: GPL-2.0
/* Writes JSON as it is made, so that a document of any size costs no memory. */
#include <limits.h>
#include <math.h>
#include <string.h>

#include "json.h"
#include "util/number.h"

/*
 * Prints @value from its byte @start on. JSON lets the controls from U+0080 to
 * U+009F stand, but a terminal would obey them, so they are escaped too.
 */
static void print_value(FILE *file, struct json_object *value, size_t start)
{
	int flags = JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE;
	const char *text = json_object_to_json_string_ext(value, flags), *lead;

	if (!text)
		fatal("out of memory");
	text += start;
	while ((lead = strchr(text, 0xc2))) {
		fprintf(file, "%.*s\\u%04x", (int)(lead - text), text, (unsigned char)lead[1]);
		text = lead + 2;
	}
	fputs(text, file);
	json_object_put(value);
}

/* From the first character that may need escaping, json-c does the rest. */
static inline void print_string(FILE *file, const char *text)
{
	static const bool plain[UCHAR_MAX + 1] = {
		[' ' ... '!'] = true, ['#' ... '['] = true, [']' ... '~'] = true,
	};

	putc_unlocked('"', file);
	for (unsigned char c; plain[c = *text]; text++)
		putc_unlocked(c, file);
	if (*text)
		print_value(file, json_text(text), strlen("\""));
	else
		putc_unlocked('"', file);
}

/* For a few bytes this is quicker than fputs(). */
static void print_word(FILE *file, const char *word)
{
	while (*word)
		putc_unlocked(*word++, file);
}

/* Writes what comes before a value, and returns the file for the value itself. */
static FILE *begin_value(struct json_stream *stream, const char *key)
{
	if (stream->needs_comma)
		putc_unlocked(',', stream->file);
	if (stream->new_line)
		putc_unlocked('\n', stream->file);
	stream->needs_comma = true;
	stream->new_line = false;
	if (key) {
		print_string(stream->file, key);
		putc_unlocked(':', stream->file);
	}
	return stream->file;
}

void json_open(struct json_stream *stream, const char *key, char bracket)
{
	putc_unlocked(bracket, begin_value(stream, key));
	stream->needs_comma = false;
}

void json_close(struct json_stream *stream, char bracket)
{
	putc_unlocked(bracket, stream->file);
	stream->needs_comma = true;
}

void json_new_line(struct json_stream *stream)
{
	stream->new_line = true;
}

void json_put(struct json_stream *stream, const char *key, struct json_object *value)
{
	print_value(begin_value(stream, key), value, 0);
}

void json_put_members(struct json_stream *stream, struct json_object *object)
{
	json_object_object_foreach(object, key, value)
		json_put(stream, key, json_object_get(value));
	json_object_put(object);
}

void json_put_text(struct json_stream *stream, const char *key, const char *text)
{
	if (text)
		print_string(begin_value(stream, key), text);
	else
		json_put(stream, key, NULL);
}

void json_put_u64(struct json_stream *stream, const char *key, uint64_t value)
{
	char number[NUMBER_LEN];

	print_word(begin_value(stream, key), text_digits(number, value));
}

void json_put_real(struct json_stream *stream, const char *key, double value)
{
	char number[NUMBER_LEN];

	print_word(begin_value(stream, key), isfinite(value) ? text_decimal(number, value) : "null");
}

void json_put_bool(struct json_stream *stream, const char *key, bool value)
{
	print_word(begin_value(stream, key), value ? "true" : "false");
}

void json_stream_begin(struct json_stream *stream, FILE *file)
{
	*stream = (struct json_stream){ .file = file };
	json_open(stream, NULL, '{');
	json_put_u64(stream, "format", JSON_FORMAT);
}

static void end_array(struct json_stream *stream)
{
	if (!stream->in_array)
		return;
	if (stream->needs_comma)
		fputc('\n', stream->file);
	json_close(stream, ']');
	stream->in_array = false;
}

void json_stream_next_member(struct json_stream *stream)
{
	end_array(stream);
	json_new_line(stream);
}

void json_stream_member(struct json_stream *stream, const char *key, struct json_object *value)
{
	json_stream_next_member(stream);
	json_put(stream, key, value);
}

void json_stream_array(struct json_stream *stream, const char *key)
{
	json_stream_next_member(stream);
	json_open(stream, key, '[');
	stream->in_array = true;
}

void json_stream_item(struct json_stream *stream, struct json_object *value)
{
	json_new_line(stream);
	json_put(stream, NULL, value);
}

void json_stream_end(struct json_stream *stream)
{
	end_array(stream);
	fputs("}\n", stream->file);
}
