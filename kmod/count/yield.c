// SPDX-License-Identifier: GPL-2.0
/* Watches for perf's multiplexing timer, and has the CPU's counters reviewed when it starts. */
#include <linux/irq_work.h>
#include <linux/workqueue.h>
#include <trace/events/timer.h>

#include "cpu.h"
#include "pmu/reserve.h"
#include "supply.h"
#include "util/compat.h"
#include "util/probe.h"
#include "yield.h"

struct review {
	struct work_struct work;
	unsigned int cpu;
};

/*
 * A worker on the CPU itself preempts the starved task, whose events perf then schedules
 * as it runs again. A real-time task keeps that worker off, so another CPU is asked too.
 */
struct reviews {
	struct irq_work kick;
	struct review here, anywhere;
};

static DEFINE_PER_CPU(struct reviews, reviews);

static void review_fn(struct work_struct *work)
{
	invpkg_config_lock();
	invpkg_supply_review(container_of(work, struct review, work)->cpu);
	invpkg_config_unlock();
}

static void kick_fn(struct irq_work *work)
{
	struct reviews *mine = container_of(work, struct reviews, kick);
	unsigned int other = cpumask_any_but(cpu_online_mask, mine->here.cpu);

	queue_work(system_highpri_wq, &mine->here.work);
	if (other < nr_cpu_ids)
		queue_work_on(other, system_highpri_wq, &mine->anywhere.work);
}

static noinline void on_multiplexing(struct invpkg_cpu *cpu)
{
	const struct invpkg_type *type = &invpkg_types[cpu->type];
	struct invpkg_counters *counters = &cpu->counters;

	/* Only the careful way to end a slice sees that a counter was away for part of it. */
	counters->rivals.multiplexing = true;
	counters->careful = true;
	cpu->pace = INVPKG_PACE_ANY;
	cpu->shape = U64_MAX;
	invpkg_rivals_starve(&counters->rivals, invpkg_type_total(type));
	if (invpkg_reserve_owed(counters, type))
		irq_work_queue(this_cpu_ptr(&reviews.kick));
}

/* This runs with interrupts off, and under locks of perf, the scheduler and the timers. */
static void on_timer_start(void *data, struct hrtimer *timer, INVPKG_HRTIMER_START_ARGS)
{
	struct invpkg_cpu *cpu = raw_cpu_ptr(&invpkg_cpus);

	if (unlikely(timer == cpu->counters.rivals.timer))
		on_multiplexing(cpu);
}

static INVPKG_PROBE(timer_probe, hrtimer_start, on_timer_start);

int invpkg_yield_init(void)
{
	unsigned int nr;

	for_each_possible_cpu(nr) {
		struct reviews *its = per_cpu_ptr(&reviews, nr);

		its->kick = IRQ_WORK_INIT_HARD(kick_fn);
		INIT_WORK(&its->here.work, review_fn);
		INIT_WORK(&its->anywhere.work, review_fn);
		its->here.cpu = nr;
		its->anywhere.cpu = nr;
	}
	return invpkg_probe_register(&timer_probe);
}

void invpkg_yield_exit(void)
{
	unsigned int nr;

	invpkg_probe_unregister(&timer_probe);
	tracepoint_synchronize_unregister();
	for_each_possible_cpu(nr) {
		struct reviews *its = per_cpu_ptr(&reviews, nr);

		irq_work_sync(&its->kick);
		cancel_work_sync(&its->here.work);
		cancel_work_sync(&its->anywhere.work);
	}
}
