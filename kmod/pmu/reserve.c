// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/irq_work.h>
#include <linux/workqueue.h>

#include "arch.h"
#include "count/base.h"
#include "count/cpu.h"
#include "reserve.h"

#define RETRY_DELAY	(HZ / 10)

static enum cpuhp_state hotplug_state;

static void retry_work_fn(struct work_struct *work);
static void retry_kick_fn(struct irq_work *work);
/* Not deferrable: the timer could then sleep on an idle CPU while a busy one goes uncounted. */
static DECLARE_DELAYED_WORK(retry_work, retry_work_fn);
static DEFINE_IRQ_WORK(retry_kick, retry_kick_fn);
static bool retry_asked;

void invpkg_config_lock(void)
{
	cpus_read_lock();
	mutex_lock(&invpkg_lock);
}

void invpkg_config_unlock(void)
{
	mutex_unlock(&invpkg_lock);
	cpus_read_unlock();
}

static bool has_counter(const struct perf_event *event)
{
	return event && READ_ONCE(event->state) == PERF_EVENT_STATE_ACTIVE;
}

/* A pinned event that found no counter stays in error until it is enabled again. */
static struct perf_event *obtain(struct invpkg_cpu *cpu, unsigned int nr,
				 const struct invpkg_type *type, unsigned int slot)
{
	struct perf_event *event = cpu->slots.event[slot];

	if (!event) {
		event = invpkg_perf_create(&type->code[slot], nr, true);
		return IS_ERR(event) ? NULL : event;
	}
	if (!has_counter(event) || READ_ONCE(cpu->slots.misplaced) & BIT(slot)) {
		/* The slice that lost the counter must end while that still shows. */
		invpkg_cpu_refresh_on(nr);
		perf_event_disable(event);
		perf_event_enable(event);
	}
	return event;
}

/* A NULL @type gives everything back. */
static void update_cpu(unsigned int nr, const struct invpkg_type *type)
{
	struct invpkg_cpu *cpu = per_cpu_ptr(&invpkg_cpus, nr);
	struct perf_event *events[INVPKG_MAX_COUNTERS] = {};
	unsigned long slots = type ? type->slots : 0;
	unsigned int slot;

	lockdep_assert_held(&invpkg_lock);
	for_each_set_bit(slot, &slots, INVPKG_MAX_COUNTERS)
		events[slot] = obtain(cpu, nr, type, slot);
	invpkg_cpu_install(nr, type, events);
	for (slot = 0; slot < INVPKG_MAX_COUNTERS; slot++)
		if (events[slot])
			perf_event_release_kernel(events[slot]);
}

void invpkg_reserve_update(const struct invpkg_type *type)
{
	unsigned int nr;

	for_each_cpu_and(nr, &type->cpus, cpu_online_mask)
		update_cpu(nr, type);
}

struct invpkg_held invpkg_reserve_held(const struct invpkg_type *type)
{
	struct invpkg_held held = { .everywhere = type->slots };
	unsigned int nr;

	lockdep_assert_held(&invpkg_lock);
	for_each_cpu_and(nr, &type->cpus, cpu_online_mask) {
		const struct invpkg_cpu *cpu = per_cpu_ptr(&invpkg_cpus, nr);
		u8 mask = 0;

		for (int slot = 0; slot < INVPKG_MAX_COUNTERS; slot++) {
			if (!has_counter(cpu->slots.event[slot]))
				continue;
			mask |= BIT(slot);
			if (!type->direct || !invpkg_arch_can_retype(cpu->slots.event[slot]))
				held.fixed |= BIT(slot);
		}
		held.everywhere &= mask;
		held.somewhere |= mask;
	}
	return held;
}

static void retry_work_fn(struct work_struct *work)
{
	invpkg_config_lock();
	/* A CPU that still lacks a counter asks again as it is updated. */
	WRITE_ONCE(retry_asked, false);
	for (unsigned int t = 0; t < invpkg_nr_types; t++)
		invpkg_reserve_update(&invpkg_types[t]);
	invpkg_config_unlock();
}

static void retry_kick_fn(struct irq_work *work)
{
	queue_delayed_work(system_freezable_power_efficient_wq, &retry_work, RETRY_DELAY);
}

void invpkg_reserve_retry(void)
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

/* perf would detach our events, and not put them back. */
static int cpu_goes(unsigned int nr)
{
	mutex_lock(&invpkg_lock);
	update_cpu(nr, NULL);
	mutex_unlock(&invpkg_lock);
	return 0;
}

int invpkg_reserve_init(void)
{
	int state = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "invpkg:online", cpu_comes, cpu_goes);

	if (state < 0)
		return state;
	hotplug_state = state;
	return 0;
}

/* The probes are gone, so only the work itself can still ask for a retry. */
void invpkg_reserve_exit(void)
{
	invpkg_config_lock();
	for (unsigned int t = 0; t < invpkg_nr_types; t++) {
		invpkg_types[t].slots = 0;
		invpkg_types[t].base = 0;
	}
	invpkg_config_unlock();
	cpuhp_remove_state(hotplug_state);
	irq_work_sync(&retry_kick);
	cancel_delayed_work_sync(&retry_work);
}
