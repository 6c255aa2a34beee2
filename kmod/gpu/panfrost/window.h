/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A window is the time between two dumps, and to cut it is to end it and open
 * the next. Its counts go to the only party that had a job on the GPU in it, or
 * to "shared" if there were several. So the counts are right whoever is let in,
 * and when: the gate's choices decide nothing but coverage. All of this is under
 * the gate's lock.
 */
#ifndef INVPKG_GPU_PANFROST_WINDOW_H
#define INVPKG_GPU_PANFROST_WINDOW_H

#include "party.h"

struct invpkg_window {
	/* The parties that have had a job on the GPU in this window. */
	struct list_head parties;
	unsigned int nr_parties;
	/* How many of them have a job on the GPU now. */
	unsigned int nr_running;
	/* Every process that nobody measures. */
	struct gate_party others;
	/* All measured processes as one, for the whole GPU's package. It is not in @parties. */
	struct gate_party measured;
	/* Why the hardware is not counting, or INVPKG_GPU_NO_LOSS. */
	enum invpkg_gpu_loss loss;
	/* A job that we could not follow may have run in this window. */
	bool tainted;
	/* The GPU's clock, as clock.h gives it. */
	u32 clock_rate;
	u64 opened_ns;
	/* When the counters were read or cleared for the cut that is under way. */
	u64 cut_ns;
	/* When a measured job was last on the GPU, or the counters were started for one. */
	u64 used_ns;
	/* Unbooked time with only unmeasured processes' jobs, and with no job at all. */
	u64 others_ns, quiet_ns;
};

static inline bool invpkg_window_counting(const struct invpkg_window *window)
{
	return window->loss == INVPKG_GPU_NO_LOSS;
}

static inline bool invpkg_window_has_measured(const struct invpkg_window *window)
{
	return window->nr_parties > window->others.in_window;
}

void invpkg_window_init(struct invpkg_window *window);
/* Call it before each change, with the time since the last. */
void invpkg_window_tick(struct invpkg_window *window, u64 now, u64 elapsed_ns);
/* A job of @party is admitted to @queue, or leaves it. */
void invpkg_window_enter(struct invpkg_window *window, struct gate_party *party,
			 unsigned int queue);
void invpkg_window_leave(struct invpkg_window *window, struct gate_party *party,
			 unsigned int queue);

/*
 * A dump or a clear happens at some instant between these two calls, so a party
 * that runs at all between them is in both windows. @counts is NULL if
 * there are none, and @loss then says why.
 */
void invpkg_window_begin_cut(struct invpkg_window *window, u64 now);
/* This tells that instant more closely. */
void invpkg_window_time_cut(struct invpkg_window *window, u64 now);
void invpkg_window_end_cut(struct invpkg_window *window, const u64 *counts,
			   enum invpkg_gpu_loss loss, u64 now);

/* Books the time with no measured job, for @off_ns of which the GPU had no power. */
void invpkg_window_book_rest(struct invpkg_window *window, u64 off_ns);

#endif /* INVPKG_GPU_PANFROST_WINDOW_H */
