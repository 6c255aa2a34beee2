/* SPDX-License-Identifier: GPL-2.0 */
/* A plot is a recording's intervals and sensors, laid on the even grid that a page draws. */
#ifndef OUTPUT_HTML_PLOT_H
#define OUTPUT_HTML_PLOT_H

#include "output/tracks.h"
#include "page.h"
#include "series.h"

/* This many processes, those whose GPU jobs ran for longest, have a lane of them. */
#define JOB_LANES	8

enum lane {
	LANE_CPU, LANE_GPU, LANE_SAMPLES, LANE_IMPOSSIBLE, LANE_MERGED, LANE_JOBS,
	NR_LANES = LANE_JOBS + JOB_LANES
};

struct plot {
	const struct page_input *input;
	struct tracks tracks;
	struct time_grid grid, sensor_grid;
	/* Each track has a series. A sensor's series may be NULL. */
	char **series, **sensors;
	/* An enum activity for each step, or NULL if the lane has nothing to say. */
	char *lanes[NR_LANES];
	/* The process of each lane of jobs, or 0. */
	unsigned int job_process[JOB_LANES];

	/* private: */
	bool odd_job[JOB_LANES];
	struct pending {
		struct counts *counts;
		uint64_t ns;
		size_t next;
	} pending[SERIES_MAX_LEVELS];
};

void plot_take(struct plot *plot, const struct page_input *input, uint64_t step_ns);
void plot_free(struct plot *plot);

#endif
