/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What one CPU counts, and for whom. Its time is cut into slices, at every
 * context switch and whenever somebody wants a current figure. Ending a slice
 * adds the counters' progress to the running thread's package.
 */
#ifndef INVPKG_CPU_H
#define INVPKG_CPU_H

#include <linux/hrtimer.h>
#include <linux/percpu.h>

#include "package.h"
#include "pmu/core_type.h"

struct invpkg_round;

struct invpkg_slot {
	struct perf_event *event;
	/* The event's total when the slice began, if the slot is active. */
	u64 last;
};

/* Only the CPU itself writes this, with interrupts off. A mask has a bit for each slot. */
struct invpkg_cpu {
	struct invpkg_thread *thread;
	u64 stamp;
	/* Counting what is wanted of them, since the slice began. */
	u8 active;
	/* The base set's, and those of them that count a session's event just now. */
	u8 base;
	u8 borrowed;
	u8 type;
	/* No session, no missing counter, no need for care: the short way will do. */
	bool plain;
	/* Unless the CPU has its base set, no slice is fully counted. */
	bool installed;
	bool careful;
	bool direct;
	struct invpkg_slot slot[INVPKG_MAX_COUNTERS];

	/* The round that the slots are set up for, if it is the only one and they all work. */
	const struct invpkg_round *round;
	/* What each slot counts now, and what the base set has it count. */
	u64 key[INVPKG_MAX_COUNTERS];
	u64 base_key[INVPKG_MAX_COUNTERS];
	/* perf moved these to counters that we cannot program. */
	u8 misplaced;
	/* A session follows the running thread. Others read this, to spare us an interrupt. */
	bool watched;
	/* The running thread may read the registers itself. */
	bool granted;
	bool rotating;
	bool timer_running;
	struct hrtimer timer;
	struct invpkg_thread *idle, *untracked;
};

DECLARE_PER_CPU_ALIGNED(struct invpkg_cpu, invpkg_cpus);

struct invpkg_cpu_setup {
	/* NULL while the CPU is offline. */
	const struct invpkg_type *type;
	/* In: the events to use. Out: the ones that are no longer used. */
	struct perf_event *event[INVPKG_MAX_COUNTERS];
};

/* Under invpkg_lock. */
void invpkg_cpu_install(unsigned int nr, struct invpkg_cpu_setup *setup);

/* The sched_switch probe. */
void invpkg_cpu_switch(void *data, bool preempt, struct task_struct *prev,
		       struct task_struct *next, unsigned int prev_state);
/* Ends this CPU's slice and begins another. Needs interrupts off. */
void invpkg_cpu_refresh(void);
/* The same on every CPU, which also makes them notice new packages and lost sessions. */
void invpkg_cpus_refresh(void);
/* The same only where a session's thread is running. */
void invpkg_cpus_refresh_watched(void);
/* Call at both ends of a system sleep, which is nobody's run time. Needs interrupts off. */
void invpkg_cpu_skip_time(void);

u64 invpkg_ticks_to_ns(u64 ticks);

void invpkg_cpus_init(void);
/* Once every thread has its package: forgets what ran before. */
void invpkg_cpus_start(void);

#endif /* INVPKG_CPU_H */
