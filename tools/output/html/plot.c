// SPDX-License-Identifier: GPL-2.0
/*
 * Lays a recording's intervals on the even steps of each zoom level of a page.
 *
 * Every level is evaluated from summed counts. The page could not make a coarse
 * level from a fine one, because the mean of ratios is not the ratio of sums.
 */
#include <stdlib.h>
#include <string.h>

#include "plot.h"

/* Sensors are read far less often than counters. */
#define SENSOR_STEPS	10

/* Returns how many steps have their middle before @time_ns. */
static size_t steps_until(const struct plot *plot, const struct time_grid *grid, uint64_t time_ns)
{
	const struct grid_level *base = &grid->level[0];
	uint64_t from_ns = plot->input->window.from_ns;
	uint64_t steps = time_ns > from_ns ? (time_ns - from_ns + base->step_ns / 2) / base->step_ns : 0;

	return steps < base->length ? steps : base->length;
}

static char *lane_of(struct plot *plot, enum lane lane)
{
	size_t length = plot->grid.level[0].length;

	if (!plot->lanes[lane])
		plot->lanes[lane] = memset(xcalloc(length + 1, 1), ACTIVITY_NONE, length);
	return plot->lanes[lane];
}

static void fill_lanes(struct plot *plot, const struct counts *counts, size_t from, size_t to)
{
	const struct tracks *tracks = &plot->tracks;

	memset(lane_of(plot, LANE_CPU) + from, tracks_cpu_activity(tracks, counts), to - from);
	if (tracks_have_gpu(tracks))
		memset(lane_of(plot, LANE_GPU) + from, tracks_gpu_activity(tracks, counts),
		       to - from);
}

/*
 * Turns a level's pending counts into its points up to @end. A long interval fills
 * several points.
 */
static void fill(struct plot *plot, unsigned int level, size_t end)
{
	struct pending *pending = &plot->pending[level];

	for (size_t i = 0; i < plot->tracks.count; i++) {
		struct figure figure = quantity_read_rate(&plot->tracks.track[i].quantity, pending->counts, pending->ns);

		for (size_t index = pending->next; index < end && !figure.absent; index++)
			series_set(plot->series[i], &plot->grid.level[level], index,
				   figure.value, figure.state == FIGURE_PARTIAL);
		if (!level && figure.impossible)
			memset(lane_of(plot, LANE_IMPOSSIBLE) + pending->next, ACTIVITY_IMPOSSIBLE,
			       end - pending->next);
	}
	if (!level)
		fill_lanes(plot, pending->counts, pending->next, end);
	pending->next = end;
}

static int visit_point(const struct capture_point *point, void *data)
{
	struct plot *plot = data;
	const struct time_grid *grid = &plot->grid;
	size_t end = steps_until(plot, grid, point->end_ns);
	bool last = end == grid->level[0].length;

	counts_add(plot->pending[0].counts, point->counts);
	plot->pending[0].ns += point->end_ns - point->start_ns;
	for (unsigned int level = 0; level < grid->nr_levels; level++, end /= SERIES_FANOUT) {
		struct pending *pending = &plot->pending[level];

		end = last ? grid->level[level].length : end;
		if (end <= pending->next)
			break;
		fill(plot, level, end);
		if (level + 1 < grid->nr_levels) {
			counts_add(pending[1].counts, pending->counts);
			pending[1].ns += pending->ns;
		}
		counts_init(pending->counts, pending->counts->plan);
		pending->ns = 0;
	}
	return 0;
}

/* Even the shortest event gets a step. Only steps in state @over change. */
static void mark(struct plot *plot, enum lane lane, struct stretch stretch,
		 enum activity over, enum activity activity)
{
	const struct capture_window *window = &plot->input->window;
	size_t from = steps_until(plot, &plot->grid, stretch.from_ns);
	size_t to = steps_until(plot, &plot->grid, stretch.to_ns);
	char *steps;

	if (stretch.to_ns < window->from_ns || stretch.from_ns >= window->to_ns)
		return;
	steps = lane_of(plot, lane);
	from -= from == plot->grid.level[0].length;
	do {
		if (steps[from] == (char)over)
			steps[from] = (char)activity;
	} while (++from < to);
}

static void mark_gaps(struct plot *plot)
{
	const struct capture *capture = plot->input->capture;

	for (unsigned int i = 0; i < capture->nr_gaps; i++) {
		const struct capture_gap *gap = &capture->gaps[i];
		struct stretch stretch = { gap->start_ns, gap->end_ns };

		if (gap->kind == GAP_GPU_OFF)
			mark(plot, LANE_GPU, stretch, ACTIVITY_IDLE, ACTIVITY_OFF);
		else if (gap->kind == GAP_MERGED_FULL || gap->kind == GAP_MERGED_LATE)
			mark(plot, LANE_MERGED, stretch, ACTIVITY_NONE, ACTIVITY_MERGED);
		else if (gap->kind <= GAP_LOST_REGIONS)
			mark(plot, LANE_SAMPLES, stretch, ACTIVITY_NONE, ACTIVITY_LOST);
	}
}

static int add_job_time(const struct capture_job *job, void *data)
{
	((uint64_t *)data)[job->process] += job->end_ns - job->start_ns + 1;
	return 0;
}

static int mark_job(const struct capture_job *job, void *data)
{
	struct stretch run = { job->start_ns, job->end_ns };
	struct plot *plot = data;

	for (unsigned int i = 0; i < JOB_LANES; i++) {
		enum activity activity = plot->odd_job[i] ? ACTIVITY_NEXT_JOB : ACTIVITY_JOB;

		if (plot->job_process[i] != job->process)
			continue;
		plot->odd_job[i] = !plot->odd_job[i];
		mark(plot, LANE_JOBS + i, (struct stretch){ job->queued_ns, job->start_ns },
		     ACTIVITY_NONE, ACTIVITY_WAITING);
		mark(plot, LANE_JOBS + i, run, ACTIVITY_WAITING, activity);
		mark(plot, LANE_JOBS + i, run, ACTIVITY_NONE, activity);
	}
	return 0;
}

static void take_jobs(struct plot *plot)
{
	struct capture *capture = plot->input->capture;
	uint64_t *time_ns = xcalloc(capture->nr_tasks, sizeof(*time_ns));
	int error = capture_jobs(capture, &plot->input->window, add_job_time, time_ns);

	for (unsigned int i = 0; i < JOB_LANES; i++) {
		unsigned int *busiest = &plot->job_process[i];

		for (unsigned int id = 1; id < capture->nr_tasks; id++)
			*busiest = time_ns[id] > time_ns[*busiest] ? id : *busiest;
		time_ns[*busiest] = 0;
	}
	free(time_ns);
	if (error || capture_jobs(capture, &plot->input->window, mark_job, plot))
		fatal("%s", error_message());
}

/* A sensor's value holds until its next one. A coarse point shows the value at its middle. */
static void hold(struct plot *plot, unsigned int sensor, size_t from, size_t to, double value)
{
	const struct time_grid *grid = &plot->sensor_grid;
	bool last = to == grid->level[0].length;
	size_t width = 1;

	if (!plot->sensors[sensor])
		plot->sensors[sensor] = series_new(grid);
	for (unsigned int level = 0; level < grid->nr_levels; level++, width *= SERIES_FANOUT) {
		size_t end = last ? grid->level[level].length : (to + width / 2) / width;

		for (size_t index = (from + width / 2) / width; index < end; index++)
			series_set(plot->sensors[sensor], &grid->level[level], index, value, false);
	}
}

struct readings {
	struct plot *plot;
	struct held {
		bool seen;
		size_t since;
		double value;
	} *held;
};

static int visit_reading(unsigned int sensor, uint64_t time_ns, double value, void *data)
{
	struct readings *readings = data;
	struct plot *plot = readings->plot;
	struct held *held = &readings->held[sensor];
	size_t step = steps_until(plot, &plot->sensor_grid, time_ns);

	if (held->seen)
		hold(plot, sensor, held->since, step, held->value);
	*held = (struct held){ true, step, value };
	return 0;
}

static void take_sensors(struct plot *plot)
{
	struct capture *capture = plot->input->capture;
	struct readings readings = { plot, xcalloc(capture->nr_sensors + 1, sizeof(struct held)) };

	plot->sensors = xcalloc(capture->nr_sensors + 1, sizeof(char *));
	if (capture_readings(capture, &plot->input->window, visit_reading, &readings))
		fatal("%s", error_message());
	for (unsigned int i = 0; i < capture->nr_sensors; i++)
		if (readings.held[i].seen)
			hold(plot, i, readings.held[i].since,
			     plot->sensor_grid.level[0].length, readings.held[i].value);
	free(readings.held);
}

static void take_tracks(struct plot *plot)
{
	const struct page_input *input = plot->input;
	struct capture_window window = input->window;

	/* With the idle task, every CPU would always be running. */
	window.without_idle = true;
	tracks_choose(&plot->tracks, input->total);
	plot->series = xcalloc(plot->tracks.count + 1, sizeof(char *));
	for (size_t i = 0; i < plot->tracks.count; i++)
		plot->series[i] = series_new(&plot->grid);
	for (unsigned int level = 0; level < plot->grid.nr_levels; level++)
		plot->pending[level].counts = counts_new(input->capture->plan);
	if (capture_timeline(input->capture, &window, BY_TOTAL, 0, visit_point, plot))
		fatal("%s", error_message());
	for (unsigned int level = 0; level < plot->grid.nr_levels; level++)
		free(plot->pending[level].counts);
}

void plot_take(struct plot *plot, const struct page_input *input, uint64_t step_ns)
{
	uint64_t span_ns = input->window.to_ns - input->window.from_ns;

	*plot = (struct plot){ .input = input };
	grid_init(&plot->grid, span_ns, step_ns);
	grid_init(&plot->sensor_grid, span_ns, plot->grid.level[0].step_ns * SENSOR_STEPS);
	take_tracks(plot);
	take_sensors(plot);
	take_jobs(plot);
	mark_gaps(plot);
}

void plot_free(struct plot *plot)
{
	for (size_t i = 0; i < plot->tracks.count; i++)
		free(plot->series[i]);
	for (unsigned int i = 0; i < plot->input->capture->nr_sensors; i++)
		free(plot->sensors[i]);
	for (int lane = 0; lane < NR_LANES; lane++)
		free(plot->lanes[lane]);
	free(plot->series);
	free(plot->sensors);
	tracks_free(&plot->tracks);
}
