/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A GPU package holds what one process has done on the GPU: its jobs, its time
 * there, and the counts of the GPU's units. Readers get it as a row's GPU block.
 */
#ifndef INVPKG_GPU_PACKAGE_H
#define INVPKG_GPU_PACKAGE_H

#include <linux/spinlock.h>

#include "gpu.h"

/* There is room for this many job queues. The backend says how many the GPU has. */
#define INVPKG_GPU_MAX_QUEUES	8
#define INVPKG_GPU_NO_LOSS	INVPKG_GPU_LOSSES

/* Time with a job on the GPU. Queues run in parallel, so their times do not add up to @any_ns. */
struct invpkg_gpu_time {
	u64 any_ns;
	u64 queue_ns[INVPKG_GPU_MAX_QUEUES];
	/* The part of @any_ns at a known clock, and that clock's cycles in it. */
	u64 clocked_ns, clock_cycles;
	/* All of it lay between these two times. */
	u64 from_ns, to_ns;
};

/* The start of a block. Readers get only as many queues as the GPU has. */
struct invpkg_gpu_sums {
	struct invpkg_gpu_block block;
	struct invpkg_gpu_queue queue[INVPKG_GPU_MAX_QUEUES];
};

/* A package has two arrays of counts, one after the other. */
enum { INVPKG_GPU_OWN, INVPKG_GPU_SHARED, INVPKG_GPU_ARRAYS };

struct invpkg_gpu_mark {
	struct invpkg_gpu_sums sums;
	bool has_counts;
	u64 counts[];
};

struct invpkg_gpu_package {
	/* The owner, a reference to which keeps the package too. NULL for the whole GPU's. */
	struct invpkg_process *process;

	/* Covers the rest. No lock nests in it, and it is raw because probes take it. */
	raw_spinlock_t lock;
	struct invpkg_gpu_sums sums;
	/* Allocated at its first job in a session: its own counts, and then the shared ones. */
	u64 *counts;
	/* Rises with every change. */
	u64 version;
	/* When to stop waiting for the jobs of an exited process; 0 until somebody waits. */
	u64 give_up_ns;
};

int invpkg_gpu_packages_init(const struct invpkg_gpu_backend *backend);
void invpkg_gpu_packages_exit(void);
/* The size of both arrays of counts. */
size_t invpkg_gpu_counts_bytes(void);

/* For probes. NULL if there is no memory, which the process's rows will then say. */
struct invpkg_gpu_package *invpkg_gpu_package_of(struct invpkg_process *process);
/* Tries to make room for the units' counts. Never enters reclaim. */
void invpkg_gpu_package_grow(struct invpkg_gpu_package *package);

/* For an exited process: whether to wait any longer, and whether jobs are outstanding. */
bool invpkg_gpu_package_awaited(struct invpkg_gpu_package *package, bool *has_jobs);

/* To book is to add to a package. A job that is not @tracked will have no end booked. */
void invpkg_gpu_book_submit(struct invpkg_gpu_package *package, bool tracked);
void invpkg_gpu_book_end(struct invpkg_gpu_package *package, u64 latency_ns, bool failed);
void invpkg_gpu_book_hold(struct invpkg_gpu_package *package, u64 ns);
/* Books the whole GPU's time with no measured job. */
void invpkg_gpu_book_rest(u64 others_ns, u64 idle_ns, u64 off_ns);
/* @counts has the backend's number of counters for each of the INVPKG_GPU_UNITS in turn. */
void invpkg_gpu_book_counts(struct invpkg_gpu_package *package, const struct invpkg_gpu_time *time,
			    const u64 *counts, bool shared);
void invpkg_gpu_book_lost_time(struct invpkg_gpu_package *package,
			       const struct invpkg_gpu_time *time, enum invpkg_gpu_loss loss);
/* For a job whose queue is unknown, and which therefore costs every queue @ns. */
void invpkg_gpu_book_loss(struct invpkg_gpu_package *package, u64 ns, enum invpkg_gpu_loss loss);

#endif /* INVPKG_GPU_PACKAGE_H */
