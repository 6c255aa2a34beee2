/* SPDX-License-Identifier: GPL-2.0 */
/* Follows every job of every drm_sched driver from its queueing to its end. */
#ifndef INVPKG_GPU_JOBS_H
#define INVPKG_GPU_JOBS_H

#include "package.h"
#include "sched_probe.h"
#include "util/compat.h"

#ifdef INVPKG_HAVE_DRM

#include <linux/dma-fence.h>
#include <linux/llist.h>
#include <drm/gpu_scheduler.h>

/* A job lives until its finished fence signals. If its driver drops it, we signal it. */
struct invpkg_job {
	struct hlist_node hashed;
	struct llist_node unwatched;
	struct dma_fence *finished;
	struct dma_fence_cb callback;
	/* The submitter's package, with a reference to its process. NULL if that is unknown. */
	struct invpkg_gpu_package *package;
	u64 queued_ns;
	/* The thread that queued it. */
	pid_t tid;
	/* A session counts its work. One that opens later can set this at any time. */
	bool measured;
	/* The backend sets this while it keeps track of the job, and is then told of its end. */
	bool gated;
};

/* A job of the module's own, which is booked to nobody and never gated. */
struct invpkg_own_job {
	struct drm_gpu_scheduler *sched;
	/* A reference; NULL if no job was queued. */
	struct dma_fence *finished;
};

int invpkg_jobs_init(const struct invpkg_gpu_backend *backend);
void invpkg_jobs_exit(void);

/* Describes in @own the job that this task queues next. NULL ends that. One task at a time. */
void invpkg_jobs_catch_own(struct invpkg_own_job *own);
bool invpkg_job_is_own(const struct drm_sched_job *sched_job);

/* For the scheduler that is about to run @sched_job. NULL if there is no memory. */
struct invpkg_job *invpkg_job_of(struct drm_sched_job *sched_job);

/* Marks @package's jobs as measured, or only thread @tid's. Returns whether there were any. */
bool invpkg_jobs_measure(const struct invpkg_gpu_package *package, pid_t tid);

/* While the GPU of an open session is gone, measured jobs are booked as lost. */
void invpkg_jobs_set_unbound(bool unbound);

#else

static inline int invpkg_jobs_init(const struct invpkg_gpu_backend *backend) { return 0; }
static inline void invpkg_jobs_exit(void) {}
static inline void invpkg_jobs_set_unbound(bool unbound) {}
static inline bool invpkg_jobs_measure(const struct invpkg_gpu_package *package, pid_t tid)
{
	return false;
}

#endif /* INVPKG_HAVE_DRM */
#endif /* INVPKG_GPU_JOBS_H */
