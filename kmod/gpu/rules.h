/* SPDX-License-Identifier: GPL-2.0 */
/* The gate's state, and the rules that say who may go and what the sampler must do first. */
#ifndef INVPKG_GPU_RULES_H
#define INVPKG_GPU_RULES_H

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
	/* A closed gate has U64_MAX here until a job comes, which it then holds for @closed_ns. */
	u64 closed_until, closed_ns;
	u64 bypass_until;
	/* Since when a job has been waiting for nothing but the sampler, or 0. */
	u64 stalled_ns;
	/* The sampler has a task; it is one that the jobs must wait for; it has paused them. */
	bool working, switching, paused;
	/* A job became measured while it ran, and the counters have not been started for it. */
	bool start_late;
	/* On each slot, the last job to pass, and the last that we could not follow. */
	struct dma_fence *scheduled[INVPKG_GPU_SLOTS], *stray[INVPKG_GPU_SLOTS];
	/* A stray job had not ended when the cut began, or has come since. */
	bool stray_live;
	/* Requests for current counts, and how many of them have been met. */
	u64 requested, served;
	u64 suspended_ns;
	struct hrtimer timer;
	u64 timer_ns;
};

/* All under the gate's lock. */
void invpkg_rules_admit(struct invpkg_gate *gate, struct invpkg_job *job);
/* Lets in whoever may go. @just_cut: the window has only just opened. */
void invpkg_rules_apply(struct invpkg_gate *gate, bool just_cut);
/* Returns whether there is anything to do. */
bool invpkg_rules_plan(const struct invpkg_gate *gate, struct invpkg_gate_task *task);
/* When to apply the rules again if nothing happens, or U64_MAX. */
u64 invpkg_rules_deadline(const struct invpkg_gate *gate);

#endif /* INVPKG_GPU_RULES_H */
