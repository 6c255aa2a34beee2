// SPDX-License-Identifier: GPL-2.0
/* Keeps readings of fdinfo, and the ends of intervals, away from the middle of a GPU job. */
#include "drm_timing.h"
#include "lib/clock.h"

/* To print fdinfo, a driver walks the client's buffers under a lock that its jobs need too. */
#define LEAST_PERIOD_NS	(10 * NSEC_PER_MSEC)
/* A job that is under way delays a reading for at most this long. */
#define READ_PATIENCE_NS	(50 * NSEC_PER_MSEC)

static bool is_working(const struct invpkg_row *row)
{
	const struct invpkg_gpu_block *gpu = row ? invpkg_row_gpu(row) : NULL;

	return gpu && !(row->flags & INVPKG_ROW_FINAL) && gpu->submitted > gpu->jobs + gpu->untracked;
}

static uint64_t ended_jobs(const struct invpkg_row *row)
{
	const struct invpkg_gpu_block *gpu = row ? invpkg_row_gpu(row) : NULL;

	return gpu ? gpu->jobs : 0;
}

void drm_timing_see_row(struct drm_timing *timing, const struct invpkg_row *before,
			const struct invpkg_row *row)
{
	if (ended_jobs(row) != ended_jobs(before))
		timing->job_ended = timing->reading + 1;
	if (row->flags & INVPKG_ROW_FINAL)
		timing->process_ended = timing->reading + 1;
	timing->nr_working += is_working(row) - is_working(before);
	timing->jobs_known |= row->flags & INVPKG_ROW_GPU_JOBS;
}

static bool is_due(const struct drm_timing *timing, uint64_t now)
{
	bool midway = timing->nr_working && timing->job_ended != timing->reading;

	return timing->process_ended > timing->asked ||
	       now - timing->asked_ns >= (midway ? READ_PATIENCE_NS : LEAST_PERIOD_NS);
}

bool drm_timing_ask(struct drm_timing *timing, uint64_t now, bool must)
{
	timing->reading++;
	if (!must && !is_due(timing, now))
		return false;
	timing->asked = timing->reading;
	timing->asked_ns = now;
	return true;
}

bool drm_timing_is_owed(const struct drm_timing *timing)
{
	/*
	 * A job that ends between the module's reading and the driver's has its time in the
	 * interval before. So a driver that reports time at all must have reported some in this one.
	 */
	bool lacks_time = timing->busy_ns && timing->busy_ns == timing->cut_busy_ns;

	if (timing->asked != timing->reading)
		return timing->nr_working || timing->job_ended > timing->asked || !timing->jobs_known;
	return timing->nr_working && (timing->job_ended <= timing->cut || lacks_time);
}

void drm_timing_cut(struct drm_timing *timing)
{
	timing->cut = timing->reading;
	timing->cut_busy_ns = timing->busy_ns;
}
