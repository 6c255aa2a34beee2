// SPDX-License-Identifier: GPL-2.0
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/moduleparam.h>
#include <linux/slab.h>

#include "base.h"
#include "pmu/reserve.h"
#include "session/session.h"
#include "store/package.h"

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

/* Under invpkg_lock. */
static bool running;

/* A new base set, worked out before anything is disturbed. */
struct change {
	struct invpkg_base base;
	struct invpkg_code code[INVPKG_MAX_CORE_TYPES][INVPKG_MAX_BASE_EVENTS];
	/* For each new event, the old one whose counts it carries on, or -1. */
	s8 heir_of[INVPKG_MAX_CORE_TYPES][INVPKG_MAX_BASE_EVENTS];
};

static int resolve(struct invpkg_base *base, const struct invpkg_type *type,
		   struct invpkg_code *code)
{
	int err = 0;

	for (unsigned int i = 0; i < base->nr_events && !err; i++)
		err = invpkg_event_resolve(&base->events[i], type, &code[i]);
	return err;
}

static void apply(struct invpkg_type *type, const struct invpkg_code *code)
{
	type->base = 0;
	for (unsigned int i = 0; i < invpkg_base.nr_events; i++) {
		type->code[i] = code[i];
		type->base |= code[i].key ? BIT(i) : 0;
	}
	type->slots = type->base;
	type->base_ready = true;
}

int invpkg_base_extend(struct invpkg_type *type)
{
	struct invpkg_code code[INVPKG_MAX_BASE_EVENTS];
	int err;

	lockdep_assert_held(&invpkg_lock);
	if (type->base_ready)
		return 0;
	err = resolve(&invpkg_base, type, code);
	if (err)
		return err;
	apply(type, code);
	invpkg_base.generation++;
	return 0;
}

void invpkg_base_describe(struct invpkg_info *info)
{
	lockdep_assert_held(&invpkg_lock);
	info->loaded_ns = invpkg_store.loaded_ns;
	info->untracked = READ_ONCE(invpkg_store.nr_untracked);
	info->generation = invpkg_base.generation;
	info->nr_core_types = invpkg_nr_types;
	info->nr_events = invpkg_base.nr_events;
	memcpy(info->events, invpkg_base.events, sizeof(info->events));
	for (unsigned int t = 0; t < invpkg_nr_types; t++) {
		const struct invpkg_type *type = &invpkg_types[t];

		info->core_types[t] = type->info;
		info->core_types[t].held = hweight8(invpkg_reserve_held(type).everywhere);
		info->core_types[t].wanted = hweight8(type->slots);
		if (!type->direct && !type->info.absent)
			info->flags |= INVPKG_INFO_PORTABLE;
	}
}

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
static int change_running(struct change *change)
{
	struct invpkg_type *type, *end = invpkg_types + invpkg_nr_types;
	int err;

	if (!list_empty(&invpkg_sessions)) {
		struct invpkg_session *holder = list_first_entry(&invpkg_sessions,
								 struct invpkg_session, node);

		pr_err("events cannot change while a session is open: process %d of user %u has one\n",
		       pid_nr(holder->opener), from_kuid(&init_user_ns, holder->owner.caller->uid));
		return -EBUSY;
	}
	for (type = invpkg_types; type < end; type++) {
		err = resolve(&change->base, type, change->code[invpkg_type_index(type)]);
		if (err)
			return err;
		find_heirs(change, type);
	}
	for (type = invpkg_types; type < end; type++) {
		type->base_ready = false;
		type->base = 0;
		type->slots = 0;
		invpkg_reserve_update(type);
	}
	convert_store(change);
	invpkg_base = change->base;
	for (type = invpkg_types; type < end; type++) {
		/* A type with no CPU online is worked out when one comes. */
		if (invpkg_type_any_cpu(type) < nr_cpu_ids)
			apply(type, change->code[invpkg_type_index(type)]);
		invpkg_reserve_update(type);
	}
	return 0;
}

static int parse_event(const char *name, struct invpkg_base *base)
{
	struct invpkg_event *event = &base->events[base->nr_events];

	if (base->nr_events == INVPKG_MAX_BASE_EVENTS) {
		pr_err("events: the base set holds at most %d\n", INVPKG_MAX_BASE_EVENTS);
		return -E2BIG;
	}
	if (strscpy(event->name, name, sizeof(event->name)) < 0 || invpkg_event_parse(event)) {
		pr_err("events: \"%*pE\" is not one of perf's generic names or rNNN, with :u or :k\n",
		       (int)strnlen(name, INVPKG_NAME_LEN), name);
		return -EINVAL;
	}
	base->nr_events++;
	return 0;
}

static int parse_list(const char *text, struct invpkg_base *base)
{
	char *copy = kstrdup(text, GFP_KERNEL), *rest;
	int err = 0;

	if (!copy)
		return -ENOMEM;
	rest = strim(copy);
	if (strcasecmp(rest, "none"))
		while (rest && !err)
			err = parse_event(strim(strsep(&rest, ",")), base);
	kfree(copy);
	return err;
}

static int events_set(const char *text, const struct kernel_param *param)
{
	struct change *change = kzalloc(sizeof(*change), GFP_KERNEL);
	int err;

	if (!change)
		return -ENOMEM;
	err = parse_list(text, &change->base);
	if (!err) {
		invpkg_config_lock();
		change->base.generation = invpkg_base.generation + 1;
		if (running)
			err = change_running(change);
		else if (invpkg_nr_types)
			err = -EBUSY;
		else
			invpkg_base = change->base;
		invpkg_config_unlock();
	}
	kfree(change);
	return err;
}

static int events_get(char *buffer, const struct kernel_param *param)
{
	int length = 0;

	mutex_lock(&invpkg_lock);
	for (unsigned int i = 0; i < invpkg_base.nr_events; i++)
		length += sysfs_emit_at(buffer, length, "%s%s", i ? "," : "",
					invpkg_base.events[i].name);
	mutex_unlock(&invpkg_lock);
	return length + sysfs_emit_at(buffer, length, "%s\n", length ? "" : "none");
}

static const struct kernel_param_ops events_ops = { .set = events_set, .get = events_get };
module_param_cb(events, &events_ops, NULL, 0644);
MODULE_PARM_DESC(events,
		 "What every thread counts, or none (default: cycles,instructions,cache-misses,branch-misses)");

static void set_running(bool value)
{
	mutex_lock(&invpkg_lock);
	running = value;
	mutex_unlock(&invpkg_lock);
}

void invpkg_base_start(void)
{
	set_running(true);
}

void invpkg_base_stop(void)
{
	set_running(false);
}
