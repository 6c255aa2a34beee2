// SPDX-License-Identifier: GPL-2.0
/* Maps a plan's slots to the module's events, and to the words of a row. */
#include <limits.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "row_map.h"
#include "util/util.h"

static struct row_map *new_map(struct plan *plan)
{
	struct row_map *map = xcalloc(1, sizeof(*map));

	map->plan = plan;
	map->slots = xcalloc(plan->nr_slots, sizeof(*map->slots));
	for (unsigned int i = 0; i < plan->nr_slots; i++)
		map->slots[i].event = NO_EVENT;
	return map;
}

static struct core_mapping map_on_core(const struct row_map *map, unsigned int slot, unsigned int core)
{
	bool clock = map->plan->slots[slot].event->kind == EVENT_TASK_CLOCK;
	const struct slot_mapping *mapping = &map->slots[slot];
	struct core_mapping result = {
		.slot = slot,
		.cell = (slot * map->plan->machine.nr_core_types + core) * sizeof(struct cell),
		.counted = UINT_MAX,
	};

	if (mapping->left_out || mapping->other_cores & 1U << core)
		return result;
	if (mapping->event != NO_EVENT)
		result.counted = COUNTED_WORD(mapping->event);
	else if (clock)
		result.counted = RUN_WORD;
	result.value = clock ? result.counted : result.counted - 1;
	return result;
}

/* Works out once what is the same for every row. */
static struct row_map *finish_map(struct row_map *map)
{
	const struct plan *plan = map->plan;

	for (unsigned int slot = 0; slot < plan->nr_slots; slot++) {
		enum event_kind kind = plan->slots[slot].event->kind;

		if (kind != EVENT_CPU && kind != EVENT_TASK_CLOCK) {
			*ARRAY_APPEND(map->single, map->nr_single) = slot;
			continue;
		}
		for (unsigned int core = 0; core < plan->machine.nr_core_types; core++)
			*ARRAY_APPEND(map->cores[core].slots, map->cores[core].count) =
				map_on_core(map, slot, core);
	}
	return map;
}

/*
 * What perf's names mean differs between kernels and cores, so a base event gets a slot
 * for each thing that the module was given for it. @mappings is indexed by slot.
 */
static void add_base_event(struct plan *plan, const struct invpkg_info *info, unsigned int index,
			   struct slot_mapping *mappings)
{
	const struct invpkg_event *event = &info->events[index];
	unsigned int first = plan->nr_slots, present = 0;

	for (unsigned int core = 0; core < info->nr_core_types; core++) {
		unsigned int code = info->programmed[index][core], slot = first;
		const char *key = code ? plan_key_for_code(plan, event->name, core, code) : event->name;

		if (event->absent[core])
			continue;
		while (slot < plan->nr_slots && strcmp(plan->slots[slot].event->key, key) != 0)
			slot++;
		if (slot == plan->nr_slots)
			plan_require_slot(plan, key);
		present |= 1U << core;
		/* For now, these are the core types that do count the slot's event. */
		mappings[slot].other_cores |= 1U << core;
	}
	if (!present)
		plan_require_slot(plan, event->name);
	for (unsigned int slot = first; slot < plan->nr_slots; slot++) {
		mappings[slot].event = (int)index;
		mappings[slot].other_cores ^= present;
	}
}

struct row_map *row_map_base(const struct host *host, const char *reports)
{
	const struct invpkg_info *info = &host->info;
	struct plan *plan = plan_new(&host->machine);
	struct slot_mapping mappings[1 + INVPKG_MAX_BASE_EVENTS * INVPKG_MAX_CORE_TYPES] = {};
	unsigned int nr_mappings;
	struct row_map *map;

	plan_require_slot(plan, "task-clock");
	for (unsigned int i = 0; i < info->nr_events; i++)
		add_base_event(plan, info, i, mappings);
	nr_mappings = plan->nr_slots;
	plan_require_slot(plan, "context-switches");
	plan_require_slot(plan, "cpu-migrations");
	plan_require_slot(plan, "page-faults");
	if (host->gpu.flags & INVPKG_GPU_INFO_JOBS) {
		plan_require_slot(plan, "gpu.jobs");
		plan_require_slot(plan, "gpu.latency");
	}
	if (plan_add_reports(plan, reports ?: "default") || plan_bind(plan))
		usage_error("%s", error_message());

	map = new_map(plan);
	map->owns_plan = true;
	map->generation = info->generation;
	map->nr_events = info->nr_events;
	for (unsigned int i = 0; i < info->nr_events; i++)
		map->events[i] = info->events[i];
	for (unsigned int slot = 1; slot < nr_mappings; slot++)
		map->slots[slot] = mappings[slot];
	return finish_map(map);
}

static unsigned int kernel_kind(const struct event_code *code)
{
	switch (code->type) {
	case PERF_TYPE_HARDWARE:
		return INVPKG_EVENT_HARDWARE;
	case PERF_TYPE_HW_CACHE:
		return INVPKG_EVENT_CACHE;
	default:
		return INVPKG_EVENT_RAW;
	}
}

static int add_event(struct row_map *map, const struct event *event, unsigned int group)
{
	struct invpkg_event *to = &map->events[map->nr_events];
	bool first = true;

	if (map->nr_events == INVPKG_MAX_EVENTS || group > INVPKG_MAX_ROUNDS)
		usage_error("a session takes at most %d events in %d groups; ask for fewer, or use stat --rerun",
			    INVPKG_MAX_EVENTS, INVPKG_MAX_ROUNDS);
	snprintf(to->name, sizeof(to->name), "%s", event->key);
	to->kind = INVPKG_EVENT_RAW;
	to->group = group;
	if (event->user != event->kernel)
		to->flags = event->user ? INVPKG_EVENT_EXCLUDE_KERNEL : INVPKG_EVENT_EXCLUDE_USER;

	for (unsigned int core = 0; core < map->plan->machine.nr_core_types; core++) {
		const struct event_code *code = &event->code[core];

		/* The module takes one kind of code for all core types. */
		if (code->absent || (!first && to->kind != kernel_kind(code))) {
			to->absent[core] = INVPKG_ABSENT_BY_CALLER;
			continue;
		}
		to->kind = kernel_kind(code);
		to->config[core] = code->config;
		first = false;
	}
	return (int)map->nr_events++;
}

/* Returns the event that times a rotating group: its cycles, which every core counts. */
static int group_window(const struct row_map *map, unsigned int group)
{
	const struct plan *plan = map->plan;

	for (unsigned int i = 0; i < plan->nr_slots; i++) {
		if (plan->slots[i].group == group && plan->slots[i].event->fixed)
			return map->slots[i].event;
	}
	return NO_EVENT;
}

struct row_map *row_map_session(struct plan *plan, unsigned int group)
{
	struct row_map *map = new_map(plan);

	for (unsigned int i = 0; i < plan->nr_slots; i++) {
		const struct slot *slot = &plan->slots[i];

		map->slots[i].left_out = group && slot->group && slot->group != group;
		if (slot->event->kind == EVENT_CPU && !map->slots[i].left_out)
			map->slots[i].event = add_event(map, slot->event,
							  group ? !!slot->group : slot->group);
	}
	for (unsigned int i = 0; i < plan->nr_slots; i++) {
		if (plan->slots[i].event->kind == EVENT_TASK_CLOCK && plan->slots[i].group)
			map->slots[i].event = group_window(map, plan->slots[i].group);
	}
	return finish_map(map);
}

void row_map_free(struct row_map *map)
{
	if (!map)
		return;
	if (map->owns_plan)
		plan_free(map->plan);
	free(map->slots);
	free(map->single);
	for (unsigned int core = 0; core < ARRAY_SIZE(map->cores); core++)
		free(map->cores[core].slots);
	free(map);
}
