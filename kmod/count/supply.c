// SPDX-License-Identifier: GPL-2.0
/* Gets counters for CPUs as they come online, and tries again for those that perf refused. */
#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/irq_work.h>
#include <linux/workqueue.h>

#include "base.h"
#include "cpu.h"
#include "pmu/reserve.h"
#include "supply.h"

#define RETRY_DELAY	(HZ / 10)

static enum cpuhp_state hotplug_state;

static void retry_work_fn(struct work_struct *work);
static void retry_kick_fn(struct irq_work *work);
/* Not deferrable: the timer could then sleep on an idle CPU while a busy one goes uncounted. */
static DECLARE_DELAYED_WORK(retry_work, retry_work_fn);
static DEFINE_IRQ_WORK(retry_kick, retry_kick_fn);
static bool retry_asked;

/* With a NULL @type, the CPU gives all its counters back. */
static void update_cpu(unsigned int nr, const struct invpkg_type *type)
{
	struct invpkg_counters *counters = &per_cpu(invpkg_cpus, nr).counters;
	unsigned int lost = invpkg_reserve_state(counters).lost;
	struct invpkg_reservation reservation = {};

	lockdep_assert_held(&invpkg_lock);
	if (type)
		reservation.yielded = invpkg_reserve_to_yield(counters, type);
	invpkg_reserve_stop(counters, lost);
	/* A slice must end while a loss still shows, and before a counter is given up. */
	if (lost || reservation.yielded & ~counters->yielded)
		invpkg_cpu_refresh_on(nr);
	if (type)
		invpkg_reserve_get(&reservation, counters, nr, type, lost);
	invpkg_cpu_install(nr, type, &reservation);
	invpkg_reserve_put(&reservation);
	/* A session's counters should be back before its thread next runs here. */
	if (counters->yielded)
		invpkg_supply_retry();
}

void invpkg_supply_update(const struct invpkg_type *type)
{
	unsigned int nr;

	for_each_cpu_and(nr, &type->cpus, cpu_online_mask)
		update_cpu(nr, type);
}

void invpkg_supply_drop(const struct invpkg_type *type)
{
	unsigned int nr;

	for_each_cpu_and(nr, &type->cpus, cpu_online_mask)
		update_cpu(nr, NULL);
}

void invpkg_supply_review(unsigned int nr)
{
	const struct invpkg_cpu *cpu = per_cpu_ptr(&invpkg_cpus, nr);

	if (cpu->counters.installed && invpkg_reserve_owed(&cpu->counters, &invpkg_types[cpu->type]))
		update_cpu(nr, &invpkg_types[cpu->type]);
}

struct invpkg_held invpkg_supply_held(const struct invpkg_type *type)
{
	struct invpkg_held held = { .everywhere = type->wanted };
	unsigned int nr;

	lockdep_assert_held(&invpkg_lock);
	for_each_cpu_and(nr, &type->cpus, cpu_online_mask) {
		const struct invpkg_cpu *cpu = per_cpu_ptr(&invpkg_cpus, nr);
		struct invpkg_reserve_state state = invpkg_reserve_state(&cpu->counters);

		held.everywhere &= state.held;
		held.somewhere |= state.held;
		held.fixed |= state.fixed;
		held.yielded |= state.yielded;
		if (invpkg_rivals_task_remains(&cpu->counters.rivals))
			state.held |= (state.lost | state.yielded) & cpu->counters.flexible;
		held.refused |= type->wanted & ~state.held;
	}
	return held;
}

unsigned int invpkg_supply_taken(const struct invpkg_type *type, pid_t pid)
{
	unsigned int nr, most = 0;

	lockdep_assert_held(&invpkg_lock);
	for_each_cpu_and(nr, &type->cpus, cpu_online_mask)
		most = max(most, invpkg_rivals_take(&per_cpu(invpkg_cpus, nr).counters.rivals, pid));
	return min_t(unsigned int, most, U8_MAX);
}

static void retry_work_fn(struct work_struct *work)
{
	invpkg_config_lock();
	/* A CPU that still lacks a counter asks again as it is updated. */
	WRITE_ONCE(retry_asked, false);
	for (unsigned int t = 0; t < invpkg_nr_types; t++)
		invpkg_supply_update(&invpkg_types[t]);
	invpkg_config_unlock();
}

static void retry_kick_fn(struct irq_work *work)
{
	queue_delayed_work(system_freezable_power_efficient_wq, &retry_work, RETRY_DELAY);
}

void invpkg_supply_retry(void)
{
	if (READ_ONCE(retry_asked))
		return;
	WRITE_ONCE(retry_asked, true);
	irq_work_queue(&retry_kick);
}

/* Never fails: a CPU that we cannot count on must still come up. Its coverage falls. */
static int cpu_comes(unsigned int nr)
{
	struct invpkg_type *type;

	mutex_lock(&invpkg_lock);
	type = invpkg_type_of(nr);
	if (type && !invpkg_base_extend(type))
		update_cpu(nr, type);
	mutex_unlock(&invpkg_lock);
	return 0;
}

/* Gives the counters back first: perf would detach our events, and not put them back. */
static int cpu_goes(unsigned int nr)
{
	mutex_lock(&invpkg_lock);
	update_cpu(nr, NULL);
	mutex_unlock(&invpkg_lock);
	return 0;
}

int invpkg_supply_init(void)
{
	int state = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "invpkg:online", cpu_comes, cpu_goes);

	if (state < 0)
		return state;
	hotplug_state = state;
	return 0;
}

/* The probes are gone, so only the work itself can still ask for a retry. */
void invpkg_supply_exit(void)
{
	invpkg_config_lock();
	for (unsigned int t = 0; t < invpkg_nr_types; t++) {
		invpkg_types[t].wanted = 0;
		invpkg_types[t].base = 0;
	}
	invpkg_config_unlock();
	cpuhp_remove_state(hotplug_state);
	irq_work_sync(&retry_kick);
	cancel_delayed_work_sync(&retry_work);
}
