/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A window is the time between two dumps, and its members are the parties that
 * had a job on the GPU in it. Its counts go to its only member, or else to
 * "shared". So the counts are right whoever is let in, and when: the gate's
 * choices decide nothing but coverage. All of this is under the gate's lock.
 */
#ifndef INVPKG_GPU_WINDOW_H
#define INVPKG_GPU_WINDOW_H

#include "account.h"

struct invpkg_window {
	struct list_head members;
	unsigned int nr_members;
	/* Members that have a job on the GPU now. */
	unsigned int nr_running;
	/* Every process that nobody measures. */
	struct invpkg_gpu_party others;
	/* Every measured process, for the device's account. Never a member. */
	struct invpkg_gpu_party measured;
	/* Why the hardware is not counting, or INVPKG_GPU_NO_LOSS. */
	enum invpkg_gpu_loss loss;
	/* A job that we could not follow may have run in it. */
	bool tainted;
	/* The GPU's clock, as clock.h gives it. */
	u32 clock_rate;
	u64 opened_ns;
	/* When a measured job was last on the GPU, or the counters were started for one. */
	u64 used_ns;
	/* Time with no measured job that has yet to be booked. */
	u64 others_ns, quiet_ns;
};

static inline bool invpkg_window_counting(const struct invpkg_window *window)
{
	return window->loss == INVPKG_GPU_NO_LOSS;
}

static inline bool invpkg_party_is_member(const struct invpkg_gpu_party *party)
{
	return !list_empty(&party->member);
}

static inline bool invpkg_window_has_measured(const struct invpkg_window *window)
{
	return window->nr_members > invpkg_party_is_member(&window->others);
}

void invpkg_window_init(struct invpkg_window *window);
/* Call it before each change, with the time since the last. */
void invpkg_window_tick(struct invpkg_window *window, u64 now, u64 elapsed_ns);
/* A job of @party comes onto @slot, or goes. */
void invpkg_window_enter(struct invpkg_window *window, struct invpkg_gpu_party *party,
			 unsigned int slot);
void invpkg_window_leave(struct invpkg_window *window, struct invpkg_gpu_party *party,
			 unsigned int slot);

/*
 * A dump or a clear happens at some instant between these two calls, so a party
 * that runs at all between them is a member of both windows. @counts is NULL if
 * there are none, and @loss then says why.
 */
void invpkg_window_begin_cut(struct invpkg_window *window);
void invpkg_window_end_cut(struct invpkg_window *window, const struct invpkg_gpu_counts *counts,
			   enum invpkg_gpu_loss loss, u64 now);

/* Books the time with no measured job, for @off_ns of which the GPU had no power. */
void invpkg_window_book_rest(struct invpkg_window *window, u64 off_ns);

#endif /* INVPKG_GPU_WINDOW_H */
