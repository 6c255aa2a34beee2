/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The other users of perf on one CPU. The base set holds all but its cycles and
 * instructions as flexible events, which a pinned event displaces at once. A flexible
 * one on a task comes after ours, and would starve, so the module must notice that.
 * Whenever perf leaves any flexible event without a counter, ours or another's, it
 * starts its multiplexing timer. That one signal tells of both.
 */
#ifndef INVPKG_PMU_RIVALS_H
#define INVPKG_PMU_RIVALS_H

#include <linux/perf_event.h>

/* Only the CPU itself writes this, with interrupts off. */
struct invpkg_rivals {
	/* perf's multiplexing timer for this PMU, or NULL if we hold no flexible event. */
	struct hrtimer *timer;
	/* The timer runs, so our flexible events may come and go within a slice. */
	bool multiplexing;
	/* It has started while we held counters that we could give up. */
	bool starved;
	/* The task that had perf events of its own just then, and how many. */
	pid_t task;
	int task_events;
};

/* Call when @event, which may be NULL, becomes one of the CPU's flexible events. */
void invpkg_rivals_watch(struct invpkg_rivals *rivals, struct perf_event *event);
/* Whether the timer runs just now. */
bool invpkg_rivals_multiplex(const struct invpkg_rivals *rivals);
/* Call as the timer starts, if there are counters to give up. */
void invpkg_rivals_starve(struct invpkg_rivals *rivals);
/* How many more counters we could take from nobody, of @total. @total is 0 where unknown. */
unsigned int invpkg_rivals_leave(const struct invpkg_rivals *rivals, unsigned int total,
				 unsigned int held);

/* The time for which perf has kept a flexible event off its counter, up to its last return. */
static inline u64 invpkg_time_displaced(const struct perf_event *event)
{
	return event->total_time_enabled - event->total_time_running;
}

#endif /* INVPKG_PMU_RIVALS_H */
