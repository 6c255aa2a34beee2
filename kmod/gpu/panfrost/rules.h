/* SPDX-License-Identifier: GPL-2.0 */
/* The gate's state, and the rules that say who may go and what the sampler must do first. */
#ifndef INVPKG_GPU_PANFROST_RULES_H
#define INVPKG_GPU_PANFROST_RULES_H

#include <linux/hrtimer.h>

#include "gate.h"
#include "turns.h"
#include "window.h"

struct invpkg_gate {
	/* NULL unless the gate is in place. */
	struct task_struct *sampler;
	struct device *dev;
	struct invpkg_turns turns;
	struct invpkg_window window;
	/* The time of the last tick, which stands for "now" until the lock is dropped. */
	u64 now;
	/*
	 * No job is admitted before @closed_until. That is U64_MAX from the closing
	 * until a job arrives, and then @closed_ns after that job's arrival.
	 */
	u64 closed_until, closed_ns;
	/* Until then every job is admitted at once, and its time is lost. */
	u64 bypass_until;
	/* Since when a job has been waiting for nothing but the sampler, or 0. */
	u64 stalled_ns;
	/* The sampler is carrying out a plan, and with @switching jobs must wait for its end. */
	bool working, switching;
	/* The sampler is using the registers, so not even admitted jobs may reach the driver. */
	bool paused;
	/* A job became measured while it ran, and the counters have not been started for it. */
	bool start_late;
	/*
	 * For each queue, the "scheduled" fence of the last job to pass, and the
	 * "finished" fence of the last stray: a job that we had no memory to follow.
	 */
	struct dma_fence *scheduled[MALI_QUEUES], *stray[MALI_QUEUES];
	/* A stray job had not ended when the cut began, or has come since. */
	bool stray_live;
	/* Requests for current counts, and how many of them have been met. */
	u64 requested, served;
	/* The GPU's total time in runtime suspend, when that was last booked. */
	u64 suspended_ns;
	struct hrtimer timer;
	/* When the timer will fire, or U64_MAX. */
	u64 timer_ns;
};

/* All under the gate's lock. */
void invpkg_rules_admit(struct invpkg_gate *gate, struct gate_job *job);
/* Lets in whoever may go. @just_cut: the window has only just opened. */
void invpkg_rules_apply(struct invpkg_gate *gate, bool just_cut);
/* Returns whether there is anything to do. */
bool invpkg_rules_plan(const struct invpkg_gate *gate, struct invpkg_gate_plan *plan);
/* When to apply the rules again if nothing happens, or U64_MAX. */
u64 invpkg_rules_deadline(const struct invpkg_gate *gate);
/* When a timeline needs the open window's counts, or U64_MAX. That time may have passed. */
u64 invpkg_rules_dump_due(const struct invpkg_gate *gate);

#endif /* INVPKG_GPU_PANFROST_RULES_H */
