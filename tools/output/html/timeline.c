// SPDX-License-Identifier: GPL-2.0
/* Writes the timeline's markup and data, from which timeline.js draws the charts. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sampling.h"

struct timeline {
	FILE *file;
	struct sampling samplings[NR_SIDES];
	int count;
	/* The names in the chart so far: a name has one colour on both sides. */
	const char *names[REPORT_MAX_METRICS];
	unsigned int nr_names;
};

static const char controls[] =
	"<form class=controls>\n"
	"<label>From <input name=from type=number step=any required></label>\n"
	"<label>to <input name=to type=number step=any required> ms</label>\n"
	"<button>Show</button>\n"
	"<button type=button name=closer>Zoom in</button>\n"
	"<button type=button name=wider>Zoom out</button>\n"
	"<button type=button name=earlier>Earlier</button>\n"
	"<button type=button name=later>Later</button>\n"
	"<button type=button name=all>All</button>\n"
	"<output name=detail class=note></output>\n"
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
	const struct sampling *sampling = &timeline->samplings[side];

	if (!sampling->lanes[lane])
		return;
	fputs("<figure class=lane>", timeline->file);
	page_element(timeline->file, "figcaption", "", "%s%s", title, side_suffix(timeline, side));
	fprintf(timeline->file, "<script type=text/plain data-step=%.9g>%s</script></figure>\n",
		in_ms(sampling->grid.level[0].step_ns), sampling->lanes[lane]);
}

static void write_lanes(struct timeline *timeline, enum lane lane, const char *title)
{
	for (int side = 0; side < timeline->count; side++)
		write_lane(timeline, side, lane, title);
}

static void write_job_lanes(struct timeline *timeline, int side)
{
	const struct sampling *sampling = &timeline->samplings[side];

	for (unsigned int i = 0; i < JOB_LANES && sampling->job_process[i]; i++) {
		const struct capture_task *task = &sampling->input->capture->tasks[sampling->job_process[i]];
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
	FILE *file = timeline->file;

	if (!timeline->nr_names) {
		fputs("<figure>", file);
		page_element(file, "figcaption", "", "%s", chart);
	}
	fputs("<script type=text/plain data-name=\"", file);
	page_text(file, name);
	fprintf(file, "\" data-colour=%u data-step=%.9g data-length=%zu%s>", colour_of(timeline, name),
		in_ms(grid->level[0].step_ns), grid->level[0].length,
		timeline->count > 1 && side == BEFORE ? " data-before" : "");
	fputs(series, file);
	fputs("</script>\n", file);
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
		const struct sampling *sampling = &timeline->samplings[side];

		for (size_t i = 0; i < sampling->tracks.count; i++)
			if (strcmp(sampling->tracks.track[i].chart, chart) == 0)
				write_series(timeline, chart, side, sampling->tracks.track[i].name,
					     &sampling->grid, sampling->series[i]);
	}
	end_chart(timeline);
}

static void write_charts(struct timeline *timeline, bool of_gpu)
{
	const struct tracks *tracks = &timeline->samplings[timeline->count - 1].tracks;

	for (size_t i = 0; i < tracks->count; i++)
		if (tracks->track[i].of_gpu == of_gpu &&
		    (!i || strcmp(tracks->track[i].chart, tracks->track[i - 1].chart) != 0))
			write_chart(timeline, tracks->track[i].chart);
}

static void write_sensors(struct timeline *timeline, enum sensor_kind kind)
{
	char *chart = unit_heading(sensor_titles[kind], sensor_unit(kind));

	for (int side = 0; side < timeline->count; side++) {
		const struct sampling *sampling = &timeline->samplings[side];
		const struct capture *capture = sampling->input->capture;

		for (unsigned int i = 0; i < capture->nr_sensors; i++)
			if (capture->sensors[i].kind == kind && sampling->sensors[i])
				write_series(timeline, chart, side, capture->sensors[i].name,
					     &sampling->sensor_grid, sampling->sensors[i]);
	}
	end_chart(timeline);
	free(chart);
}

/* The axis is that of the last recording, so that its times match those in the text. */
static void write_timeline(struct timeline *timeline, uint64_t origin_ns)
{
	const struct sampling *last = &timeline->samplings[timeline->count - 1];
	double end = 0;

	for (int side = 0; side < timeline->count; side++) {
		const struct grid_level *base = &timeline->samplings[side].grid.level[0];

		end = fmax(end, in_ms(base->length * base->step_ns));
	}
	fprintf(timeline->file, "<div class=timeline data-origin=%.0f data-end=%.12g data-step=%.9g>\n%s",
		in_ms(origin_ns), end, in_ms(last->grid.level[0].step_ns), controls);
	write_lanes(timeline, LANE_IMPOSSIBLE, "Figures out of bounds");
	write_lanes(timeline, LANE_MERGED, "Merged intervals");
	write_lanes(timeline, LANE_STALLS, "Stalls");
	write_lanes(timeline, LANE_GPU, "GPU");
	for (int side = 0; side < timeline->count; side++)
		write_job_lanes(timeline, side);
	write_charts(timeline, true);
	write_lanes(timeline, LANE_CPU, "CPU");
	write_lanes(timeline, LANE_SAMPLES, "Samples and regions");
	write_charts(timeline, false);
	for (int kind = 0; kind < NR_SENSOR_KINDS; kind++)
		write_sensors(timeline, kind);
	fputs("</div>\n", timeline->file);
}

void page_timeline(FILE *file, const struct page_input *inputs, int nr_inputs,
		   const struct stall *stall)
{
	static const char missing[] = "There is no timeline: invpkg was built without dygraphs.";
	struct timeline timeline = { .file = file, .count = nr_inputs };

	page_element(file, "h2", "", "Timeline");
	if (!*page_library) {
		notice("%s", missing);
		page_element(file, "p", "warning", "%s", missing);
		return;
	}
	page_element(file, "p", "note", "%sDrag to zoom, and double-click to see it all. %s",
		     nr_inputs > 1 ? "A is pale and B is dark. " : "",
		     "Click a name to hide its line. A line breaks where its figure is absent.");
	for (int side = 0; side < nr_inputs; side++)
		sampling_take(&timeline.samplings[side], &inputs[side],
			      inputs[side].capture->header.interval_ns ?: NSEC_PER_MSEC,
			      side == AFTER ? stall : NULL);
	write_timeline(&timeline, inputs[nr_inputs - 1].window.from_ns);
	for (int side = 0; side < nr_inputs; side++)
		sampling_free(&timeline.samplings[side]);
}
