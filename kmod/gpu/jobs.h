/* SPDX-License-Identifier: GPL-2.0 */
/* Follows every drm_sched job from its queueing to its end. */
#ifndef INVPKG_GPU_JOBS_H
#define INVPKG_GPU_JOBS_H

#include <linux/dma-fence.h>
#include <linux/llist.h>
#include <drm/gpu_scheduler.h>

#include "account.h"

enum invpkg_job_state {
	INVPKG_JOB_UNGATED,
	INVPKG_JOB_WAITING,
	INVPKG_JOB_ADMITTED,
};

/* It lives until the job's finished fence signals, which it does even for a killed job. */
struct invpkg_job {
	struct hlist_node hashed;
	struct llist_node unwatched;
	struct dma_fence *finished;
	struct dma_fence_cb callback;
	/* With a reference to its process. NULL if the submitter is unknown. */
	struct invpkg_gpu_package *package;
	u64 queued_ns;
	/* The thread that queued it. */
	pid_t tid;
	/* A session that opens later can set this, whatever the job is doing. */
	bool measured;

	/* The rest is under the gate's lock. It leaves a job ungated, and with no hold. */
	enum invpkg_job_state state;
	struct list_head node;
	struct invpkg_gpu_party *party;
	struct invpkg_hold *hold;
	unsigned int slot;
	/* Its place in the order of arrival at the gate. */
	u64 ticket;
	u64 arrived_ns;
	u64 held_ns;
	u64 admitted_ns;
	/* A guess, made when it is admitted. */
	u64 ends_ns;
};

/* A job of the module's own, which is booked to nobody and never gated. */
struct invpkg_own_job {
	struct drm_gpu_scheduler *sched;
	/* A reference; NULL if no job was queued. */
	struct dma_fence *finished;
};

int invpkg_jobs_init(void);
void invpkg_jobs_exit(void);
bool invpkg_jobs_traced(void);

/* Describes in @own the job that this task queues next. NULL ends that. One task at a time. */
void invpkg_jobs_claim(struct invpkg_own_job *own);
bool invpkg_job_is_own(const struct drm_sched_job *sched_job);

/* For the scheduler that is about to run @sched_job. NULL if there is no memory. */
struct invpkg_job *invpkg_job_of(struct drm_sched_job *sched_job);

/* While the GPU of an open session is gone, measured jobs are booked as lost. */
void invpkg_jobs_set_unbound(bool unbound);

#endif /* INVPKG_GPU_JOBS_H */
