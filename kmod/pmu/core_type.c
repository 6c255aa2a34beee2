// SPDX-License-Identifier: GPL-2.0
/* Sorts CPUs into core types, by asking perf and their registers. */
#include <linux/cpu.h>

#include "arch.h"
#include "core_type.h"
#include "interrupt.h"
#include "perf.h"
#include "util/lock.h"

struct invpkg_type invpkg_types[INVPKG_MAX_CORE_TYPES];
unsigned int invpkg_nr_types, invpkg_max_types;

static bool always_portable;

struct identity {
	struct invpkg_core_type info;
	bool direct;
};

/* perf does not export its list of PMUs, but it finds one for an event. */
static int ask_perf(unsigned int cpu, struct invpkg_core_type *info)
{
	const struct invpkg_code cycles = { .type = PERF_TYPE_HARDWARE };
	struct perf_event *event = invpkg_perf_create(&cycles, cpu, false);
	int dead;

	if (IS_ERR(event)) {
		info->absent = INVPKG_ABSENT_NO_PMU;
		return invpkg_perf_lacks(event) ? 0 : PTR_ERR(event);
	}
	strscpy(info->pmu, event->pmu->name, sizeof(info->pmu));
	info->perf_type = event->pmu->type;
	dead = event->pmu->capabilities & PERF_PMU_CAP_NO_INTERRUPT ? 1 :
	       invpkg_interrupt_is_dead(cpu);
	perf_event_release_kernel(event);
	if (dead > 0)
		info->absent = INVPKG_ABSENT_NO_INTERRUPT;
	return min(dead, 0);
}

static void ask_registers(void *data)
{
	struct identity *identity = data;

	identity->direct = invpkg_arch_identify(&identity->info) && !always_portable;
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

struct invpkg_type *invpkg_type_of(unsigned int cpu)
{
	struct identity identity = {};
	struct invpkg_type *type;

	lockdep_assert_held(&invpkg_lock);
	for (type = invpkg_types; type < invpkg_types + invpkg_nr_types; type++)
		if (cpumask_test_cpu(cpu, &type->cpus))
			return type;

	if (ask_perf(cpu, &identity.info))
		return NULL;
	smp_call_function_single(cpu, ask_registers, &identity, true);
	type = find_or_add(&identity);
	if (!type)
		return NULL;
	/* A faulty CPU spoils its type or, if that is already counting, goes uncounted. */
	if (identity.info.absent && !type->info.absent) {
		if (type->base_ready)
			return NULL;
		type->info.absent = identity.info.absent;
	}
	cpumask_set_cpu(cpu, &type->cpus);
	if (cpu < INVPKG_MAX_CPUS)
		type->info.cpus[cpu / 64] |= BIT_ULL(cpu % 64);
	return type;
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
