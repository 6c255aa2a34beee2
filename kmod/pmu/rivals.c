// SPDX-License-Identifier: GPL-2.0
/* Reads from perf's scheduling state whether others want counters. It writes none of it. */
#include <linux/pid_namespace.h>

#include "own.h"
#include "rivals.h"
#include "util/compat.h"

static invpkg_perf_cpu *perf_cpu(const struct invpkg_rivals *rivals)
{
	return container_of(rivals->timer, invpkg_perf_cpu, hrtimer);
}

void invpkg_rivals_watch(struct invpkg_rivals *rivals, struct perf_event *event)
{
	rivals->timer = event && !invpkg_is_own(event) ? &invpkg_perf_cpu_of(event)->hrtimer : NULL;
	rivals->multiplexing = invpkg_rivals_multiplex(rivals);
}

bool invpkg_rivals_multiplex(const struct invpkg_rivals *rivals)
{
	return rivals->timer && READ_ONCE(perf_cpu(rivals)->hrtimer_active);
}

/* Call under RCU. */
static int events_of(struct task_struct *task)
{
	struct perf_event_context *context = task ? invpkg_perf_task_context(task) : NULL;

	return context ? READ_ONCE(context->nr_events) : 0;
}

void invpkg_rivals_starve(struct invpkg_rivals *rivals)
{
	if (invpkg_perf_cpu_has_task(perf_cpu(rivals))) {
		rcu_read_lock();
		WRITE_ONCE(rivals->task, current->pid);
		WRITE_ONCE(rivals->task_events, events_of(current));
		rcu_read_unlock();
	}
	WRITE_ONCE(rivals->starved, true);
}

/* A task's events use no counter while it sleeps, but it wants them again as it wakes. */
static bool task_remains(const struct invpkg_rivals *rivals)
{
	int wanted = READ_ONCE(rivals->task_events), events;

	rcu_read_lock();
	events = events_of(pid_task(find_pid_ns(READ_ONCE(rivals->task), &init_pid_ns),
				    PIDTYPE_PID));
	rcu_read_unlock();
	return wanted && events >= wanted;
}

unsigned int invpkg_rivals_leave(const struct invpkg_rivals *rivals, unsigned int total,
				 unsigned int held)
{
	unsigned int used;

	if (!rivals->timer)
		return UINT_MAX;
	if (invpkg_rivals_multiplex(rivals) || task_remains(rivals))
		return 0;
	used = READ_ONCE(perf_cpu(rivals)->active_oncpu);
	if (total)
		return total - min(used, total);
	/* One event of another's is most likely the NMI watchdog, which never leaves. */
	return used <= held + 1 ? UINT_MAX : 0;
}
