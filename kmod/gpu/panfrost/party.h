/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the gate keeps for each job and each process, all under the gate's lock.
 * A party is whoever takes turns on the GPU: one measured process, or all the
 * unmeasured processes together.
 */
#ifndef INVPKG_GPU_PANFROST_PARTY_H
#define INVPKG_GPU_PANFROST_PARTY_H

#include "gpu/jobs.h"
#include "regs.h"

/* All zeros is a valid party that has never run. */
struct gate_party {
	/* It has had a job on the GPU in the open window, and @node is in that window's list. */
	bool in_window;
	struct list_head node;
	/* How many of its jobs are on the GPU, in all and in each queue. */
	unsigned int running, running_on[MALI_QUEUES];
	/* It has had a job on the GPU since the last cut began, so it stays for the next window. */
	bool live;
	/* Its time on the GPU in the open window, and the part of that before the cut began. */
	struct invpkg_gpu_time busy, closing;
	/* How long its next job in each queue is likely to take. */
	u64 job_ns[MALI_QUEUES];
	/* When one of its jobs last barged: was let in beside another party's, having waited. */
	u64 barged_ns;
	/* For each queue, when a periodic job last arrived, and its period or 0. */
	struct gate_beat {
		u64 last_ns, period_ns;
	} beat[MALI_QUEUES];
};

struct gate_package {
	struct invpkg_gpu_package base;
	struct gate_party party;
};

/* Jobs are reused, so the gate leaves each one not gated, not admitted and with no hold. */
struct gate_job {
	struct invpkg_job base;
	/* A gated job waits until it is admitted. @node is in the list for its state. */
	bool admitted;
	struct list_head node;
	struct gate_party *party;
	struct invpkg_hold *hold;
	unsigned int queue;
	/* Its position in the order of arrival at the gate. */
	u64 ticket;
	u64 arrived_ns;
	u64 held_ns;
	u64 admitted_ns;
	/* When it is likely to end, as guessed when it was admitted. */
	u64 ends_ns;
};

/* NULL stays NULL. */
static inline struct gate_job *to_gate_job(struct invpkg_job *job)
{
	return job ? container_of(job, struct gate_job, base) : NULL;
}

static inline struct gate_party *package_party(struct invpkg_gpu_package *package)
{
	return &container_of(package, struct gate_package, base)->party;
}

#endif /* INVPKG_GPU_PANFROST_PARTY_H */
