// SPDX-License-Identifier: GPL-2.0
/* Values and documents. json_objects.c and json_figures.c have what is in them. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "json.h"
#include "util/number.h"
#include "util/text.h"

static struct json_object *made(struct json_object *value)
{
	if (!value)
		fatal("out of memory");
	return value;
}

struct json_object *json_dict(void)
{
	return made(json_object_new_object());
}

struct json_object *json_list(void)
{
	return made(json_object_new_array_ext(4));
}

struct json_object *json_text(const char *text)
{
	struct json_object *string;
	char *valid;

	if (!text)
		return NULL;
	if (text_is_plain(text))
		return made(json_object_new_string(text));
	valid = text_utf8(text);
	string = made(json_object_new_string(valid));
	free(valid);
	return string;
}

struct json_object *json_real(double value)
{
	char number[NUMBER_LEN];

	if (!isfinite(value))
		return NULL;
	return made(json_object_new_double_s(value, text_decimal(number, value)));
}

void json_set(struct json_object *object, const char *key, struct json_object *value)
{
	if (json_object_object_add_ex(made(object), key, value, JSON_C_OBJECT_KEY_IS_CONSTANT))
		fatal("out of memory");
}

void json_set_text(struct json_object *object, const char *key, const char *text)
{
	json_set(object, key, json_text(text));
}

void json_set_int(struct json_object *object, const char *key, int64_t value)
{
	json_set(object, key, made(json_object_new_int64(value)));
}

void json_set_u64(struct json_object *object, const char *key, uint64_t value)
{
	json_set(object, key, made(json_object_new_uint64(value)));
}

void json_set_real(struct json_object *object, const char *key, double value)
{
	json_set(object, key, json_real(value));
}

void json_set_bool(struct json_object *object, const char *key, bool value)
{
	json_set(object, key, made(json_object_new_boolean(value)));
}

/*
 * Writes all but the last @cut bytes of @value. JSON lets the controls from
 * U+0080 to U+009F stand, but a terminal would obey them.
 */
static void put(FILE *file, struct json_object *value, size_t cut)
{
	int flags = JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE;
	const char *text, *lead;
	size_t length;

	text = json_object_to_json_string_length(value, flags, &length);
	if (!text)
		fatal("out of memory");
	length -= cut;
	while ((lead = memchr(text, 0xc2, length))) {
		fwrite(text, 1, lead - text, file);
		fprintf(file, "\\u%04x", (unsigned char)lead[1]);
		length -= lead + 2 - text;
		text = lead + 2;
	}
	fwrite(text, 1, length, file);
	json_object_put(value);
}

void json_print(FILE *file, struct json_object *value)
{
	put(file, value, 0);
	fputc('\n', file);
}

void json_stream_begin(struct json_stream *stream, FILE *file)
{
	*stream = (struct json_stream){ .file = file };
	fprintf(file, "{\"format\":%d", JSON_FORMAT);
}

static void end_array(struct json_stream *stream)
{
	if (stream->in_array)
		fputs(stream->empty ? "]" : "\n]", stream->file);
	stream->in_array = false;
}

static void put_key(struct json_stream *stream, const char *key)
{
	fputs(",\n\"", stream->file);
	fputs(key, stream->file);
	fputs("\":", stream->file);
}

void json_stream_member(struct json_stream *stream, const char *key, struct json_object *value)
{
	end_array(stream);
	put_key(stream, key);
	put(stream->file, value, 0);
}

static void begin_array(struct json_stream *stream, const char *key)
{
	put_key(stream, key);
	fputc('[', stream->file);
	stream->in_array = true;
	stream->empty = true;
}

void json_stream_array(struct json_stream *stream, const char *key)
{
	end_array(stream);
	begin_array(stream, key);
}

static void put_item(struct json_stream *stream, struct json_object *value, size_t cut)
{
	fputs(stream->empty ? "\n" : ",\n", stream->file);
	put(stream->file, value, cut);
	stream->empty = false;
}

void json_stream_item(struct json_stream *stream, struct json_object *value)
{
	put_item(stream, value, 0);
}

void json_stream_enter(struct json_stream *stream, struct json_object *object, const char *key)
{
	put_item(stream, object, strlen("}"));
	begin_array(stream, key);
}

void json_stream_leave(struct json_stream *stream)
{
	fputs("]}", stream->file);
	stream->empty = false;
}

void json_stream_end(struct json_stream *stream)
{
	end_array(stream);
	fputs("}\n", stream->file);
}
