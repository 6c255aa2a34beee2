// SPDX-License-Identifier: GPL-2.0
/* What the writers of a result share, whatever their format. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "writer.h"

bool next_event(struct quantity_walk *walk, struct quantity *quantity)
{
	if (walk->event == walk->plan->nr_events)
		return false;
	*quantity = quantity_of_event(walk->plan->events[walk->event++]);
	return true;
}

bool next_metric(struct quantity_walk *walk, struct quantity *quantity)
{
	for (; walk->report < walk->plan->nr_reports; walk->report++, walk->metric = 0) {
		const struct report *report = walk->plan->reports[walk->report];

		while (walk->metric < report->nr_metrics) {
			const struct metric *metric = &report->metrics[walk->metric++];

			/* A later report may repeat a metric of an earlier one. */
			if (!walk->report || plan_find_metric(walk->plan, metric->name) == metric) {
				*quantity = quantity_of_metric(metric);
				return true;
			}
		}
	}
	return false;
}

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
double quantity_stddev(const struct quantity *quantity, struct counts *const *runs,
		       unsigned int nr_runs)
{
	double mean = 0, squares = 0;
	unsigned int count = 0;

	for (unsigned int i = 0; i < nr_runs; i++) {
		struct figure figure = quantity_read(quantity, runs[i]);
		double step = figure.value - mean;

		if (figure.absent || figure.text)
			continue;
		mean += step / ++count;
		squares += step * (figure.value - mean);
	}
	return count > 1 ? sqrt(squares / (count - 1)) : NAN;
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

void notes_to_stderr(struct result *result)
{
	output_flush(result->output);
	for (unsigned int i = 0; i < result->nr_notes; i++)
		notice("%s", result->notes[i]);
}
