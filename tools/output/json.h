/* SPDX-License-Identifier: GPL-2.0 */
/* JSON on json-c. Whatever is handed a json_object takes it over. */
#ifndef OUTPUT_JSON_H
#define OUTPUT_JSON_H

#include <invpkg.h>
#include <json-c/json.h>

#include "metrics/metrics.h"
#include "output.h"

#define JSON_FORMAT	1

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

/* Writes @value on a line of its own. */
void json_print(FILE *file, struct json_object *value);

/* A document that is written as it is made, so that its size costs no memory. */
struct json_stream {
	FILE *file;
	bool in_array, empty;
};

/* Starts an object whose first member is "format". Keys must need no escaping. */
void json_stream_begin(struct json_stream *stream, FILE *file);
void json_stream_member(struct json_stream *stream, const char *key, struct json_object *value);
/* The array lasts until the next member, the next array or the end. */
void json_stream_array(struct json_stream *stream, const char *key);
void json_stream_item(struct json_stream *stream, struct json_object *value);
/* An item that ends in the array @key, which takes items until json_stream_leave(). */
void json_stream_enter(struct json_stream *stream, struct json_object *object, const char *key);
void json_stream_leave(struct json_stream *stream);
void json_stream_end(struct json_stream *stream);

/* Adds "counts", "metrics" and, if @core_types, "core_types" to @object. */
void json_add_counts(struct json_object *object, const struct counts *counts, bool core_types);
/* The same at a fifth of the cost, for members that will only be printed. */
void json_add_opaque_counts(struct json_object *object, const struct counts *counts,
			    bool core_types);
/* A process or a thread with opaque counts. Only the row's header is read. */
struct json_object *json_task(const struct invpkg_row *row, const struct counts *counts);

/* Every field of the machine under its own name. */
struct json_object *json_machine(const struct machine *machine);
/* [{"key", "group"}], as plan_add_slot() takes them. */
struct json_object *json_slots(const struct plan *plan);
/* For each slot, for each core type: [value, counted, run, shared]. Only shared can be null. */
#define JSON_CELL_SHARED	3
struct json_object *json_cells(const struct counts *counts);

#endif
