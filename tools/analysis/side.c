// SPDX-License-Identifier: GPL-2.0
/* Loads one side of a comparison, from a recording or from a result of stat. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "capture/format/outcome.h"
#include "capture/history/history.h"
#include "capture/input.h"
#include "side.h"
#include "summary.h"
#include "util/progress.h"

/* Counts are cut at whole intervals, which would swamp the figures of a shorter stretch. */
#define MIN_FRAMED_INTERVALS	20

void side_add_run(struct side *side, struct counts *counts, uint64_t elapsed_ns)
{
	counts->elapsed_ns = elapsed_ns;
	if (!side->sum.counts)
		side->sum.counts = counts_new(side->plan);
	counts_add(side->sum.counts, counts);
	side->sum.elapsed_ns += elapsed_ns;
	*ARRAY_APPEND(side->runs, side->nr_runs) = (struct side_run){ counts, elapsed_ns };
}

void side_add_level(struct side *side, enum sensor_kind kind, const char *name, double mean)
{
	*ARRAY_APPEND(side->levels, side->nr_levels) = (struct side_level){ kind, name, mean };
}

const struct side_level *side_find_level(const struct side *side, const struct side_level *like)
{
	for (unsigned int i = 0; i < side->nr_levels; i++) {
		const struct side_level *level = &side->levels[i];

		/*
		 * A recording and a result of stat name the GPU's clock differently, but
		 * there is only one.
		 */
		if (level->kind == like->kind &&
		    (level->kind == SENSOR_GPU_FREQUENCY || strcmp(level->name, like->name) == 0))
			return level;
	}
	return NULL;
}

static void read_levels(struct side *side)
{
	struct capture *capture = side->capture;
	struct capture_level *levels = xcalloc(capture->nr_sensors + 1, sizeof(*levels));
	uint64_t gpu_hz = counts_gpu_hz(side->sum.counts);

	/* The sensor's mean takes in idle time, when the clock is low and does not matter. */
	if (gpu_hz)
		side_add_level(side, SENSOR_GPU_FREQUENCY, "GPU", (double)gpu_hz);
	if (capture_levels(capture, &side->window, levels))
		fatal("%s", error_message());
	for (unsigned int i = 0; i < capture->nr_sensors; i++)
		if (levels[i].readings && !(gpu_hz && capture->sensors[i].kind == SENSOR_GPU_FREQUENCY))
			side_add_level(side, capture->sensors[i].kind, capture->sensors[i].name,
				       levels[i].mean);
	free(levels);
}

/* Cuts @window to the intervals that were summed. Verdicts are drawn only from @judged counts. */
static struct counts *read_total(struct capture *capture, struct capture_window *window, bool judged)
{
	struct capture_table *table;
	struct counts *total;

	/* The idle task gains any time that a program saves, which would hide the change. */
	window->without_idle = true;
	table = input_query(capture, window, BY_TOTAL);
	if (judged)
		summarise(table, capture, window, NULL);
	total = counts_dup(table->total);
	window->from_ns = table->from_ns;
	window->to_ns = table->to_ns;
	capture_table_free(table);
	return total;
}

/* The side takes @capture over. For @unrecorded_ns of it, nothing was counted. */
static void read_recording(struct side *side, struct capture *capture, uint64_t unrecorded_ns)
{
	struct counts *total;

	side->capture = capture;
	side->plan = capture->plan;
	side->target = capture->header.target;
	side->failure = capture->failure ? xstrdup(capture->failure) : NULL;
	side->whole = !side->window.from_ns && !side->window.to_ns && !capture->cut_short;

	if (capture_frames(capture, &side->window, &side->frames))
		fatal("%s", error_message());
	if (side->frames.count && side->frames.window.to_ns - side->frames.window.from_ns >=
				  MIN_FRAMED_INTERVALS * capture->header.interval_ns)
		side->framed = read_total(capture, &side->frames.window, false);
	total = read_total(capture, &side->window, true);
	if (side->window.to_ns <= side->window.from_ns)
		fatal("%s: there is nothing in that time; the recording lasts %.3f s", side->label,
		      (double)capture->duration_ns / NSEC_PER_SEC);
	side_add_run(side, total, side->window.to_ns - side->window.from_ns - unrecorded_ns);
	read_levels(side);
}

static void open_result(struct side *side, const char *path, const char *reports)
{
	FILE *file = fopen(path, "re");
	char *fault;

	if (!file)
		fatal("%s: %m", path);
	if (side->window.from_ns || side->window.to_ns)
		fatal("%s: only a recording has windows", path);
	fault = side_read_json(side, file, reports);
	fclose(file);
	progress_end();
	if (fault)
		fatal("%s: %s", path, fault);
}

/* Cuts "@FROM-TO" off @path. Either time may be left out. */
static void split_window(char *path, struct capture_window *window)
{
	char *from = strrchr(path, '@');
	char *to = from ? strchr(from, '-') : NULL;

	if (!to || access(path, F_OK) == 0)
		return;
	*from++ = '\0';
	*to++ = '\0';
	if ((*from && capture_parse_time(from, &window->from_ns)) ||
	    (*to && capture_parse_time(to, &window->to_ns)))
		usage_error("'%s-%s' is not a window such as 1.5s-2s or 200ms-", from, to);
	if (*to && window->to_ns <= window->from_ns)
		usage_error("the window %s-%s ends before it starts", from, to);
}

/* Returns false unless the side is a history, or HISTORY@FROM..TO. With no file it is the usual one. */
static bool open_history(struct side *side, const char *reports)
{
	/* Both sides count back from one moment. */
	static struct history_clock now;
	const char *at = access(side->path, F_OK) ? strrchr(side->path, '@') : NULL;
	char *path = at == side->path ? xstrdup(HISTORY_PATH) :
			allocated(strndup(side->path, at ? (size_t)(at - side->path) : SIZE_MAX));
	int64_t from_ns = HISTORY_START, to_ns = HISTORY_END;
	struct history_extract extract;
	struct history *history;

	if (at != side->path && !history_exists(path)) {
		free(path);
		return false;
	}
	if (!now.date_ns)
		history_clock_read(&now);
	if (at && !history_parse_window(at + 1, now.date_ns, &from_ns, &to_ns))
		usage_error("'%s' is not a window of a history, such as -10m..-5m or 14:03..14:08", at + 1);
	if (to_ns <= from_ns)
		usage_error("the window %s ends before it starts", at + 1);
	history = history_open(path, &now);
	if (!history || history_extract(history, from_ns, to_ns, reports, true, &extract))
		fatal("%s", error_message());
	if (!extract.capture)
		history_missed(history);
	history_close(history);
	free(side->path);
	side->path = path;
	read_recording(side, extract.capture, extract.to_ns - extract.from_ns - extract.recorded_ns);
	side->target = TARGET_TEXT_SYSTEM;
	side->whole = false;
	return true;
}

void side_open(struct side *side, const char *name, const char *reports)
{
	char *path = xstrdup(name);

	*side = (struct side){ .label = name, .path = path };
	if (open_history(side, reports))
		return;
	split_window(path, &side->window);
	if (capture_is_database(path))
		read_recording(side, input_open(path, reports), 0);
	else
		open_result(side, path, reports);
	side->whole &= target_text_is_command(side->target);
}

void side_close(struct side *side)
{
	for (unsigned int i = 0; i < side->nr_runs; i++)
		free(side->runs[i].counts);
	free(side->path);
	free(side->failure);
	free(side->runs);
	free(side->sum.counts);
	free(side->framed);
	free(side->levels);
	free(side->saved_target);
	if (side->capture)
		capture_close(side->capture);
	else if (side->plan)
		plan_free(side->plan);
}
