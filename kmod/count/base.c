// SPDX-License-Identifier: GPL-2.0
/* Holds the base set, and works out which counters it needs on each core type. */
#include "base.h"
#include "pmu/arch.h"
#include "util/lock.h"

#define GENERIC(text, id) {							\
	.name = text, .kind = INVPKG_EVENT_HARDWARE,				\
	.config = { [0 ... INVPKG_MAX_CORE_TYPES - 1] = PERF_COUNT_HW_##id },	\
}

struct invpkg_base invpkg_base = {
	.events = {
		GENERIC("cycles", CPU_CYCLES),
		GENERIC("instructions", INSTRUCTIONS),
		GENERIC("cache-misses", CACHE_MISSES),
		GENERIC("branch-misses", BRANCH_MISSES),
	},
	.nr_events = 4,
	.generation = 1,
};

/* An event for which the core has no counter is absent, so that nothing keeps asking for one. */
static void fit_to_counters(struct invpkg_base *base, const struct invpkg_type *type,
			    struct invpkg_code *code)
{
	unsigned int left = type->info.counters;
	bool cycle_counter = true;

	for (unsigned int i = 0; i < base->nr_events && type->info.counters; i++) {
		if (!code[i].key)
			continue;
		if (cycle_counter && invpkg_arch_is_cycles(code[i].key)) {
			cycle_counter = false;
		} else if (left) {
			left--;
		} else {
			code[i].key = 0;
			base->events[i].absent[invpkg_type_index(type)] = INVPKG_ABSENT_NO_COUNTER;
		}
	}
}

int invpkg_base_resolve(struct invpkg_base *base, const struct invpkg_type *type,
			struct invpkg_code *code)
{
	int err = 0;

	for (unsigned int i = 0; i < base->nr_events && !err; i++)
		err = invpkg_event_resolve(&base->events[i], type, &code[i]);
	if (!err)
		fit_to_counters(base, type, code);
	return err;
}

void invpkg_base_apply(struct invpkg_type *type, const struct invpkg_code *code)
{
	u8 essential = 0;

	type->base = 0;
	for (unsigned int i = 0; i < invpkg_base.nr_events; i++) {
		type->code[i] = code[i];
		type->base |= code[i].key ? BIT(i) : 0;
		essential |= invpkg_code_is_essential(&code[i]) ? BIT(i) : 0;
	}
	type->pinned = type->base & essential;
	type->wanted = type->base;
	type->base_ready = true;
}

int invpkg_base_extend(struct invpkg_type *type)
{
	struct invpkg_code code[INVPKG_MAX_BASE_EVENTS];
	int err;

	lockdep_assert_held(&invpkg_lock);
	if (type->base_ready)
		return 0;
	err = invpkg_base_resolve(&invpkg_base, type, code);
	if (err)
		return err;
	invpkg_base_apply(type, code);
	invpkg_base.generation++;
	return 0;
}
