/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The other users of perf on one CPU. The module holds all but the base set's cycles and
 * instructions as flexible events, which a pinned event displaces at once. A flexible
 * one on a task comes after ours, and would starve, so the module must notice that.
 * Whenever perf leaves any flexible event without a counter, ours or another's, it
 * starts its multiplexing timer. That one signal tells of both.
 *
 * A @total is the number of counters that the CPU has, or 0 where that is unknown.
 */
#ifndef INVPKG_PMU_RIVALS_H
#define INVPKG_PMU_RIVALS_H

#include <linux/perf_event.h>

/* The CPU itself writes this with interrupts off, but for the last two fields. */
struct invpkg_rivals {
	/* One of our events, which leads to perf's lists; or NULL if perf gives us none. */
	struct perf_event *event;
	/* perf's multiplexing timer for this PMU, or NULL if we hold no flexible event. */
	struct hrtimer *timer;
	/* The timer runs, so our flexible events may come and go within a slice. */
	bool multiplexing;
	/*
	 * The timer has started since our counters last changed, and others then lacked
	 * this many.
	 */
	bool starved;
	u8 shortage;
	/* The last task that had perf events of its own at such a time, and how many. */
	pid_t task;
	int task_events;
	/* Under invpkg_lock: that task's run time, and the jiffy at which it was seen to grow. */
	unsigned long task_runtime, task_ran;
};

/* Call when the CPU's counters change. @event may be NULL. */
void invpkg_rivals_watch(struct invpkg_rivals *rivals, struct perf_event *event, bool any_flexible);
/* Whether the timer runs just now. */
bool invpkg_rivals_multiplex(const struct invpkg_rivals *rivals);
/* Call on the CPU, each time that the timer starts. */
void invpkg_rivals_starve(struct invpkg_rivals *rivals, unsigned int total);

/* The rest need invpkg_lock. This gives how many more counters we could take from nobody. */
unsigned int invpkg_rivals_leave(struct invpkg_rivals *rivals, unsigned int total);
/* Whether the task that last lacked counters here still has its events, even if it sleeps. */
bool invpkg_rivals_task_remains(const struct invpkg_rivals *rivals);
/* How many counters others use while the task @pid runs here. 0 stands for the caller. */
unsigned int invpkg_rivals_take(const struct invpkg_rivals *rivals, pid_t pid);

/* The time for which perf has kept a flexible event off its counter, up to its last return. */
static inline u64 invpkg_time_displaced(const struct perf_event *event)
{
	return event->total_time_enabled - event->total_time_running;
}

#endif /* INVPKG_PMU_RIVALS_H */
