// SPDX-License-Identifier: GPL-2.0
/* Writes the page of "report --html". */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "analysis/words.h"
#include "capture/input.h"
#include "html.h"
#include "metrics/whole_gpu.h"
#include "output/headline.h"
#include "output/writer.h"
#include "tables.h"
#include "util/number.h"

static void write_frames(FILE *file, const struct page_input *input)
{
	struct capture_frames frames;

	if (capture_frames(input->capture, &input->window, &frames))
		fatal("%s", error_message());
	if (!frames.count)
		return;
	page_fact(file, "Frames", "%llu", (unsigned long long)frames.count);
	page_fact(file, "Median frame", "%s", words_number((double)frames.median_ns, "ns").text);
	page_fact(file, "99th percentile", "%s", words_number((double)frames.p99_ns, "ns").text);
}

static void write_ipc(FILE *file, const struct counts *total)
{
	struct quantity quantity = quantity_of_metric(plan_find_metric(total->plan, "ipc"));
	char text[FIGURE_LEN];
	struct figure figure;

	if (!quantity.metric)
		return;
	figure = quantity_read(&quantity, total);
	if (!figure.absent)
		page_fact(file, quantity.metric->title, "%s", text_figure(text, &quantity, &figure));
}

/* Takes over @text, which may be NULL. */
static void write_finding(FILE *file, char *text)
{
	if (text)
		page_element(file, "p", "finding", "%s", text);
	free(text);
}

static char *gpu_verdict(const struct counts *total)
{
	struct quantity quantity = quantity_of_metric(plan_find_metric(total->plan, "bound"));
	char text[FIGURE_LEN];
	struct figure figure;

	if (!quantity.metric)
		return NULL;
	figure = quantity_read(&quantity, total);
	if (figure.absent)
		return NULL;
	return xasprintf("%s: %s. %s", quantity.metric->title, text_figure(text, &quantity, &figure),
			 figure.impossible ?: figure.note ?: "");
}

/* Names the function that has the most of @event, unless too few samples say so. */
static char *hottest_function(struct capture_table *functions, const struct event *event)
{
	struct figure total = counts_read(functions->total, event, CORE_ALL), most = {};
	const struct capture_row *hottest = NULL;

	for (size_t i = 0; i < functions->nr_rows; i++) {
		const struct capture_row *row = &functions->rows[i];
		struct figure figure = counts_read(capture_row_counts(functions, row), event, CORE_ALL);

		if (!row->unsampled && !figure.absent && figure.value > most.value) {
			hottest = row;
			most = figure;
		}
	}
	if (!hottest || total.absent || most.samples < FEW_SAMPLES)
		return NULL;
	return xasprintf("%.1f%% of %s is in %s (%s).", 100 * most.value / total.value, event->key,
			 hottest->name, basename(hottest->location.module));
}

/* @functions is NULL if there are no samples. */
static void write_answers(FILE *file, const struct page_input *input, struct capture_table *functions)
{
	const struct event *leader = capture_leading_event(input->capture);
	const struct plan *plan = input->total->plan;

	for (unsigned int i = 0; i < plan->nr_reports; i++)
		write_finding(file, headline_text(plan->reports[i], input->total));
	if (!input->no_gpu)
		write_finding(file, gpu_verdict(input->total));
	if (input->stalls->nr_stretches)
		write_finding(file, headline_stalls(input->stalls));
	if (functions && leader)
		write_finding(file, hottest_function(functions, leader));
}

static void write_notes(FILE *file, const struct capture *capture, unsigned int first)
{
	for (unsigned int i = first; i < capture->nr_notes; i++)
		page_element(file, "p", "warning", "%s", capture->notes[i]);
}

static void write_facts(FILE *file, const struct page_input *input)
{
	const struct capture *capture = input->capture;
	char date[NUMBER_LEN] = "", number[NUMBER_LEN];
	time_t seconds = capture->header.date;
	struct tm parts;

	if (gmtime_r(&seconds, &parts))
		strftime(date, sizeof(date), "%F %R UTC", &parts);
	page_fact(file, "Recorded", "%s on %s, Linux %s", date, capture->header.host,
		  capture->header.kernel);
	page_machine(file, &capture->plan->machine);
	page_fact(file, "Time", "%.3f to %.3f s", (double)input->window.from_ns / NSEC_PER_SEC,
		  (double)input->window.to_ns / NSEC_PER_SEC);
	page_fact(file, "Samples", "%s", text_count(number, capture->nr_samples));
	if (capture->lost_samples)
		page_fact(file, "Lost samples", "%s", text_count(number, capture->lost_samples));
	write_frames(file, input);
	write_ipc(file, input->total);
}

static void write_bars(FILE *file, const struct report *report, const struct counts *total)
{
	bool begun = false;

	for (unsigned int i = 0; i < report->nr_metrics; i++) {
		const struct metric *metric = &report->metrics[i];
		struct figure figure = metric_evaluate(metric, total, CORE_ALL);
		char text[2 * NUMBER_LEN];

		if (metric->kind != METRIC_PERCENT || metric->role == ROLE_NONE || figure.absent)
			continue;
		if (!begun)
			page_element(file, "h2", "", "GPU utilisation");
		begun = true;
		snprintf(text, sizeof(text), "%s%.1f%%%s", figure.state == FIGURE_PARTIAL ? "~" : "", figure.value,
			 figure.impossible ? "!" : "");
		page_bar_begin(file, metric);
		page_bar(file, false, figure.value, text);
		page_bar_end(file);
	}
	if (begun)
		page_element(file, "p", "note", "%s", report->footer);
}

static void write_breakdown(FILE *file, const struct page_input *input, enum capture_by by)
{
	unsigned int known_notes = input->capture->nr_notes;
	struct capture_table *table = input_query(input->capture, input->sampled, by);

	page_breakdown(file, input, by, table);
	/* The query tells why its rows have no names. */
	write_notes(file, input->capture, known_notes);
	capture_table_free(table);
}

static void write_page(FILE *file, const struct page_input *input)
{
	struct capture *capture = input->capture;
	enum capture_by by_function = capture->header.stacks ? BY_CALLER : BY_FUNCTION;
	struct capture_table *functions = NULL;
	unsigned int known_notes = capture->nr_notes;
	struct counts *total = counts_dup(input->total);
	struct page_input summary = *input;

	summary.total = total;
	page_begin(file, capture->header.target);
	write_notes(file, capture, 0);
	if (counts_need_whole_gpu(total)) {
		counts_to_whole_gpu(total);
		page_element(file, "p", "warning", "%s The timeline and the rows have only what could.",
			     WHOLE_GPU_NOTE);
	}
	if (capture->nr_samples)
		functions = input_query(capture, input->sampled, by_function);
	write_answers(file, &summary, functions);
	write_facts(file, input);
	if (functions)
		page_hottest(file, input, functions);
	write_notes(file, capture, known_notes);
	for (unsigned int i = 0; !input->no_gpu && i < capture->plan->nr_reports; i++)
		write_bars(file, capture->plan->reports[i], total);
	if (input->window.to_ns > input->window.from_ns)
		page_pictures(file, input, 1, "");
	if (functions) {
		page_breakdown(file, input, by_function, functions);
		capture_table_free(functions);
		write_breakdown(file, input, BY_LINE);
		write_breakdown(file, input, BY_MODULE);
	}
	if (capture->nr_spans)
		write_breakdown(file, input, BY_REGION);
	page_breakdown(file, input, BY_PROCESS, input->processes);
	write_breakdown(file, input, BY_THREAD);
	page_totals(file, &summary);
	page_end(file);
	free(total);
}

void html_report(FILE *file, struct capture *capture, const struct capture_window *window)
{
	struct capture_table *table = input_query(capture, window, BY_PROCESS);
	struct stalls stalls;
	struct page_input input = {
		.capture = capture,
		.window = *window,
		.total = table->total,
		.no_gpu = gpu_was_unused(table->total),
		.stalls = &stalls,
		.processes = table,
		.sampled = window,
		.divisor = 1,
	};

	input.window.from_ns = table->from_ns;
	input.window.to_ns = table->to_ns;
	summarise(table, capture, window, &stalls);
	write_page(file, &input);
	free(stalls.stretches);
	capture_table_free(table);
}
