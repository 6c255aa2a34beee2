/* SPDX-License-Identifier: GPL-2.0 */
/*
 * JSON values are built with json-c, and documents are written as a stream. A
 * function that is handed a json_object takes over the reference.
 */
#ifndef OUTPUT_JSON_H
#define OUTPUT_JSON_H

#include <invpkg.h>
#include <json-c/json.h>

#include "analysis/json_format.h"
#include "metrics/metrics.h"
#include "output.h"

/* An empty object, and an empty array. */
struct json_object *json_dict(void);
struct json_object *json_list(void);

/* A string that is valid UTF-8 whatever @text holds; null for NULL. */
struct json_object *json_text(const char *text);
/* A number in its short form; null if it is not finite. */
struct json_object *json_real(double value);

/* @key must be valid UTF-8 and outlive @object. */
void json_set(struct json_object *object, const char *key, struct json_object *value);
void json_set_text(struct json_object *object, const char *key, const char *text);
void json_set_int(struct json_object *object, const char *key, int64_t value);
void json_set_u64(struct json_object *object, const char *key, uint64_t value);
void json_set_real(struct json_object *object, const char *key, double value);
void json_set_bool(struct json_object *object, const char *key, bool value);

/* A document that is written as it is made. To start one, zero all but @file. */
struct json_stream {
	FILE *file;
	bool needs_comma, new_line, in_array;
};

/* These write one value. @key is NULL unless the value is a member of an object. */
void json_put(struct json_stream *stream, const char *key, struct json_object *value);
void json_put_text(struct json_stream *stream, const char *key, const char *text);
void json_put_u64(struct json_stream *stream, const char *key, uint64_t value);
void json_put_real(struct json_stream *stream, const char *key, double value);
void json_put_bool(struct json_stream *stream, const char *key, bool value);
/* Adds the members of @object to the object that is open. */
void json_put_members(struct json_stream *stream, struct json_object *object);

/* These begin and end an object or an array, as @bracket says. */
void json_open(struct json_stream *stream, const char *key, char bracket);
void json_close(struct json_stream *stream, char bracket);
/* Makes the next value start a line. */
void json_new_line(struct json_stream *stream);

/* These write a whole document: an object that starts with "format", with a member a line. */
void json_stream_begin(struct json_stream *stream, FILE *file);
void json_stream_member(struct json_stream *stream, const char *key, struct json_object *value);
/* Prepares for a member that the caller writes with json_open(). */
void json_stream_next_member(struct json_stream *stream);
/* The array has an item a line, and lasts until the next member or the end. */
void json_stream_array(struct json_stream *stream, const char *key);
void json_stream_item(struct json_stream *stream, struct json_object *value);
void json_stream_end(struct json_stream *stream);

struct json_figures {
	const struct counts *counts;
	/* If this is set, it gives each figure that @counts lacks. Its plan may differ. */
	const struct counts *fallback;
	/* If @counts is the mean of these, each figure gains "stddev". */
	struct counts *const *runs;
	unsigned int nr_runs;
	bool core_types;
};

/* Adds "counts", "metrics" and, if it is asked for, "core_types" to the open object. */
void json_put_figures(struct json_stream *stream, const struct json_figures *figures);
/* Adds the members of a process or a thread. Only the row's header is read. */
void json_put_task(struct json_stream *stream, const struct invpkg_row *row,
		   const struct counts *counts);

/* Every field of the machine under its own name. */
struct json_object *json_machine(const struct machine *machine);
/* [{"key", "group"}], as plan_add_slot() takes them. */
struct json_object *json_slots(const struct plan *plan);
/* For each slot, for each core type: [value, counted, run, shared]. Only shared can be null. */
#define JSON_CELL_SHARED	3
struct json_object *json_cells(const struct counts *counts);

#endif
