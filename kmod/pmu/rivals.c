// SPDX-License-Identifier: GPL-2.0
/* Reads from perf's scheduling state whether others want counters. It writes none of it. */
#include <linux/pid_namespace.h>

#include "perf.h"
#include "rivals.h"
#include "util/compat.h"

/* A task that has not run on a CPU for this long keeps no session from its counters there. */
#define TASK_ABSENCE	(HZ / 10)

/* The enabled events that want one of a CPU's counters while some task runs there. */
struct demand {
	unsigned int ours, others;
	/* Those of both that have no counter, and those of @others that come with the task. */
	unsigned int waiting, with_task;
	/* There are also events that make do with what is left: see INVPKG_PERF_LEFTOVERS. */
	bool leftovers_wanted;
};

static invpkg_perf_cpu *perf_cpu(const struct invpkg_rivals *rivals)
{
	return container_of(rivals->timer, invpkg_perf_cpu, hrtimer);
}

void invpkg_rivals_watch(struct invpkg_rivals *rivals, struct perf_event *event, bool any_flexible)
{
	rivals->event = event;
	rivals->timer = event && any_flexible ? &invpkg_perf_cpu_of(event)->hrtimer : NULL;
	rivals->multiplexing = invpkg_rivals_multiplex(rivals);
	/* If others still lack counters, the timer tells us again at its next tick. */
	WRITE_ONCE(rivals->starved, false);
	WRITE_ONCE(rivals->shortage, 0);
}

bool invpkg_rivals_multiplex(const struct invpkg_rivals *rivals)
{
	return rivals->timer && READ_ONCE(perf_cpu(rivals)->hrtimer_active);
}

static bool wants_counter(struct perf_event *event, const struct perf_event *ours)
{
	return event->pmu == ours->pmu && (event->cpu < 0 || event->cpu == ours->cpu) &&
	       READ_ONCE(event->state) > PERF_EVENT_STATE_OFF &&
	       READ_ONCE(READ_ONCE(event->group_leader)->state) > PERF_EVENT_STATE_OFF;
}

static void add_events(struct demand *demand, struct perf_event_context *context,
		       const struct perf_event *ours, struct task_struct *task)
{
	struct perf_event *event;

	list_for_each_entry_rcu(event, &context->event_list, event_entry) {
		struct cgroup *cgroup = invpkg_perf_cgroup_of(event);

		if (!wants_counter(event, ours) ||
		    (cgroup && !(task && invpkg_in_perf_cgroup(task, cgroup))))
			continue;
		if (event->attr.aux_watermark == INVPKG_PERF_LEFTOVERS && !event->attr.pinned) {
			demand->leftovers_wanted = true;
			continue;
		}
		if (invpkg_perf_is_ours(event))
			demand->ours++;
		else
			demand->others++;
		demand->waiting += READ_ONCE(event->state) == PERF_EVENT_STATE_INACTIVE;
		demand->with_task += cgroup || context != ours->ctx;
	}
}

/* Call under RCU, like the next three. @task may be NULL. */
static struct perf_event_context *context_of(struct task_struct *task)
{
	return task ? invpkg_perf_task_context(task) : NULL;
}

static struct demand demand_with(const struct invpkg_rivals *rivals, struct task_struct *task)
{
	struct perf_event_context *context = context_of(task);
	struct demand demand = {};

	if (rivals->event)
		add_events(&demand, rivals->event->ctx, rivals->event, task);
	if (rivals->event && context)
		add_events(&demand, context, rivals->event, task);
	return demand;
}

static int events_of(struct task_struct *task)
{
	struct perf_event_context *context = context_of(task);

	return context ? READ_ONCE(context->nr_events) : 0;
}

static struct task_struct *starved_task(const struct invpkg_rivals *rivals)
{
	return pid_task(find_pid_ns(READ_ONCE(rivals->task), &init_pid_ns), PIDTYPE_PID);
}

/*
 * The sum can fit while an event waits, as some take two counters or a particular one. Then
 * one more counter goes at each tick, unless it is the leftovers that are being shared.
 */
static int shortage_of(const struct demand *demand, unsigned int total)
{
	int excess = total ? demand->ours + demand->others - total : demand->waiting;

	return demand->waiting ? max(excess, demand->leftovers_wanted ? 0 : 1) : 0;
}

void invpkg_rivals_starve(struct invpkg_rivals *rivals, unsigned int total)
{
	struct demand demand;

	rcu_read_lock();
	demand = demand_with(rivals, current);
	if (demand.with_task || (demand.leftovers_wanted && events_of(current))) {
		WRITE_ONCE(rivals->task, current->pid);
		WRITE_ONCE(rivals->task_events, events_of(current));
	}
	rcu_read_unlock();
	WRITE_ONCE(rivals->shortage, min(shortage_of(&demand, total), INVPKG_MAX_COUNTERS));
	WRITE_ONCE(rivals->starved, true);
}

bool invpkg_rivals_task_remains(const struct invpkg_rivals *rivals)
{
	int wanted = READ_ONCE(rivals->task_events), events;

	rcu_read_lock();
	events = events_of(starved_task(rivals));
	rcu_read_unlock();
	return wanted && events >= wanted;
}

static bool ran_here_lately(struct invpkg_rivals *rivals, struct task_struct *task)
{
	/* We only ask whether the run time has changed, so a torn value does no harm. */
	unsigned long runtime = data_race(task->se.sum_exec_runtime);

	if (task_cpu(task) == rivals->event->cpu &&
	    (runtime != rivals->task_runtime || READ_ONCE(task->on_rq)))
		rivals->task_ran = jiffies;
	rivals->task_runtime = runtime;
	return jiffies - rivals->task_ran < TASK_ABSENCE;
}

unsigned int invpkg_rivals_leave(struct invpkg_rivals *rivals, unsigned int total)
{
	struct task_struct *task;
	struct demand demand;

	if (!rivals->event)
		return UINT_MAX;
	rcu_read_lock();
	task = starved_task(rivals);
	demand = demand_with(rivals, task && ran_here_lately(rivals, task) ? task : NULL);
	rcu_read_unlock();
	if (total)
		return total - min(demand.ours + demand.others, total);
	/* One event of another's is most likely the NMI watchdog, which never leaves. */
	return demand.others <= 1 && !demand.with_task ? UINT_MAX : 0;
}

unsigned int invpkg_rivals_take(const struct invpkg_rivals *rivals, pid_t pid)
{
	struct demand demand;

	rcu_read_lock();
	demand = demand_with(rivals, pid ? pid_task(find_vpid(pid), PIDTYPE_PID) : current);
	rcu_read_unlock();
	return demand.others;
}
