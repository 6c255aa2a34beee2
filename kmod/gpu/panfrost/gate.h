/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The gate stands between a GPU's schedulers and its driver, and gives each
 * measured process turns alone. It touches no register: it makes plans for one
 * thread, the sampler, which does. Every wait for the sampler is bounded by a
 * timer, so the sampler is free to allocate.
 */
#ifndef INVPKG_GPU_PANFROST_GATE_H
#define INVPKG_GPU_PANFROST_GATE_H

#include "party.h"

#define INVPKG_GATE_FOREVER	U64_MAX

/* What the sampler is to do, in this order. */
struct invpkg_gate_plan {
	/* End the window; if @dump, somebody wants its counts. */
	bool cut, dump;
	/* Load the sampler's address space, by a job on @queue if need be, and start counting. */
	bool start;
	unsigned int queue;
	/* Stop counting, and let the GPU sleep. */
	bool stop;
	/* The rest is for the gate. Waiting jobs must wait until this plan is done. */
	bool switches;
	/* The last request for current counts that this plan meets. */
	u64 request;
};

/* hook.c calls the first for the schedulers, and gpu/jobs.c the second. */
struct dma_fence *invpkg_gate_prepare(struct drm_sched_job *sched_job, unsigned int queue);
void invpkg_gate_job_ended(struct invpkg_job *job);

/* For sessions. These are safe whether or not the gate is in place. */
void invpkg_gate_set_exclusive(bool exclusive);
void invpkg_gate_sync(void);
/* Some jobs that may be at the gate have become measured: they leave the others' party. */
void invpkg_gate_adopt(void);
/* Whether @package has a part in the open window, which is then cut soon. */
bool invpkg_gate_hurry(struct invpkg_gpu_package *package);

/* The rest is for the sampler. Setup comes before the hook, and teardown after it has gone. */
void invpkg_gate_setup(struct device *dev, unsigned int address_spaces);
void invpkg_gate_teardown(void);

/* Hold every job, until the first has waited for @ns. With 0 that job opens the gate at once. */
void invpkg_gate_close(u64 ns);
void invpkg_gate_open(void);
bool invpkg_gate_is_closed(void);
/* The counters have stopped, because of @loss. Hold no job for the next @bypass_ns. */
void invpkg_gate_stopped(enum invpkg_gpu_loss loss, u64 bypass_ns);

/*
 * Returns false if there is nothing to do. The gate wakes the sampler when a job
 * or a reader brings work, but the sampler must poll for work that time brings.
 */
bool invpkg_gate_take_plan(struct invpkg_gate_plan *plan);
void invpkg_gate_plan_done(const struct invpkg_gate_plan *plan);

/*
 * Between these two no job reaches the driver, so no address space changes
 * hands. The schedulers block meanwhile: keep it short, and do not allocate.
 * Resume even if pausing fails. A cut begins with the pause.
 */
int invpkg_gate_pause(void);
void invpkg_gate_resume(void);
/* Give the command to dump between these two, which note its time. They hold a spinlock. */
void invpkg_gate_begin_dump(void);
void invpkg_gate_end_dump(void);
/* @counts is NULL if there are none. INVPKG_GPU_NO_LOSS then means the window's own reason. */
void invpkg_gate_end_cut(const u64 *counts, enum invpkg_gpu_loss loss);
/* Ends a cut in which the counters were started from zero. */
void invpkg_gate_started(void);

#endif /* INVPKG_GPU_PANFROST_GATE_H */
