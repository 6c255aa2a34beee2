// SPDX-License-Identifier: GPL-2.0
/* Sorts CPUs into core types, by asking perf and their registers. */
#include <linux/cpu.h>

#include "arch.h"
#include "core_type.h"
#include "driver.h"
#include "interrupt.h"
#include "rewind.h"
#include "ticking.h"
#include "util/lock.h"

struct invpkg_type invpkg_types[INVPKG_MAX_CORE_TYPES];
unsigned int invpkg_nr_types, invpkg_max_types;

static bool always_portable;
/* The CPUs that began with our own driver, and have yet to be tried with perf's. */
static cpumask_t untried;

struct identity {
	struct invpkg_core_type info;
	bool direct;
};

/* perf does not export its list of PMUs, but it finds one for an event. */
static int ask_perf(unsigned int cpu, struct invpkg_core_type *info)
{
	/* Arm's driver takes any raw code, even where a hypervisor hides the generic events. */
	const struct invpkg_code any = {
		.type = IS_ENABLED(CONFIG_ARM64) ? PERF_TYPE_RAW : PERF_TYPE_HARDWARE,
	};
	struct perf_event *event = invpkg_perf_create(&any, cpu, INVPKG_PERF_DISABLED);
	int dead;

	if (IS_ERR(event))
		return invpkg_perf_lacks(event) ? -ENOENT : PTR_ERR(event);
	dead = event->pmu->capabilities & PERF_PMU_CAP_NO_INTERRUPT ? 1 :
	       invpkg_interrupt_is_dead(cpu);
	if (dead >= 0) {
		strscpy_pad(info->pmu, event->pmu->name, sizeof(info->pmu));
		info->perf_type = event->pmu->type;
		info->flags &= ~(INVPKG_CORE_OWN_DRIVER | INVPKG_CORE_NO_INTERRUPT);
		info->flags |= dead ? INVPKG_CORE_NO_INTERRUPT : 0;
	}
	perf_event_release_kernel(event);
	return min(dead, 0);
}

static void ask_registers(void *data)
{
	struct identity *identity = data;

	identity->direct = invpkg_arch_identify(&identity->info);
}

static int identify(unsigned int cpu, struct identity *identity)
{
	struct invpkg_core_type *info = &identity->info;
	int err = ask_perf(cpu, info), absent;

	if (err && err != -ENOENT)
		return err;
	smp_call_function_single(cpu, ask_registers, identity, true);
	/* A hypervisor may name a PMU, and have all its registers read as 0. */
	if (err && identity->direct && info->advertised[0]) {
		strscpy(info->pmu, INVPKG_OWN_PMU_NAME, sizeof(info->pmu));
		info->perf_type = PERF_TYPE_RAW;
		info->flags |= INVPKG_CORE_OWN_DRIVER | INVPKG_CORE_NO_INTERRUPT;
	}

	if (!info->pmu[0])
		absent = INVPKG_ABSENT_NO_PMU;
	else if (info->flags & INVPKG_CORE_NO_INTERRUPT && !(INVPKG_CAN_REWIND && identity->direct))
		absent = INVPKG_ABSENT_NO_INTERRUPT;
	else
		absent = invpkg_ticking_check(info, cpu);
	if (absent < 0)
		return absent;
	info->absent = absent;
	identity->direct &= !always_portable;
	return 0;
}

static struct invpkg_type *find_or_add(const struct identity *identity)
{
	struct invpkg_type *type;

	for (type = invpkg_types; type < invpkg_types + invpkg_nr_types; type++)
		if (type->info.perf_type == identity->info.perf_type &&
		    type->info.midr == identity->info.midr)
			return type;
	if (invpkg_nr_types == invpkg_max_types)
		return NULL;
	invpkg_nr_types++;
	type->info = identity->info;
	type->direct = identity->direct;
	return type;
}

/* Another CPU of @type has gone over to perf's driver, which may serve this one worse, or not. */
static struct invpkg_type *follow_handover(struct invpkg_type *type, unsigned int cpu)
{
	struct invpkg_core_type info = {};
	int err = ask_perf(cpu, &info);

	if (err == -ENOENT) {
		cpumask_clear_cpu(cpu, &type->cpus);
		if (cpu < INVPKG_MAX_CPUS)
			type->info.cpus[cpu / 64] &= ~BIT_ULL(cpu % 64);
		return NULL;
	}
	type->info.flags |= err ? INVPKG_CORE_NO_INTERRUPT : info.flags;
	return type;
}

struct invpkg_type *invpkg_type_of(unsigned int cpu)
{
	struct identity identity = {};
	struct invpkg_type *type;

	lockdep_assert_held(&invpkg_lock);
	for (type = invpkg_types; type < invpkg_types + invpkg_nr_types; type++) {
		if (!cpumask_test_cpu(cpu, &type->cpus))
			continue;
		if (type->info.flags & INVPKG_CORE_OWN_DRIVER)
			ask_perf(cpu, &type->info);
		else if (cpumask_test_and_clear_cpu(cpu, &untried))
			return follow_handover(type, cpu);
		return type;
	}

	if (identify(cpu, &identity))
		return NULL;
	type = find_or_add(&identity);
	if (!type)
		return NULL;
	/*
	 * A faulty CPU makes its whole core type absent. But if the type is counting
	 * already, only this CPU goes uncounted.
	 */
	if (identity.info.absent && !type->info.absent) {
		if (type->base_ready)
			return NULL;
		type->info.absent = identity.info.absent;
	}
	type->info.flags |= identity.info.flags;
	if (identity.info.flags & INVPKG_CORE_OWN_DRIVER)
		cpumask_set_cpu(cpu, &untried);
	cpumask_set_cpu(cpu, &type->cpus);
	if (cpu < INVPKG_MAX_CPUS)
		type->info.cpus[cpu / 64] |= BIT_ULL(cpu % 64);
	return type;
}

bool invpkg_types_may_have(unsigned int flags)
{
	unsigned int known = 0, have = 0;

	mutex_lock(&invpkg_lock);
	for (unsigned int t = 0; t < invpkg_nr_types; t++) {
		known += cpumask_weight(&invpkg_types[t].cpus);
		have |= invpkg_types[t].info.flags;
	}
	mutex_unlock(&invpkg_lock);
	return IS_ENABLED(CONFIG_ARM64) && (have & flags || known < num_possible_cpus());
}

unsigned int invpkg_type_any_cpu(const struct invpkg_type *type)
{
	return cpumask_first_and(&type->cpus, cpu_online_mask);
}

int invpkg_types_init(bool portable)
{
	unsigned int cpu;
	int err = 0;

	always_portable = portable;
	invpkg_max_types = INVPKG_MAX_CORE_TYPES;
	cpus_read_lock();
	mutex_lock(&invpkg_lock);
	for_each_online_cpu(cpu)
		if (!invpkg_type_of(cpu) && invpkg_nr_types < INVPKG_MAX_CORE_TYPES)
			err = -ENOMEM;
	/* A tally for each type is most of a package, so leave room only where it may be used. */
	invpkg_max_types = min(invpkg_nr_types + num_present_cpus() - num_online_cpus(),
			       invpkg_max_types);
	mutex_unlock(&invpkg_lock);
	cpus_read_unlock();
	return err;
}
