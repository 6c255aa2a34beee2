// SPDX-License-Identifier: GPL-2.0
/* Takes the pieces of a result in order, and hands them to the writer of its format. */
#include <stdlib.h>

#include "metrics/whole_gpu.h"
#include "source/rows.h"
#include "writer.h"

static void list_quantities(struct result *result)
{
	struct quantity_walk walk = { .plan = result->plan };
	struct quantity quantity;

	while (next_event(&walk, &quantity) || next_metric(&walk, &quantity))
		*ARRAY_APPEND(result->quantities, result->nr_quantities) = quantity;
}

struct result *result_begin(struct output *output, const struct plan *plan, unsigned int flags)
{
	static const struct result_writer *const writers[] = {
		[OUTPUT_TABLE]	= &text_writer,
		[OUTPUT_JSON]	= &json_writer,
		[OUTPUT_CSV]	= &csv_writer,
		[OUTPUT_PERF_CSV] = &perf_writer,
		[OUTPUT_PERF_JSON] = &perf_writer,
	};
	struct result *result = xcalloc(1, sizeof(*result));

	result->writer = writers[output->format];
	result->output = output;
	result->plan = plan;
	result->flags = flags;
	result->printed = flags & RESULT_CONTINUES && output->format == OUTPUT_TABLE;
	list_quantities(result);
	if (result->writer->begin)
		result->writer->begin(result);
	return result;
}

static void end_section(struct result *result)
{
	if (result->noun && result->writer->end_section)
		result->writer->end_section(result);
	free(result->noun);
	result->noun = NULL;
	result->sum = NULL;
}

void result_end(struct result *result)
{
	end_section(result);
	result->writer->end(result);
	for (unsigned int i = 0; i < result->nr_notes; i++)
		free(result->notes[i]);
	free(result->notes);
	free(result->quantities);
	free(result);
}

struct json_stream *result_json_stream(struct result *result)
{
	end_section(result);
	json_stream_next_member(&result->json);
	return &result->json;
}

void result_json(struct result *result, const char *key, struct json_object *value)
{
	if (result->json.file)
		json_put(result_json_stream(result), key, value);
	else
		json_object_put(value);
}

void result_mean(struct result *result, const char *title, const struct counts *mean,
		 struct counts *const *runs, unsigned int nr_runs)
{
	struct counts *whole_gpu = counts_need_whole_gpu(mean) ? counts_dup(mean) : NULL;

	if (whole_gpu)
		counts_to_whole_gpu(whole_gpu);
	end_section(result);
	result->writer->total(result, &(struct total){ title, mean, runs, nr_runs, whole_gpu });
	free(whole_gpu);
}

void result_total(struct result *result, const char *title, const struct counts *total)
{
	result_mean(result, title, total, NULL, 0);
}

void result_section(struct result *result, const char *key, const char *noun)
{
	end_section(result);
	result->noun = xstrdup(noun);
	if (result->writer->begin_section)
		result->writer->begin_section(result, key);
}

void result_section_sum(struct result *result, const struct counts *sum, bool threads)
{
	result->sum = sum;
	result->threads = threads;
}

void result_task_in(struct result *result, const struct invpkg_row *row, const char *cgroup,
		    const struct counts *counts)
{
	if (row_kind_name(row))
		result->writer->entry(result, &(struct entry){
			.task = row, .cgroup = cgroup, .counts = counts,
		});
}

void result_task(struct result *result, const struct invpkg_row *row,
		 const struct counts *counts)
{
	result_task_in(result, row, NULL, counts);
}

void result_item(struct result *result, const struct result_item *item,
		 const struct counts *counts)
{
	result->writer->entry(result, &(struct entry){ .item = item, .counts = counts });
	json_object_put(item->json);
}

void result_cpus(struct result *result, const struct result_cpus *cpus, const struct counts *counts)
{
	struct result_item item = { .name = cpus->name, .json = json_dict() };

	json_set_u64(item.json, cpus->nr_cpus ? "nr_cpus" : "cpu", cpus->nr_cpus ?: cpus->cpu);
	result->writer->entry(result, &(struct entry){
		.item = &item, .cpus = cpus, .counts = counts,
		.start_ns = cpus->start_ns, .end_ns = cpus->end_ns,
	});
	json_object_put(item.json);
}

void result_group(struct result *result, const char *name, uint64_t nr_processes,
		  const char *command, const struct counts *counts)
{
	struct result_item item = { .name = name };
	char *detail = NULL;

	if (result->output->format == OUTPUT_JSON) {
		item.json = json_dict();
		json_set_text(item.json, result->noun, name);
		json_set_u64(item.json, "nr_processes", nr_processes);
		json_set_text(item.json, "command", command);
	} else {
		if (nr_processes > 1)
			detail = xasprintf("%ju x", (uintmax_t)nr_processes);
		append(&detail, " ", "%s", command ?: "");
		item.detail = detail;
	}
	result_item(result, &item, counts);
	free(detail);
}

bool result_prefers_groups(const struct counts *total, size_t nr_processes, size_t nr_names,
			   size_t nr_rows)
{
	return nr_processes > nr_rows && 2 * nr_names <= nr_processes && !counts_gpu_hz(total);
}

void result_interval(struct result *result, uint64_t start_ns, uint64_t end_ns,
		     const struct counts *counts)
{
	result->writer->entry(result, &(struct entry){
		.start_ns = start_ns, .end_ns = end_ns, .counts = counts,
	});
}
