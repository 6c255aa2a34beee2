/* SPDX-License-Identifier: GPL-2.0 */
/* The kinds of core that the machine has, and which counters each should hold. */
#ifndef INVPKG_PMU_CORE_TYPE_H
#define INVPKG_PMU_CORE_TYPE_H

#include <linux/cpumask.h>

#include "event.h"

/*
 * A core type is the CPUs that share a PMU and a MIDR. Each of them holds the same
 * counters, which the module numbers itself: the hardware's numbers may differ, and
 * change. Counter n belongs to base event n where the core has that event, and
 * sessions take the others. invpkg_lock covers all of it.
 */
struct invpkg_type {
	struct invpkg_core_type info;
	cpumask_t cpus;
	bool direct;
	/* Whether @base is valid. It is not for a new type, nor while the base set changes. */
	bool base_ready;
	/* Masks of the counters that each CPU should hold, and of the base set's among them. */
	u8 wanted;
	u8 base;
	/* Those of @base that never give way to other users of perf, and those that sessions use. */
	u8 pinned;
	u8 in_session;
	/* What each counter's perf event is created to count. */
	struct invpkg_code code[INVPKG_MAX_COUNTERS];
};

extern struct invpkg_type invpkg_types[INVPKG_MAX_CORE_TYPES];
/*
 * The number of types met so far, and the most that there can be. The limit is fixed
 * at load, and leaves room for cores that are offline then.
 */
extern unsigned int invpkg_nr_types, invpkg_max_types;

static inline unsigned int invpkg_type_index(const struct invpkg_type *type)
{
	return type - invpkg_types;
}

/* The number of counters that each CPU has, or 0 where that is unknown. */
static inline unsigned int invpkg_type_total(const struct invpkg_type *type)
{
	return type->info.counters ? type->info.counters + 1 : 0;
}

/* Whether a core type has one of these INVPKG_CORE_* flags, or one yet to be met might. */
bool invpkg_types_may_have(unsigned int flags);
/*
 * Finds or adds the type of an online CPU. NULL if the CPU cannot be counted. A type
 * that has the module's own driver goes over to perf's, if the CPU has that by now.
 */
struct invpkg_type *invpkg_type_of(unsigned int cpu);
/* An online CPU of the type, or nr_cpu_ids or more. */
unsigned int invpkg_type_any_cpu(const struct invpkg_type *type);

int invpkg_types_init(bool portable);

#endif /* INVPKG_PMU_CORE_TYPE_H */
