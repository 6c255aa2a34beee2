/* SPDX-License-Identifier: GPL-2.0 */
/* What a process has done on the GPU. */
#ifndef INVPKG_GPU_ACCOUNT_H
#define INVPKG_GPU_ACCOUNT_H

#include <linux/list.h>
#include <linux/spinlock.h>

#include "gpu.h"

#define INVPKG_GPU_COUNTERS	64	/* in a unit */
#define INVPKG_GPU_SLOTS	2	/* hardware queues, which run in parallel */
#define INVPKG_GPU_NO_LOSS	INVPKG_GPU_LOSSES

struct invpkg_gpu_counts {
	u64 unit[INVPKG_GPU_UNITS][INVPKG_GPU_COUNTERS];
};

/* Time with a job on the GPU. Slots run in parallel, so theirs do not add up to @any_ns. */
struct invpkg_gpu_time {
	u64 any_ns;
	u64 slot_ns[INVPKG_GPU_SLOTS];
	/* The part of @any_ns at a known clock, and that clock's cycles in it. */
	u64 clocked_ns, clock_cycles;
};

/* The start of a block, as readers get it. */
struct invpkg_gpu_sums {
	struct invpkg_gpu_block block;
	struct invpkg_gpu_queue queue[INVPKG_GPU_SLOTS];
};

/* Who takes turns: a measured process, or all the others as one. Under the gate's lock. */
struct invpkg_gpu_party {
	struct list_head member;
	/* Its jobs on the GPU, and those on each slot. */
	unsigned int running, running_on[INVPKG_GPU_SLOTS];
	/* It has had one there since the window began to close. */
	bool live;
	/* Its time on the GPU in this window, and as much of it as preceded the close. */
	struct invpkg_gpu_time busy, closing;
	/* How long its next job on each slot is likely to take. */
	u64 job_ns[INVPKG_GPU_SLOTS];
	/* When a job of its last ran out of patience. */
	u64 barged_ns;
	/* On each slot, when the job came that is likely to come again a period later. */
	struct invpkg_gpu_beat {
		u64 last_ns, period_ns;
	} beat[INVPKG_GPU_SLOTS];
};

struct invpkg_gpu_package {
	/* Owns the package, so a reference to it keeps both. NULL for the device's. */
	struct invpkg_process *process;
	struct invpkg_gpu_party party;

	/* Covers the rest. Innermost, and raw because probes take it. */
	raw_spinlock_t lock;
	struct invpkg_gpu_sums sums;
	/* Set once, at its first job in a session: own, then shared. */
	struct invpkg_gpu_counts *counts;
	u64 version;
	u64 give_up_ns;
};

int invpkg_gpu_accounts_init(void);
void invpkg_gpu_accounts_exit(void);

/* For probes. NULL if there is no memory, which the process's rows will then say. */
struct invpkg_gpu_package *invpkg_gpu_package_of(struct invpkg_process *process);
/* Tries to make room for the units' counts. Never enters reclaim. */
void invpkg_gpu_package_grow(struct invpkg_gpu_package *package);

/* For an exited process: whether to wait any longer, and whether jobs are outstanding. */
bool invpkg_gpu_package_awaited(struct invpkg_gpu_package *package, bool *has_jobs);

void invpkg_gpu_book_submit(struct invpkg_gpu_package *package, bool tracked);
void invpkg_gpu_book_end(struct invpkg_gpu_package *package, u64 latency_ns, bool failed);
void invpkg_gpu_book_hold(struct invpkg_gpu_package *package, u64 ns);
/* The device's time with no measured job. */
void invpkg_gpu_book_rest(u64 others_ns, u64 idle_ns, u64 off_ns);
void invpkg_gpu_book_counts(struct invpkg_gpu_package *package, const struct invpkg_gpu_time *time,
			    const struct invpkg_gpu_counts *counts, bool shared);
void invpkg_gpu_book_lost_time(struct invpkg_gpu_package *package,
			       const struct invpkg_gpu_time *time, enum invpkg_gpu_loss loss);
/* For a job whose slot is unknown, and which therefore costs every slot @ns. */
void invpkg_gpu_book_loss(struct invpkg_gpu_package *package, u64 ns, enum invpkg_gpu_loss loss);

#endif /* INVPKG_GPU_ACCOUNT_H */
