/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps a probe on the tracepoint of a queued job, for as long as drm_sched is loaded. */
#ifndef INVPKG_GPU_SCHED_PROBE_H
#define INVPKG_GPU_SCHED_PROBE_H

#include <linux/types.h>

/* The caller checks the type of @function, with invpkg_check_job_probe(). */
int invpkg_sched_probe_init(void *function);
/* Call it even if that failed. When it returns, the probe is running nowhere. */
void invpkg_sched_probe_exit(void);
/* Whether the probe is on the tracepoint, so that jobs are seen. */
bool invpkg_jobs_traced(void);

#endif /* INVPKG_GPU_SCHED_PROBE_H */
