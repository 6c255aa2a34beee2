/* SPDX-License-Identifier: GPL-2.0 */
/* A track is a quantity that is drawn against time, with its labels. Pages and traces share them. */
#ifndef OUTPUT_TRACKS_H
#define OUTPUT_TRACKS_H

#include <stddef.h>

#include "capture/format/recording.h"
#include "writer.h"

struct track {
	/* Tracks with the same @chart follow one another, and share a scale. */
	char *chart;
	const char *name;
	struct quantity quantity;
	bool of_gpu;
};

struct tracks {
	struct track *track;
	size_t count;

	/* private: */
	const struct event *clock, *cycles, *gpu_jobs;
	int gpu_slot;
};

/* The letters are those of html/figures.js. */
enum activity {
	ACTIVITY_RUNNING = 'r',
	ACTIVITY_IDLE = 'i',
	ACTIVITY_OFF = 'o',
	ACTIVITY_SHARED = 's',
	ACTIVITY_LOST = 'l',
	ACTIVITY_IMPOSSIBLE = 'x',
	ACTIVITY_MERGED = 'g',
	/* A process's GPU jobs take these two in turn, so that each shows as a slice. */
	ACTIVITY_JOB = 'j',
	ACTIVITY_NEXT_JOB = 'k',
	ACTIVITY_WAITING = 'w',
	ACTIVITY_NONE = '.',
};

/* Leaves out what @total shows that the machine cannot count. */
void tracks_choose(struct tracks *tracks, const struct counts *total);
void tracks_free(struct tracks *tracks);

/* Returns a heading such as "Pixels" or "GPU active, cycles". The caller frees it. */
char *unit_heading(const char *title, const char *unit);

static inline bool tracks_have_gpu(const struct tracks *tracks)
{
	return tracks->gpu_slot >= 0;
}

enum activity tracks_cpu_activity(const struct tracks *tracks, const struct counts *counts);
enum activity tracks_gpu_activity(const struct tracks *tracks, const struct counts *counts);

#endif
