// SPDX-License-Identifier: GPL-2.0
/*
 * Drives a PMUv3 that no perf driver has: hands out its counters, and keeps their counts
 * across idle power-down. It uses no interrupt; rewind.h says how counts stay whole.
 */
#include <linux/cpu_pm.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include "generic.h"
#include "pmu/arch.h"
#include "pmu/own.h"

#define PMCR_ENABLE		BIT(0)
#define PMCR_LONG_CYCLES	BIT(6)
#define ALL_COUNTERS		GENMASK(31, 0)

/* Only the CPU itself touches this, with interrupts off. */
struct own_cpu {
	unsigned long used;
	struct perf_event *event[INVPKG_ARM_CYCLE_COUNTER + 1];
};

static DEFINE_PER_CPU(struct own_cpu, own_cpus);
static bool paused;

static void write_counter(unsigned int counter, s64 value)
{
	if (counter == INVPKG_ARM_CYCLE_COUNTER) {
		write_sysreg(value, pmccntr_el0);
		return;
	}
	write_sysreg(counter, pmselr_el0);
	isb();
	write_sysreg(lower_32_bits(value), pmxevcntr_el0);
}

static void own_read(struct perf_event *event)
{
	u64 value = invpkg_arm_read_register(event);

	local64_add((u32)(value - local64_read(&event->hw.prev_count)), &event->count);
	local64_set(&event->hw.prev_count, value);
}

static void own_start(struct perf_event *event, int flags)
{
	unsigned int counter = invpkg_arm_counter(event->hw.idx);

	invpkg_arch_program(event, event->hw.config_base);
	local64_set(&event->hw.prev_count, -S32_MAX);
	write_counter(counter, -S32_MAX);
	write_sysreg(BIT(counter), pmovsclr_el0);
	/* The counter must have its event and its value before it runs. */
	isb();
	write_sysreg(BIT(counter), pmcntenset_el0);
	event->hw.state = 0;
}

static void own_stop(struct perf_event *event, int flags)
{
	write_sysreg(BIT(invpkg_arm_counter(event->hw.idx)), pmcntenclr_el0);
	/* The counter must have stopped before its last value is read. */
	isb();
	own_read(event);
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
}

static struct pmu own_pmu = {
	.name = INVPKG_OWN_PMU_NAME,
	.read = own_read,
	.start = own_start,
	.stop = own_stop,
};

bool invpkg_is_own(const struct perf_event *event)
{
	return event->pmu == &own_pmu;
}

/* After a reset the registers hold anything. An interrupt that nobody handles must stay off. */
static void start_pmu(void)
{
	write_sysreg(ALL_COUNTERS, pmcntenclr_el0);
	write_sysreg(ALL_COUNTERS, pmintenclr_el1);
	isb();
	write_sysreg(PMCR_ENABLE | PMCR_LONG_CYCLES, pmcr_el0);
}

static bool pmu_is_running(void)
{
	return read_sysreg(pmcr_el0) & PMCR_ENABLE && read_sysreg(pmcntenset_el0);
}

struct addition {
	struct perf_event *event;
	unsigned int nr_counters;
	int err;
};

static int choose_counter(const struct own_cpu *cpu, const struct addition *addition)
{
	unsigned int counter = ffz(cpu->used);

	if (!cpu->used && pmu_is_running())
		return -EBUSY;
	if (invpkg_arch_is_cycles(addition->event->hw.config_base) &&
	    !(cpu->used & BIT(INVPKG_ARM_CYCLE_COUNTER)))
		return INVPKG_ARM_CYCLE_COUNTER;
	return counter < addition->nr_counters ? counter : -ENOSPC;
}

static void add_event(void *data)
{
	struct own_cpu *cpu = this_cpu_ptr(&own_cpus);
	struct addition *addition = data;
	struct perf_event *event = addition->event;
	int counter = choose_counter(cpu, addition);

	addition->err = min(counter, 0);
	if (addition->err)
		return;
	if (!cpu->used)
		start_pmu();
	cpu->used |= BIT(counter);
	cpu->event[counter] = event;
	event->hw.idx = (counter + INVPKG_ARM_IDX_BIAS) & 31;
	event->state = PERF_EVENT_STATE_ACTIVE;
	own_start(event, 0);
}

static void remove_event(void *data)
{
	struct own_cpu *cpu = this_cpu_ptr(&own_cpus);
	struct perf_event *event = data;

	own_stop(event, 0);
	cpu->used &= ~BIT(invpkg_arm_counter(event->hw.idx));
	if (!cpu->used)
		write_sysreg(0, pmcr_el0);
}

struct perf_event *invpkg_own_create(const struct invpkg_core_type *info,
				     const struct invpkg_code *code, unsigned int cpu, bool enabled)
{
	struct addition addition = { .nr_counters = info->counters };
	s64 type = invpkg_arm_event_type(info, code);
	struct perf_event *event;

	if (type < 0)
		return ERR_PTR(type);
	if (enabled && paused)
		return ERR_PTR(-EAGAIN);
	event = kzalloc(sizeof(*event), GFP_KERNEL);
	if (!event)
		return ERR_PTR(-ENOMEM);
	event->pmu = &own_pmu;
	event->cpu = cpu;
	event->state = PERF_EVENT_STATE_OFF;
	event->attr.type = code->type;
	event->attr.config = code->config;
	event->hw.config_base = type;
	event->hw.idx = -1;

	addition.event = event;
	if (enabled)
		smp_call_function_single(cpu, add_event, &addition, true);
	if (!addition.err)
		return event;
	kfree(event);
	return ERR_PTR(addition.err);
}

void invpkg_own_release(struct perf_event *event)
{
	if (event->state == PERF_EVENT_STATE_ACTIVE)
		smp_call_function_single(event->cpu, remove_event, event, true);
	kfree(event);
}

void invpkg_own_pause(bool pause)
{
	paused = pause;
}

static int on_power_change(struct notifier_block *block, unsigned long action, void *data)
{
	struct own_cpu *cpu = this_cpu_ptr(&own_cpus);
	bool waking = action == CPU_PM_EXIT || action == CPU_PM_ENTER_FAILED;
	unsigned int counter;

	if (!cpu->used || (!waking && action != CPU_PM_ENTER))
		return NOTIFY_DONE;
	if (waking)
		start_pmu();
	for_each_set_bit(counter, &cpu->used, ARRAY_SIZE(cpu->event)) {
		if (waking)
			own_start(cpu->event[counter], 0);
		else
			own_stop(cpu->event[counter], 0);
	}
	return NOTIFY_OK;
}

static struct notifier_block power_notifier = { .notifier_call = on_power_change };

int invpkg_own_init(void)
{
	return cpu_pm_register_notifier(&power_notifier);
}

void invpkg_own_exit(void)
{
	cpu_pm_unregister_notifier(&power_notifier);
	/* An idle CPU may have entered the notifier with interrupts off. */
	synchronize_rcu();
}
