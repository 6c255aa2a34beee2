/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The gate stands between a GPU's schedulers and its driver, and gives each
 * measured process turns alone. It knows no hardware: it asks one thread, the
 * sampler, for whatever needs registers. Every wait for the sampler is bounded
 * by a timer, so the sampler is free to allocate.
 */
#ifndef INVPKG_GPU_GATE_H
#define INVPKG_GPU_GATE_H

#include "jobs.h"

#define INVPKG_GATE_FOREVER	U64_MAX

/* What the sampler is to do, in this order. */
struct invpkg_gate_task {
	/* End the window; if @dump, somebody wants its counts. */
	bool cut, dump;
	/* Load its address space, by a job on @slot if need be, and start counting. */
	bool start;
	unsigned int slot;
	/* Stop counting, and let the GPU sleep. */
	bool stop;
	/* The gate's own: jobs wait for this task; it meets the requests up to this one. */
	bool switches;
	u64 request;
};

/* For the schedulers, through hook.c. */
struct dma_fence *invpkg_gate_prepare(struct drm_sched_job *sched_job, unsigned int slot);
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

/* If there is no task, the sampler is woken when there is one, but for those that time brings. */
bool invpkg_gate_take_task(struct invpkg_gate_task *task);
void invpkg_gate_task_done(const struct invpkg_gate_task *task);

/*
 * Between these two no job reaches the driver, so no address space changes
 * hands. The schedulers block meanwhile: keep it short, and do not allocate.
 * Resume even if pausing fails. A cut begins with the pause.
 */
int invpkg_gate_pause(void);
void invpkg_gate_resume(void);
/* @counts is NULL if there are none. With INVPKG_GPU_NO_LOSS the reason is the standing one. */
void invpkg_gate_end_cut(const struct invpkg_gpu_counts *counts, enum invpkg_gpu_loss loss);
/* Ends a cut in which the counters were started from zero. */
void invpkg_gate_started(void);

#endif /* INVPKG_GPU_GATE_H */
