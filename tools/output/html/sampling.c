// SPDX-License-Identifier: GPL-2.0
/*
 * Lays a recording's intervals on the even steps of each zoom level of a page.
 *
 * Every level is evaluated from summed counts. The page could not make a coarse
 * level from a fine one, because the mean of ratios is not the ratio of sums.
 */
#include <stdlib.h>
#include <string.h>

#include "sampling.h"

/* Sensors are read far less often than counters. */
#define SENSOR_STEPS	10

/* Returns how many steps have their middle before @time_ns. */
static size_t steps_until(const struct sampling *sampling, const struct time_grid *grid, uint64_t time_ns)
{
	const struct grid_level *base = &grid->level[0];
	uint64_t from_ns = sampling->input->window.from_ns;
	uint64_t steps = time_ns > from_ns ? (time_ns - from_ns + base->step_ns / 2) / base->step_ns : 0;

	return steps < base->length ? steps : base->length;
}

static char *lane_of(struct sampling *sampling, enum lane lane)
{
	size_t length = sampling->grid.level[0].length;

	if (!sampling->lanes[lane])
		sampling->lanes[lane] = memset(xcalloc(length + 1, 1), ACTIVITY_NONE, length);
	return sampling->lanes[lane];
}

static void fill_lanes(struct sampling *sampling, const struct counts *counts, size_t from, size_t to)
{
	const struct tracks *tracks = &sampling->tracks;

	memset(lane_of(sampling, LANE_CPU) + from, tracks_cpu_activity(tracks, counts), to - from);
	if (tracks_have_gpu(tracks))
		memset(lane_of(sampling, LANE_GPU) + from, tracks_gpu_activity(tracks, counts),
		       to - from);
}

/*
 * Turns a level's pending counts into its points up to @end. A long interval fills
 * several points.
 */
static void fill(struct sampling *sampling, unsigned int level, size_t end)
{
	struct pending *pending = &sampling->pending[level];

	for (size_t i = 0; i < sampling->tracks.count; i++) {
		struct figure figure = quantity_read_rate(&sampling->tracks.track[i].quantity, pending->counts, pending->ns);

		for (size_t index = pending->next; index < end && !figure.absent; index++)
			series_set(sampling->series[i], &sampling->grid.level[level], index,
				   figure.value, figure.state == FIGURE_PARTIAL);
		if (!level && figure.impossible)
			memset(lane_of(sampling, LANE_IMPOSSIBLE) + pending->next, ACTIVITY_IMPOSSIBLE,
			       end - pending->next);
	}
	if (!level)
		fill_lanes(sampling, pending->counts, pending->next, end);
	pending->next = end;
}

static int visit_point(const struct capture_point *point, void *data)
{
	struct sampling *sampling = data;
	const struct time_grid *grid = &sampling->grid;
	size_t end = steps_until(sampling, grid, point->end_ns);
	bool last = end == grid->level[0].length;

	counts_add(sampling->pending[0].counts, point->counts);
	sampling->pending[0].ns += point->end_ns - point->start_ns;
	for (unsigned int level = 0; level < grid->nr_levels; level++, end /= SERIES_FANOUT) {
		struct pending *pending = &sampling->pending[level];

		end = last ? grid->level[level].length : end;
		if (end <= pending->next)
			break;
		fill(sampling, level, end);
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
static void mark(struct sampling *sampling, enum lane lane, struct stretch stretch,
		 enum activity over, enum activity activity)
{
	const struct capture_window *window = &sampling->input->window;
	size_t from = steps_until(sampling, &sampling->grid, stretch.from_ns);
	size_t to = steps_until(sampling, &sampling->grid, stretch.to_ns);
	char *steps;

	if (stretch.to_ns < window->from_ns || stretch.from_ns >= window->to_ns)
		return;
	steps = lane_of(sampling, lane);
	from -= from == sampling->grid.level[0].length;
	do {
		if (steps[from] == (char)over)
			steps[from] = (char)activity;
	} while (++from < to);
}

static void mark_gaps(struct sampling *sampling)
{
	const struct capture *capture = sampling->input->capture;

	for (unsigned int i = 0; i < capture->nr_gaps; i++) {
		const struct capture_gap *gap = &capture->gaps[i];
		struct stretch stretch = { gap->start_ns, gap->end_ns };

		if (gap->kind == GAP_GPU_OFF)
			mark(sampling, LANE_GPU, stretch, ACTIVITY_IDLE, ACTIVITY_OFF);
		else if (gap->kind == GAP_MERGED_FULL || gap->kind == GAP_MERGED_LATE)
			mark(sampling, LANE_MERGED, stretch, ACTIVITY_NONE, ACTIVITY_MERGED);
		else if (gap->kind <= GAP_LOST_REGIONS)
			mark(sampling, LANE_SAMPLES, stretch, ACTIVITY_NONE, ACTIVITY_LOST);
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
	struct sampling *sampling = data;

	for (unsigned int i = 0; i < JOB_LANES; i++) {
		enum activity activity = sampling->odd_job[i] ? ACTIVITY_NEXT_JOB : ACTIVITY_JOB;

		if (sampling->job_process[i] != job->process)
			continue;
		sampling->odd_job[i] = !sampling->odd_job[i];
		mark(sampling, LANE_JOBS + i, (struct stretch){ job->queued_ns, job->start_ns },
		     ACTIVITY_NONE, ACTIVITY_WAITING);
		mark(sampling, LANE_JOBS + i, run, ACTIVITY_WAITING, activity);
		mark(sampling, LANE_JOBS + i, run, ACTIVITY_NONE, activity);
	}
	return 0;
}

static void take_jobs(struct sampling *sampling)
{
	struct capture *capture = sampling->input->capture;
	uint64_t *time_ns = xcalloc(capture->nr_tasks, sizeof(*time_ns));
	int error = capture_jobs(capture, &sampling->input->window, add_job_time, time_ns);

	for (unsigned int i = 0; i < JOB_LANES; i++) {
		unsigned int *busiest = &sampling->job_process[i];

		for (unsigned int id = 1; id < capture->nr_tasks; id++)
			*busiest = time_ns[id] > time_ns[*busiest] ? id : *busiest;
		time_ns[*busiest] = 0;
	}
	free(time_ns);
	if (error || capture_jobs(capture, &sampling->input->window, mark_job, sampling))
		fatal("%s", error_message());
}

/* A sensor's value holds until its next one. A coarse point shows the value at its middle. */
static void hold(struct sampling *sampling, unsigned int sensor, size_t from, size_t to, double value)
{
	const struct time_grid *grid = &sampling->sensor_grid;
	bool last = to == grid->level[0].length;
	size_t width = 1;

	if (!sampling->sensors[sensor])
		sampling->sensors[sensor] = series_new(grid);
	for (unsigned int level = 0; level < grid->nr_levels; level++, width *= SERIES_FANOUT) {
		size_t end = last ? grid->level[level].length : (to + width / 2) / width;

		for (size_t index = (from + width / 2) / width; index < end; index++)
			series_set(sampling->sensors[sensor], &grid->level[level], index, value, false);
	}
}

struct readings {
	struct sampling *sampling;
	struct held {
		bool seen;
		size_t since;
		double value;
	} *held;
};

static int visit_reading(unsigned int sensor, uint64_t time_ns, double value, void *data)
{
	struct readings *readings = data;
	struct sampling *sampling = readings->sampling;
	struct held *held = &readings->held[sensor];
	size_t step = steps_until(sampling, &sampling->sensor_grid, time_ns);

	if (held->seen)
		hold(sampling, sensor, held->since, step, held->value);
	*held = (struct held){ true, step, value };
	return 0;
}

static void take_sensors(struct sampling *sampling)
{
	struct capture *capture = sampling->input->capture;
	struct readings readings = { sampling, xcalloc(capture->nr_sensors + 1, sizeof(struct held)) };

	sampling->sensors = xcalloc(capture->nr_sensors + 1, sizeof(char *));
	if (capture_readings(capture, &sampling->input->window, visit_reading, &readings))
		fatal("%s", error_message());
	for (unsigned int i = 0; i < capture->nr_sensors; i++)
		if (readings.held[i].seen)
			hold(sampling, i, readings.held[i].since,
			     sampling->sensor_grid.level[0].length, readings.held[i].value);
	free(readings.held);
}

static void take_tracks(struct sampling *sampling)
{
	const struct page_input *input = sampling->input;
	struct capture_window window = input->window;

	/* With the idle task, every CPU would always be running. */
	window.without_idle = true;
	tracks_choose(&sampling->tracks, input->total);
	sampling->series = xcalloc(sampling->tracks.count + 1, sizeof(char *));
	for (size_t i = 0; i < sampling->tracks.count; i++)
		sampling->series[i] = series_new(&sampling->grid);
	for (unsigned int level = 0; level < sampling->grid.nr_levels; level++)
		sampling->pending[level].counts = counts_new(input->capture->plan);
	if (capture_timeline(input->capture, &window, BY_TOTAL, 0, visit_point, sampling))
		fatal("%s", error_message());
	for (unsigned int level = 0; level < sampling->grid.nr_levels; level++)
		free(sampling->pending[level].counts);
}

void sampling_take(struct sampling *sampling, const struct page_input *input, uint64_t step_ns)
{
	uint64_t span_ns = input->window.to_ns - input->window.from_ns;

	*sampling = (struct sampling){ .input = input };
	grid_init(&sampling->grid, span_ns, step_ns);
	grid_init(&sampling->sensor_grid, span_ns, sampling->grid.level[0].step_ns * SENSOR_STEPS);
	take_tracks(sampling);
	take_sensors(sampling);
	take_jobs(sampling);
	mark_gaps(sampling);
}

void sampling_free(struct sampling *sampling)
{
	for (size_t i = 0; i < sampling->tracks.count; i++)
		free(sampling->series[i]);
	for (unsigned int i = 0; i < sampling->input->capture->nr_sensors; i++)
		free(sampling->sensors[i]);
	for (int lane = 0; lane < NR_LANES; lane++)
		free(sampling->lanes[lane]);
	free(sampling->series);
	free(sampling->sensors);
	tracks_free(&sampling->tracks);
}
