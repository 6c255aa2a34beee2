// SPDX-License-Identifier: GPL-2.0
/* A result as one JSON document, or when live as an object a line. */
#include "writer.h"

static void begin(struct result *result)
{
	if (result->flags & RESULT_LIVE)
		return;
	json_stream_begin(&result->json, result->output->file);
	json_stream_member(&result->json, "machine", json_machine(&result->plan->machine));
}

static void write_total(struct result *result, const struct total *total)
{
	if (!result->json.file)
		return;
	json_stream_next_member(&result->json);
	json_open(&result->json, "total", '{');
	json_put_figures(&result->json, &(struct json_figures){
		.counts = total->counts, .runs = total->runs, .nr_runs = total->nr_runs,
		.core_types = true,
	});
	json_close(&result->json, '}');
}

static void begin_section(struct result *result, const char *key)
{
	if (result->json.file)
		json_stream_array(&result->json, key);
}

static void leave_process(struct result *result)
{
	if (!result->in_process)
		return;
	json_close(&result->json, ']');
	json_close(&result->json, '}');
	result->in_process = false;
}

/* The object is left open, as a process may go on with its threads. */
static void open_record(struct json_stream *stream, const struct record *record)
{
	const struct result_item *item = record->item;

	json_open(stream, NULL, '{');
	if (record->task) {
		json_put_task(stream, record->task, record->counts);
		return;
	}
	if (item) {
		struct json_object *members = item->json ? json_object_get(item->json) : json_dict();

		json_set_text(members, "name", item->name);
		if (item->detail)
			json_set_text(members, "detail", item->detail);
		json_put_members(stream, members);
	} else {
		json_put_u64(stream, "start_ns", record->start_ns);
		json_put_u64(stream, "end_ns", record->end_ns);
	}
	json_put_figures(stream, &(struct json_figures){
		.counts = record->counts,
		.core_types = record->counts->plan->machine.nr_core_types > 1,
	});
}

static void write_record(struct result *result, const struct record *record)
{
	bool thread = record->task && record->task->kind == INVPKG_ROW_THREAD;
	struct json_stream *stream = &result->json;

	if (!stream->file) {
		open_record(&(struct json_stream){ .file = result->output->file }, record);
		fputs("}\n", result->output->file);
		return;
	}
	if (!thread)
		leave_process(result);
	json_new_line(stream);
	open_record(stream, record);
	if (record->task && !thread) {
		json_new_line(stream);
		json_open(stream, "threads", '[');
		result->in_process = true;
	} else {
		json_close(stream, '}');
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
