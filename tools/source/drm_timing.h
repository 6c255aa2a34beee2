/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decides at which of a source's readings the GPU's driver is asked too, and at which an
 * interval may end. Most drivers add a job's time only when the job ends, so both wait
 * for that if they can. The module's rows tell when it has happened. There is no I/O here.
 */
#ifndef SOURCE_DRM_TIMING_H
#define SOURCE_DRM_TIMING_H

#include <invpkg.h>
#include <stdbool.h>

/* Zero it to begin. */
struct drm_timing {
	/* The source's readings are numbered from 1, and this is the last. */
	uint64_t reading;
	/* The last reading to show the end of a job, and the last to show that of a process. */
	uint64_t job_ended, process_ended;
	/* The last reading at which the driver was asked, and the last that ended an interval. */
	uint64_t asked, cut;
	uint64_t asked_ns;
	/* The time that the driver has reported so far, and up to the last interval's end. */
	uint64_t busy_ns, cut_busy_ns;
	/* The number of processes with a job that has yet to end, if the module counts jobs. */
	unsigned int nr_working;
	bool jobs_known;
};

/* Notes a change to a process's row, which is part of the next reading. @before may be NULL. */
void drm_timing_see_row(struct drm_timing *timing, const struct invpkg_row *before,
			const struct invpkg_row *row);
/*
 * Call it at each reading. If it returns true, as it does if it @must, then ask the driver,
 * and add to @timing->busy_ns the most time that any one client has gained.
 */
bool drm_timing_ask(struct drm_timing *timing, uint64_t now, bool must);
/* Whether the GPU may have done work in this interval that the driver has yet to tell us of. */
bool drm_timing_is_owed(const struct drm_timing *timing);
/* Ends an interval at the last reading. */
void drm_timing_cut(struct drm_timing *timing);

#endif
