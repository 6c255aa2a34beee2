// SPDX-License-Identifier: GPL-2.0
/* Writes a result as one JSON document, or a live result as one object a line. */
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
	if (!total->whole_gpu)
		return;
	json_stream_next_member(&result->json);
	json_open(&result->json, "whole_gpu", '{');
	json_put_figures(&result->json, &(struct json_figures){ .counts = total->whole_gpu });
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
static void open_entry(struct json_stream *stream, const struct entry *entry)
{
	const struct result_item *item = entry->item;

	json_open(stream, NULL, '{');
	if (entry->task) {
		json_put_task(stream, entry->task, entry->counts);
		if (entry->cgroup)
			json_put_text(stream, "cgroup_path", entry->cgroup);
		return;
	}
	if (item) {
		struct json_object *members = item->json ? json_object_get(item->json) : json_dict();

		json_set_text(members, "name", item->name);
		if (item->detail)
			json_set_text(members, "detail", item->detail);
		json_put_members(stream, members);
	}
	if (!item || entry->end_ns) {
		json_put_u64(stream, "start_ns", entry->start_ns);
		json_put_u64(stream, "end_ns", entry->end_ns);
	}
	json_put_figures(stream, &(struct json_figures){
		.counts = entry->counts,
		.core_types = entry->counts->plan->machine.nr_core_types > 1,
	});
}

static void write_entry(struct result *result, const struct entry *entry)
{
	bool thread = entry->task && entry->task->kind == INVPKG_ROW_THREAD;
	struct json_stream *stream = &result->json;

	if (!stream->file) {
		open_entry(&(struct json_stream){ .file = result->output->file }, entry);
		fputs("}\n", result->output->file);
		return;
	}
	if (!thread)
		leave_process(result);
	json_new_line(stream);
	open_entry(stream, entry);
	if (entry->task && !thread) {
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

const struct result_writer json_writer = {
	.begin		= begin,
	.total		= write_total,
	.begin_section	= begin_section,
	.entry		= write_entry,
	.end_section	= leave_process,
	.end		= end,
};
