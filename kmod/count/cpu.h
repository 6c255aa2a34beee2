/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What one CPU counts, and for whom. Its time is cut into slices, at every
 * context switch and whenever somebody wants a current figure. Ending a slice
 * adds the counters' progress to the running thread's package.
 */
#ifndef INVPKG_COUNT_CPU_H
#define INVPKG_COUNT_CPU_H

#include <linux/hrtimer.h>
#include <linux/percpu.h>

#include "pmu/clock.h"
#include "pmu/counters.h"
#include "store/package.h"

/* A slice's pace says which of the compiled forms in slice.h can end it. */
enum invpkg_pace {
	/* The general form, which is right for every slice. */
	INVPKG_PACE_ANY,
	/* The thread has one member, which has a shape, and every counter works. */
	INVPKG_PACE_ONE_MEMBER,
	/* From here on the thread is in no session, and every counter works. */
	INVPKG_PACE_PLAIN,
	/* The counters must be read through the perf driver. */
	INVPKG_PACE_PLAIN_CAREFUL,
};

/*
 * Only the CPU itself writes this, with interrupts off. What a switch needs comes first,
 * and with four counters it fills two cache lines.
 */
struct invpkg_cpu {
	/* The running thread's package, and the clock's value when its slice began. */
	struct invpkg_thread *thread;
	u64 stamp;
	/* At INVPKG_PACE_ONE_MEMBER, that member and its round's shape. */
	struct invpkg_member *member;
	u64 shape;
	/* A copy of invpkg_index, which would be a cache line of its own. */
	struct invpkg_index index;
	u8 pace;
	u8 type;
	/*
	 * A session counts the running thread. Its readers interrupt only CPUs that
	 * have this set.
	 */
	bool watched;
	/* The running thread may read the registers itself. */
	bool granted;
	bool rotating;
	bool timer_running;
	struct invpkg_counters counters;

	struct hrtimer timer;
	/* While @rotating, what was left of the turn when this slice began. */
	u32 turn_left_ns;
	struct invpkg_thread *idle, *untracked;

	/* The next boundary in the running thread's timelines, and the timer's; or U64_MAX. */
	u64 boundary_ns, grid_timer_ns;
	struct hrtimer grid_timer;
};

DECLARE_PER_CPU_ALIGNED(struct invpkg_cpu, invpkg_cpus);

/* Whether @task has a KVM guest's state loaded whenever it runs. */
static __always_inline bool invpkg_runs_guest(const struct task_struct *task)
{
#ifdef CONFIG_PREEMPT_NOTIFIERS
	return !hlist_empty(&task->preempt_notifiers);
#else
	return false;
#endif
}

/* Under invpkg_lock: invpkg_counters_install() on CPU @nr. */
void invpkg_cpu_install(unsigned int nr, const struct invpkg_type *type,
			struct invpkg_reservation *reservation);

/* The sched_switch probe. */
void invpkg_cpu_switch(void *data, bool preempt, struct task_struct *prev,
		       struct task_struct *next, unsigned int prev_state);
/* Ends this CPU's slice and begins another. Needs interrupts off. */
void invpkg_cpu_refresh(void);
/* The same on CPU @nr, from anywhere that may sleep. */
void invpkg_cpu_refresh_on(unsigned int nr);
/* The same under invpkg_store_lock, without waiting for another CPU. It picks the pace anew. */
void invpkg_cpu_refresh_soon(unsigned int nr);
/* The same on every CPU, which also makes them notice new packages and lost sessions. */
void invpkg_cpus_refresh(void);
/* The same only where a session's thread is running. */
void invpkg_cpus_refresh_watched(void);
/* Call at both ends of a deep sleep, which is nobody's run time. Needs interrupts off. */
void invpkg_cpu_skip_time(void);

int invpkg_cpus_init(void);
/* Once every thread has its package: forgets what ran before. */
void invpkg_cpus_start(void);

#endif /* INVPKG_COUNT_CPU_H */
