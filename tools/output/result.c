// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "source/rows.h"
#include "writer.h"

uint64_t count_samples(const struct counts *counts, int core)
{
	unsigned int nr_cores = counts->plan->machine.nr_core_types;
	uint64_t samples = 0;

	for (unsigned int i = 0; counts->sampled && i < counts->plan->nr_slots * nr_cores; i++) {
		if (core == CORE_ALL || i % nr_cores == (unsigned int)core)
			samples += counts->cells[i].samples;
	}
	return samples;
}

/* Welford's method, as the runs of a good benchmark differ only in their last digits. */
double quantity_stddev(const struct quantity *quantity, const struct total *total)
{
	double mean = 0, squares = 0;
	unsigned int count = 0;

	for (unsigned int i = 0; i < total->nr_runs; i++) {
		struct figure figure = quantity_read(quantity, total->runs[i]);
		double step = figure.value - mean;

		if (figure.absent || figure.text)
			continue;
		mean += step / ++count;
		squares += step * (figure.value - mean);
	}
	return count > 1 ? sqrt(squares / (count - 1)) : NAN;
}

static void add_quantity(struct result *result, struct quantity quantity)
{
	*ARRAY_APPEND(result->quantities, result->nr_quantities) = quantity;
}

static void list_quantities(struct result *result)
{
	const struct plan *plan = result->plan;

	for (unsigned int i = 0; i < plan->nr_events; i++)
		add_quantity(result, quantity_of_event(plan->events[i]));
	for (unsigned int i = 0; i < plan->nr_reports; i++) {
		for (unsigned int j = 0; j < plan->reports[i]->nr_metrics; j++) {
			const struct metric *metric = &plan->reports[i]->metrics[j];

			if (plan_find_metric(plan, metric->name) == metric)
				add_quantity(result, quantity_of_metric(metric));
		}
	}
}

struct result *result_begin(struct output *output, const struct plan *plan, unsigned int flags)
{
	static const struct writer *const writers[] = {
		[OUTPUT_TABLE]	= &text_writer,
		[OUTPUT_JSON]	= &json_writer,
		[OUTPUT_CSV]	= &csv_writer,
	};
	struct result *result = xcalloc(1, sizeof(*result));

	result->writer = writers[output->format];
	result->output = output;
	result->plan = plan;
	result->flags = flags;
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

void result_json(struct result *result, const char *key, struct json_object *value)
{
	if (!result->json.file) {
		json_object_put(value);
		return;
	}
	end_section(result);
	json_stream_member(&result->json, key, value);
}

void result_note(struct result *result, const char *format, ...)
{
	va_list args;
	char *note;

	va_start(args, format);
	note = xvasprintf(format, args);
	va_end(args);
	for (unsigned int i = 0; i < result->nr_notes; i++) {
		if (!strcmp(result->notes[i], note)) {
			free(note);
			return;
		}
	}
	*ARRAY_APPEND(result->notes, result->nr_notes) = note;
}

void result_mean(struct result *result, const char *title, const struct counts *mean,
		 struct counts *const *runs, unsigned int nr_runs)
{
	end_section(result);
	result->writer->total(result, &(struct total){ title, mean, runs, nr_runs });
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

void result_task(struct result *result, const struct invpkg_row *row,
		 const struct counts *counts)
{
	if (row_kind_name(row))
		result->writer->record(result, &(struct record){ .task = row, .counts = counts });
}

void result_item(struct result *result, const struct result_item *item,
		 const struct counts *counts)
{
	result->writer->record(result, &(struct record){ .item = item, .counts = counts });
	json_object_put(item->json);
}

void result_interval(struct result *result, uint64_t start_ns, uint64_t end_ns,
		     const struct counts *counts)
{
	result->writer->record(result, &(struct record){
		.start_ns = start_ns, .end_ns = end_ns, .counts = counts,
	});
}

void notes_to_stderr(struct result *result)
{
	output_flush(result->output);
	for (unsigned int i = 0; i < result->nr_notes; i++)
		notice("%s", result->notes[i]);
}
