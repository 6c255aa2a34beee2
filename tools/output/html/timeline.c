// SPDX-License-Identifier: GPL-2.0
/* Writes the timeline's markup and data, from which figures.js draws the charts. */
#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "plot.h"

/* This many of the busiest processes can be shown alone, with at most so many points a line. */
#define MAX_PROCESSES		12
#define MAX_PROCESS_POINTS	8192

struct timeline {
	FILE *file;
	struct plot plots[NR_SIDES];
	int count;
	/* The names in the chart so far: a name has one colour on both sides. */
	const char *names[REPORT_MAX_METRICS];
	unsigned int nr_names;
};

static const char controls[] =
	"<label>From <input name=from type=number step=any required></label>\n"
	"<label>to <input name=to type=number step=any required> ms</label>\n"
	"<button>Show</button>\n"
	"<button type=button name=closer>Zoom in</button>\n"
	"<button type=button name=wider>Zoom out</button>\n"
	"<button type=button name=earlier>Earlier</button>\n"
	"<button type=button name=later>Later</button>\n"
	"<button type=button name=all>All</button>\n"
	"<output name=detail class=note aria-live=off></output>\n"
	"</form>\n";

static double in_ms(uint64_t ns)
{
	return (double)ns / NSEC_PER_MSEC;
}

static const char *side_suffix(const struct timeline *timeline, int side)
{
	if (timeline->count == 1)
		return "";
	return side == BEFORE ? " (A)" : " (B)";
}

static void write_lane(struct timeline *timeline, int side, enum lane lane, const char *title)
{
	const struct plot *plot = &timeline->plots[side];

	if (!plot->lanes[lane])
		return;
	fputs("<figure class=lane>", timeline->file);
	page_element(timeline->file, "figcaption", "", "%s%s", title, side_suffix(timeline, side));
	fprintf(timeline->file, "<pre hidden data-step=%.9g>%s</pre></figure>\n",
		in_ms(plot->grid.level[0].step_ns), plot->lanes[lane]);
}

static void write_lanes(struct timeline *timeline, enum lane lane, const char *title)
{
	for (int side = 0; side < timeline->count; side++)
		write_lane(timeline, side, lane, title);
}

static void write_stalls(struct timeline *timeline, int side)
{
	const struct page_input *input = timeline->plots[side].input;
	double origin = in_ms(input->window.from_ns);

	if (!input->stalls || !input->stalls->nr_stretches)
		return;
	fputs("<figure class=\"lane stalls\">", timeline->file);
	page_element(timeline->file, "figcaption", "", "Stalls%s", side_suffix(timeline, side));
	fputs("<pre hidden>", timeline->file);
	for (size_t i = 0; i < input->stalls->nr_stretches; i++)
		fprintf(timeline->file, "%.3f,%.3f ", in_ms(input->stalls->stretches[i].from_ns) - origin,
			in_ms(input->stalls->stretches[i].to_ns) - origin);
	fputs("</pre></figure>\n", timeline->file);
}

static void write_job_lanes(struct timeline *timeline, int side)
{
	const struct plot *plot = &timeline->plots[side];

	for (unsigned int i = 0; i < JOB_LANES && plot->job_process[i]; i++) {
		const struct capture_task *task = &plot->input->capture->tasks[plot->job_process[i]];
		char *title = xasprintf("GPU jobs of %s (%d)", task->comm, task->pid);

		write_lane(timeline, side, LANE_JOBS + i, title);
		free(title);
	}
}

static unsigned int colour_of(struct timeline *timeline, const char *name)
{
	for (unsigned int i = 0; i < timeline->nr_names; i++)
		if (strcmp(timeline->names[i], name) == 0)
			return i;
	if (timeline->nr_names < ARRAY_SIZE(timeline->names))
		timeline->names[timeline->nr_names++] = name;
	return timeline->nr_names - 1;
}

/* The first series opens the chart, so that there is no empty one. */
static void write_series(struct timeline *timeline, const char *chart, int side, const char *name,
			 const struct time_grid *grid, const char *series)
{
	size_t finest = grid->level[0].length * SERIES_DIGITS;
	FILE *file = timeline->file;

	if (!timeline->nr_names) {
		fputs("<figure>", file);
		page_element(file, "figcaption", "", "%s", chart);
	}
	fputs("<pre hidden data-name=\"", file);
	page_text(file, name);
	fprintf(file, "\" data-colour=%u data-step=%.9g data-length=%zu%s", colour_of(timeline, name),
		in_ms(grid->level[0].step_ns), grid->level[0].length,
		timeline->count > 1 && side == BEFORE ? " data-before" : "");
	fwrite(series, 1, finest, page_late_begin(file, false));
	page_late_end(false);
	fprintf(file, ">%s</pre>\n", series + finest);
}

static void end_chart(struct timeline *timeline)
{
	if (timeline->nr_names)
		fputs("</figure>\n", timeline->file);
	timeline->nr_names = 0;
}

static void write_chart(struct timeline *timeline, const char *chart)
{
	for (int side = 0; side < timeline->count; side++) {
		const struct plot *plot = &timeline->plots[side];

		for (size_t i = 0; i < plot->tracks.count; i++)
			if (strcmp(plot->tracks.track[i].chart, chart) == 0)
				write_series(timeline, chart, side, plot->tracks.track[i].name,
					     &plot->grid, plot->series[i]);
	}
	end_chart(timeline);
}

static void write_charts(struct timeline *timeline, bool of_gpu)
{
	const struct tracks *tracks = &timeline->plots[timeline->count - 1].tracks;

	for (size_t i = 0; i < tracks->count; i++)
		if (tracks->track[i].of_gpu == of_gpu &&
		    (!i || strcmp(tracks->track[i].chart, tracks->track[i - 1].chart) != 0))
			write_chart(timeline, tracks->track[i].chart);
}

static void write_sensors(struct timeline *timeline, enum sensor_kind kind)
{
	char *chart = unit_heading(sensor_titles[kind], sensor_unit(kind));

	for (int side = 0; side < timeline->count; side++) {
		const struct plot *plot = &timeline->plots[side];
		const struct capture *capture = plot->input->capture;

		for (unsigned int i = 0; i < capture->nr_sensors; i++)
			if (capture->sensors[i].kind == kind && plot->sensors[i])
				write_series(timeline, chart, side, capture->sensors[i].name,
					     &plot->sensor_grid, plot->sensors[i]);
	}
	end_chart(timeline);
	free(chart);
}

static void write_gpu(struct timeline *timeline)
{
	for (int side = 0; side < timeline->count; side++)
		write_stalls(timeline, side);
	write_lanes(timeline, LANE_GPU, "GPU");
	for (int side = 0; side < timeline->count; side++)
		write_job_lanes(timeline, side);
	write_charts(timeline, true);
}

static void write_figures(struct timeline *timeline)
{
	write_lanes(timeline, LANE_IMPOSSIBLE, "Figures out of bounds");
	write_lanes(timeline, LANE_MERGED, "Merged intervals");
	if (!timeline->plots->input->no_gpu)
		write_gpu(timeline);
	write_lanes(timeline, LANE_CPU, "CPU");
	write_lanes(timeline, LANE_SAMPLES, "Samples and regions");
	write_charts(timeline, false);
	for (int kind = 0; kind < NR_SENSOR_KINDS; kind++)
		if (kind != SENSOR_GPU_FREQUENCY || !timeline->plots->input->no_gpu)
			write_sensors(timeline, kind);
}

static uint64_t interval_of(const struct page_input *input)
{
	return input->capture->header.interval_ns ?: NSEC_PER_MSEC;
}

/* Fills in the rows of the processes that can be shown alone, and returns their number. */
static unsigned int choose_processes(const struct capture_table *table,
				     const struct capture_row *rows[MAX_PROCESSES])
{
	unsigned int count = 0;

	for (size_t i = 0; table && table->nr_rows > 1 && i < table->nr_rows && count < MAX_PROCESSES; i++)
		if (table->rows[i].task->kind == TASK_PROCESS)
			rows[count++] = &table->rows[i];
	return count;
}

static void write_process(FILE *file, const struct page_input *whole, const struct capture_row *row)
{
	struct counts *total = counts_dup(capture_row_counts(whole->processes, row));
	struct page_input input = { whole->capture, whole->window, total, .no_gpu = gpu_was_unused(total) };
	struct timeline timeline = { .file = file, .count = 1 };
	uint64_t step_ns = interval_of(whole);

	while ((input.window.to_ns - input.window.from_ns) / step_ns > MAX_PROCESS_POINTS)
		step_ns *= 2;
	input.window.process = row->task->id;
	plot_take(timeline.plots, &input, step_ns);
	fprintf(file, "<div data-process=%u hidden>\n", row->task->id);
	write_figures(&timeline);
	fputs("</div>\n", file);
	plot_free(timeline.plots);
	free(total);
}

static void write_controls(FILE *file, const struct capture_row *const *rows, unsigned int count)
{
	fputs("<form class=controls>\n", file);
	if (count)
		fputs("<label>Process <select name=process><option value=\"\">all", file);
	for (unsigned int i = 0; i < count; i++) {
		fprintf(file, "<option value=%u>", rows[i]->task->id);
		page_text(file, rows[i]->name);
		fprintf(file, " (%d)", rows[i]->task->pid);
	}
	if (count)
		fputs("</select></label>\n", file);
	fputs(controls, file);
}

/* The axis is that of the last recording, so that its times match those in the text. */
static void write_timeline(struct timeline *timeline)
{
	const struct plot *last = &timeline->plots[timeline->count - 1];
	const struct capture_row *rows[MAX_PROCESSES];
	unsigned int nr_rows = choose_processes(last->input->processes, rows);
	FILE *file = timeline->file;
	double end = 0;

	for (int side = 0; side < timeline->count; side++) {
		const struct capture_window *window = &timeline->plots[side].input->window;

		end = fmax(end, in_ms(window->to_ns - window->from_ns));
	}
	fprintf(file, "<div class=timeline data-origin=%.3f data-end=%.12g data-step=%.9g>\n",
		in_ms(last->input->window.from_ns), end, in_ms(last->grid.level[0].step_ns));
	write_controls(file, rows, nr_rows);
	fputs("<div data-process>\n", file);
	write_figures(timeline);
	fputs("</div>\n", file);
	for (unsigned int i = 0; i < nr_rows; i++)
		write_process(file, last->input, rows[i]);
	fputs("</div>\n", file);
}

void page_timeline(FILE *file, const struct page_input *inputs, int nr_inputs)
{
	static const char missing[] = "There is no timeline: invpkg was built without dygraphs.";
	struct timeline timeline = { .file = file, .count = nr_inputs };

	assert(nr_inputs > 0);
	page_element(file, "h2", "", "Timeline");
	if (!*page_library) {
		notice("%s", missing);
		page_element(file, "p", "warning", "%s", missing);
		return;
	}
	page_element(file, "p", "note", "%sPoint or tap to read, and drag to zoom. %s %s",
		     nr_inputs > 1 ? "A is pale and B is strong. " : "",
		     "On a chart, the arrow keys read, + and - zoom, and Escape shows it all.",
		     "Choose a name to hide its line. A line breaks where its figure is absent.");
	for (int side = 0; side < nr_inputs; side++)
		plot_take(&timeline.plots[side], &inputs[side], interval_of(&inputs[side]));
	write_timeline(&timeline);
	for (int side = 0; side < nr_inputs; side++)
		plot_free(&timeline.plots[side]);
}
