// SPDX-License-Identifier: GPL-2.0
/* Replaces the base set while the module runs, and converts the counts in every package. */
#include <linux/slab.h>

#include "base.h"
#include "store/recent.h"
#include "supply.h"

/* A new base set, worked out before anything is disturbed. */
struct change {
	struct invpkg_base base;
	struct invpkg_code code[INVPKG_MAX_CORE_TYPES][INVPKG_MAX_BASE_EVENTS];
	/* For each new event, the old one whose counts it carries on, or -1. */
	s8 heir_of[INVPKG_MAX_CORE_TYPES][INVPKG_MAX_BASE_EVENTS];
};

/* No CPU has a base set just now, so the switch hook touches only ->run. */
static void convert_thread(struct invpkg_thread *thread, const struct change *change)
{
	for (unsigned int t = 0; t < invpkg_nr_types; t++) {
		struct invpkg_tally *tally = &thread->tally[t], old = *tally;

		tally->full = 0;
		for (int i = 0; i < INVPKG_MAX_BASE_EVENTS; i++) {
			int from = change->heir_of[t][i];

			tally->count[i] = from < 0 ? 0 : old.count[from];
			tally->partial[i] = from < 0 ? 0 : old.full + old.partial[from];
		}
	}
}

static void convert_with_baseline(struct invpkg_thread *thread, const struct change *change)
{
	convert_thread(thread, change);
	if (thread->baseline)
		convert_thread(thread->baseline, change);
	cond_resched();
}

static void convert_store(const struct change *change)
{
	struct invpkg_process *process;
	struct invpkg_thread *thread;

	list_for_each_entry_lockless(process, &invpkg_store.processes, node) {
		list_for_each_entry_lockless(thread, &process->threads, sibling)
			convert_with_baseline(thread, change);
		if (process->exited)
			convert_with_baseline(process->exited, change);
	}
}

static void find_heirs(struct change *change, const struct invpkg_type *type)
{
	unsigned int t = invpkg_type_index(type);

	for (unsigned int i = 0; i < INVPKG_MAX_BASE_EVENTS; i++) {
		change->heir_of[t][i] = -1;
		for (unsigned int j = 0; j < INVPKG_MAX_BASE_EVENTS; j++)
			if (type->base & BIT(j) && type->code[j].key == change->code[t][i].key)
				change->heir_of[t][i] = j;
	}
}

/* An event that stays keeps its counts. All of them lose coverage while this runs. */
static int carry_out(struct change *change)
{
	struct invpkg_type *type, *end = invpkg_types + invpkg_nr_types;
	int err;

	for (type = invpkg_types; type < end; type++) {
		err = invpkg_base_resolve(&change->base, type,
					  change->code[invpkg_type_index(type)]);
		if (err)
			return err;
		find_heirs(change, type);
	}
	for (type = invpkg_types; type < end; type++) {
		type->base_ready = false;
		type->base = 0;
		type->wanted = 0;
		invpkg_supply_update(type);
	}
	convert_store(change);
	invpkg_recent_clear();
	invpkg_base = change->base;
	for (type = invpkg_types; type < end; type++) {
		/* A core type with no CPU online gets the new base set when its first CPU comes. */
		if (invpkg_type_any_cpu(type) < nr_cpu_ids)
			invpkg_base_apply(type, change->code[invpkg_type_index(type)]);
		invpkg_supply_update(type);
	}
	return 0;
}

int invpkg_base_change(const struct invpkg_base *base)
{
	struct change *change = kzalloc(sizeof(*change), GFP_KERNEL);
	int err;

	if (!change)
		return -ENOMEM;
	change->base = *base;
	err = carry_out(change);
	kfree(change);
	return err;
}
