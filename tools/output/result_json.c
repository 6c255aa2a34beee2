// SPDX-License-Identifier: GPL-2.0
/* A result as one JSON document, or when live as an object a line. */
#include <math.h>

#include "writer.h"

static void begin(struct result *result)
{
	if (result->flags & RESULT_LIVE)
		return;
	json_stream_begin(&result->json, result->output->file);
	json_stream_member(&result->json, "machine", json_machine(&result->plan->machine));
}

static void add_spread(const struct result *result, const struct total *total,
		       struct json_object *object)
{
	for (unsigned int i = 0; i < result->nr_quantities; i++) {
		const struct quantity *quantity = &result->quantities[i];
		struct json_object *all = json_object_object_get(object,
								 quantity->event ? "counts" : "metrics");
		double stddev = quantity_stddev(quantity, total);

		if (!isnan(stddev))
			json_set_real(json_object_object_get(all, quantity_key(quantity)), "stddev", stddev);
	}
}

static void write_total(struct result *result, const struct total *total)
{
	struct json_object *object = json_dict();

	if (total->nr_runs > 1) {
		json_add_counts(object, total->counts, true);
		add_spread(result, total, object);
	} else {
		json_add_opaque_counts(object, total->counts, true);
	}
	result_json(result, "total", object);
}

static void begin_section(struct result *result, const char *key)
{
	if (result->json.file)
		json_stream_array(&result->json, key);
}

static void leave_process(struct result *result)
{
	if (result->in_process)
		json_stream_leave(&result->json);
	result->in_process = false;
}

static struct json_object *json_record(const struct result *result, const struct record *record)
{
	const struct result_item *item = record->item;
	struct json_object *object;

	if (record->task)
		return json_task(record->task, record->counts);

	object = item && item->json ? json_object_get(item->json) : json_dict();
	if (item) {
		json_set_text(object, "name", item->name);
		if (item->detail)
			json_set_text(object, "detail", item->detail);
	} else {
		json_set_u64(object, "start_ns", record->start_ns);
		json_set_u64(object, "end_ns", record->end_ns);
	}
	json_add_opaque_counts(object, record->counts, result->plan->machine.nr_core_types > 1);
	return object;
}

static void write_record(struct result *result, const struct record *record)
{
	struct json_object *object = json_record(result, record);
	bool thread = record->task && record->task->kind == INVPKG_ROW_THREAD;

	if (!result->json.file) {
		json_print(result->output->file, object);
		return;
	}
	if (!thread)
		leave_process(result);
	if (record->task && !thread) {
		json_stream_enter(&result->json, object, "threads");
		result->in_process = true;
	} else {
		json_stream_item(&result->json, object);
	}
}

static void end(struct result *result)
{
	if (!result->json.file) {
		notes_to_stderr(result);
		return;
	}
	json_stream_array(&result->json, "notes");
	for (unsigned int i = 0; i < result->nr_notes; i++)
		json_stream_item(&result->json, json_text(result->notes[i]));
	json_stream_end(&result->json);
}

const struct writer json_writer = {
	.begin		= begin,
	.total		= write_total,
	.begin_section	= begin_section,
	.record		= write_record,
	.end_section	= leave_process,
	.end		= end,
};
