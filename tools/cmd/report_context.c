// SPDX-License-Identifier: GPL-2.0
/* What stands around a report's rows: the recording itself, its stalls, frames and sensors. */
#include <stdlib.h>

#include "output/headline.h"
#include "output/json_stalls.h"
#include "output/table.h"
#include "report.h"
#include "util/text.h"

void report_header(struct report_job *job, const struct capture_table *total)
{
	const struct capture *capture = job->capture;
	struct json_object *object = json_dict();

	json_set_text(object, "host", capture->header.host);
	json_set_text(object, "kernel", capture->header.kernel);
	json_set_int(object, "date", capture->header.date);
	json_set_u64(object, "duration_ns", capture->duration_ns);
	json_set_u64(object, "interval_ns", capture->header.interval_ns);
	json_set_text(object, "cut_short", capture->cut_short);
	json_set_text(object, "failure", capture->failure);
	json_set_text(object, "no_samples", capture->no_samples);
	json_set_u64(object, "samples", capture->nr_samples);
	json_set_u64(object, "lost_samples", capture->lost_samples);
	if (capture->recorder_wakeups) {
		json_set_u64(object, "recorder_ns", capture->recorder_ns);
		json_set_u64(object, "recorder_wakeups", capture->recorder_wakeups);
	}
	result_json(job->result, "target", json_text(capture->header.target));
	result_json(job->result, "recording", object);
	result_json(job->result, "from_ns", json_object_new_uint64(total->from_ns));
	result_json(job->result, "to_ns", json_object_new_uint64(total->to_ns));
}

void report_judge(struct report_job *job, struct capture_table *table)
{
	summarise(table, job->capture, &job->window, &job->stalls);
}

void report_stalls(struct report_job *job)
{
	if (job->stalls.nr_stretches) {
		char *text = headline_stalls(&job->stalls);

		report_note(job, "%s", text);
		free(text);
	}
	if (job->output.format == OUTPUT_JSON && job->stalls.all_cycles > 0)
		result_json(job->result, "stalls", json_stalls(&job->stalls));
	free(job->stalls.stretches);
}

/* One figure per frame, as a row of the table or a member of the JSON object. */
struct per_frame {
	struct table *table;
	struct json_object *json;
	double frames;
	bool no_gpu;
	/* Counts come in whole intervals, whose ends may miss the frames'. */
	bool rough;
};

static void put_per_frame(const struct per_frame *out, const char *key, const char *unit,
			  double amount, bool estimate, const char *impossible)
{
	struct json_object *figure;

	estimate |= out->rough;
	if (out->table) {
		table_row(out->table);
		table_text(out->table, estimate ? "~" : "");
		table_real(out->table, amount / out->frames);
		table_text(out->table, unit);
		table_text(out->table, key);
		table_text(out->table, impossible);
		return;
	}
	figure = json_dict();
	json_set_real(figure, "value", amount / out->frames);
	json_set_bool(figure, "estimate", estimate);
	if (impossible)
		json_set_text(figure, "impossible", impossible);
	json_set(out->json, key, figure);
}

static void put_amounts(const struct per_frame *out, const struct counts *total)
{
	const struct plan *plan = total->plan;

	for (unsigned int i = 0; i < plan->nr_events; i++) {
		const struct event *event = plan->events[i];
		struct figure figure = counts_read(total, event, CORE_ALL);

		/* For people, the GPU's report says it better than its raw counters. */
		if (!figure.absent && !(out->no_gpu && event->scope == SCOPE_GPU) &&
		    (!out->table || !event_needs_gpu_session(event) || event->asked))
			put_per_frame(out, event->key, event->unit, figure.value,
				      figure.state == FIGURE_PARTIAL,
				      event_impossible(event, total, CORE_ALL));
	}
	for (unsigned int i = 0; i < plan->nr_reports; i++) {
		if (out->no_gpu && report_is_gpu(plan->reports[i]))
			continue;
		for (unsigned int j = 0; j < plan->reports[i]->nr_metrics; j++) {
			const struct metric *metric = &plan->reports[i]->metrics[j];
			struct figure figure = metric_evaluate(metric, total, CORE_ALL);

			if (metric->kind == METRIC_AMOUNT && !figure.absent &&
			    !plan_find_event(plan, metric->name))
				put_per_frame(out, metric->name, metric->unit, figure.value,
					      figure.state == FIGURE_PARTIAL, figure.impossible);
		}
	}
}

static struct per_frame per_frame(const struct capture_frames *frames,
				  const struct capture_table *counted)
{
	const struct capture_window *window = &frames->window;

	return (struct per_frame){
		.frames = (double)frames->count,
		.rough = counted->from_ns != window->from_ns || counted->to_ns != window->to_ns,
	};
}

static void frames_json(struct report_job *job, const struct capture_frames *frames,
			const struct capture_table *counted)
{
	struct per_frame out = per_frame(frames, counted);
	struct json_object *object = json_dict();

	json_set_u64(object, "count", frames->count);
	json_set_u64(object, "mean_ns", frames->mean_ns);
	json_set_u64(object, "median_ns", frames->median_ns);
	json_set_u64(object, "p99_ns", frames->p99_ns);
	json_set_u64(object, "max_ns", frames->max_ns);
	out.json = json_dict();
	put_amounts(&out, counted->total);
	json_set(object, "per_frame", out.json);
	result_json(job->result, "frames", object);
}

static char *describe_frames(const struct capture_frames *frames)
{
	return xasprintf("%ju frame%s: median %.3f ms, 99th percentile %.3f ms, longest %.3f ms.",
			 (uintmax_t)frames->count, text_plural(frames->count),
			 (double)frames->median_ns / NSEC_PER_MSEC,
			 (double)frames->p99_ns / NSEC_PER_MSEC,
			 (double)frames->max_ns / NSEC_PER_MSEC);
}

static void frames_table(struct report_job *job, const struct capture_frames *frames,
			 const struct capture_table *counted)
{
	struct per_frame out = per_frame(frames, counted);
	char *summary = describe_frames(frames);

	out.no_gpu = job->flags & RESULT_NO_GPU;
	out.table = report_table(job);
	append(&summary, " ", "Per frame:");
	text_paragraph(job->output.file, 0, summary);
	fputc('\n', job->output.file);
	free(summary);
	table_column(out.table, "estimate", COLUMN_OPTIONAL);
	table_column(out.table, "value", COLUMN_RIGHT);
	table_column(out.table, "unit", COLUMN_OPTIONAL);
	table_column(out.table, "name", 0);
	table_column(out.table, "remark", COLUMN_WRAP | COLUMN_OPTIONAL);
	table_hide_headings(out.table);
	put_amounts(&out, counted->total);
	table_end(out.table);
}

void report_frames(struct report_job *job)
{
	struct capture_frames frames;
	struct capture_table *table;
	char *summary;

	report_check(capture_frames(job->capture, &job->window, &frames));
	if (!frames.count)
		return;
	table = input_query(job->capture, &frames.window, BY_TOTAL);
	if (for_people(job)) {
		frames_table(job, &frames, table);
	} else if (job->output.format == OUTPUT_JSON) {
		frames_json(job, &frames, table);
	} else {
		summary = describe_frames(&frames);
		report_note(job, "%s", summary);
		free(summary);
	}
	capture_table_free(table);
}

static const char *const sensor_kinds[NR_SENSOR_KINDS] = {
	[SENSOR_CPU_FREQUENCY]	= "cpu_frequency",
	[SENSOR_GPU_FREQUENCY]	= "gpu_frequency",
	[SENSOR_TEMPERATURE]	= "temperature",
	[SENSOR_POWER]		= "power",
	[SENSOR_VOLTAGE]	= "voltage",
	[SENSOR_CURRENT]	= "current",
	[SENSOR_FREQUENCY]	= "frequency",
};

static struct json_object *json_sensor(const struct capture_sensor *sensor,
				       const struct capture_level *level)
{
	struct json_object *object = json_dict();

	json_set_text(object, "kind", sensor_kinds[sensor->kind]);
	json_set_text(object, "name", sensor->name);
	json_set_text(object, "unit", sensor_unit(sensor->kind));
	json_set_real(object, "min", level->min);
	json_set_real(object, "mean", level->mean);
	json_set_real(object, "max", level->max);
	return object;
}

static struct table *sensor_table(struct report_job *job)
{
	struct table *table = report_table(job);

	table_column(table, "MIN", COLUMN_RIGHT);
	table_column(table, "MEAN", COLUMN_RIGHT);
	table_column(table, "MAX", COLUMN_RIGHT);
	table_column(table, "UNIT", 0);
	table_column(table, "SENSOR", 0);
	table_column(table, "", 0);
	return table;
}

static void put_sensor(struct table *table, const struct capture_sensor *sensor,
		       const struct capture_level *level)
{
	const char *unit = sensor_unit(sensor->kind);
	double scale = unit[0] == 'H' ? 1e-6 : 1;

	table_row(table);
	table_real(table, level->min * scale);
	table_real(table, level->mean * scale);
	table_real(table, level->max * scale);
	table_text(table, scale < 1 ? "MHz" : unit);
	table_text(table, sensor_kinds[sensor->kind]);
	table_text(table, sensor->name);
}

void report_sensors(struct report_job *job)
{
	const struct capture *capture = job->capture;
	struct capture_level *levels = xcalloc(capture->nr_sensors + 1, sizeof(*levels));
	struct json_object *array = json_list();
	struct table *table = NULL;

	report_check(capture_levels(job->capture, &job->window, levels));
	for (unsigned int i = 0; i < capture->nr_sensors; i++) {
		if (!levels[i].readings)
			continue;
		json_object_array_add(array, json_sensor(&capture->sensors[i], &levels[i]));
		if (for_people(job) &&
		    !(job->flags & RESULT_NO_GPU && capture->sensors[i].kind == SENSOR_GPU_FREQUENCY)) {
			table = table ?: sensor_table(job);
			put_sensor(table, &capture->sensors[i], &levels[i]);
		}
	}
	if (table)
		table_end(table);
	if (job->output.format == OUTPUT_JSON)
		result_json(job->result, "sensors", array);
	else
		json_object_put(array);
	free(levels);
}
