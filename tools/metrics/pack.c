// SPDX-License-Identifier: GPL-2.0
/* Packs events into groups that fit the counters, and keeps a ratio's terms together. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "event.h"
#include "program.h"

/* Each rotating group counts these too during its turns, at no cost in counters. */
static const char *const clocks[] = { "cycles", "instructions", "task-clock" };

/* Events that take a counter, no two of them the same. */
struct set {
	const struct event **events;
	unsigned int nr;
};

struct packer {
	struct plan *plan;
	struct arena *arena;
	/* Sets that must each lie within one group. */
	struct set *needs, *groups;
	unsigned int nr_needs, nr_groups;
};

/* Whether this is instructions, on a core type that has no counter to keep for them. */
static bool is_displaced(const struct plan *plan, const struct event *event, unsigned int core)
{
	return plan->machine.core_types[core].limits & CORE_FEW_COUNTERS && event->fixed &&
	       !event->code[core].absent && !strcmp(event->code[core].name ?: "", "inst_retired");
}

static bool is_displaced_anywhere(const struct plan *plan, const struct event *event)
{
	for (unsigned int core = 0; core < plan->machine.nr_core_types; core++)
		if (is_displaced(plan, event, core))
			return true;
	return false;
}

static bool rotates(const struct plan *plan, const struct event *event)
{
	return event_is_cpu_counter(event) && !event->absent &&
	       (!event->fixed || is_displaced_anywhere(plan, event));
}

static bool set_has(const struct plan *plan, const struct set *set, const struct event *event)
{
	for (unsigned int i = 0; i < set->nr; i++)
		if (event_same(plan, set->events[i], event))
			return true;
	return false;
}

static void set_add(struct packer *packer, struct set *set, const struct event *event)
{
	if (rotates(packer->plan, event) && !set_has(packer->plan, set, event))
		*arena_push(&packer->arena, set->events, set->nr) = event;
}

static void set_merge(struct packer *packer, struct set *set, const struct set *more)
{
	for (unsigned int i = 0; i < more->nr; i++)
		set_add(packer, set, more->events[i]);
}

static struct set subformula_set(struct packer *packer, struct subformula subformula)
{
	struct set set = {};

	for (const struct node *node = subformula.start; node <= subformula.end; node++)
		if (node->op == OP_NAME)
			set_add(packer, &set, node->event);
	return set;
}

/* How many events @set would gain from @more, or UINT_MAX if they do not fit. */
static unsigned int growth(const struct plan *plan, const struct set *set, const struct set *more)
{
	unsigned int used[MACHINE_MAX_CORE_TYPES] = {}, gained = 0;

	for (unsigned int i = 0; i < set->nr + more->nr; i++) {
		const struct event *event = i < set->nr ? set->events[i] :
							  more->events[i - set->nr];

		if (i >= set->nr && set_has(plan, set, event))
			continue;
		gained += i >= set->nr;
		for (unsigned int core = 0; core < plan->machine.nr_core_types; core++) {
			unsigned int counters = plan->machine.core_types[core].counters;

			used[core] += event_takes_counter(event, core) ||
				      is_displaced(plan, event, core);
			/* A core with no counters is not refused here, as the kernel can say why it has none. */
			if (counters && used[core] > counters)
				return UINT_MAX;
		}
	}
	return gained;
}

static bool fits(const struct plan *plan, const struct set *set)
{
	return growth(plan, &(struct set){}, set) != UINT_MAX;
}

bool subformula_fits(const struct plan *plan, struct subformula subformula)
{
	struct packer packer = { .plan = (struct plan *)plan };
	struct set set = subformula_set(&packer, subformula);
	bool result = fits(plan, &set);

	arena_free(&packer.arena);
	return result;
}

static int need_program(struct packer *packer, const struct supplier *supplier,
			const struct program *program, unsigned int core)
{
	struct subformula subformulas[PROGRAM_MAX_NODES];
	unsigned int nr = program_subformulas(supplier, program, core, subformulas);

	for (unsigned int i = 0; i < nr; i++) {
		struct set set = subformula_set(packer, subformulas[i]);

		if (set.nr)
			*arena_push(&packer->arena, packer->needs, packer->nr_needs) = set;
	}
	for (unsigned int i = 0; i < program->nr_nodes; i++)
		if (program->nodes[i].event && event_list(packer->plan, program->nodes[i].event))
			return -EINVAL;
	return 0;
}

static int need_metric(struct packer *packer, const struct report *report,
		       const struct metric *metric, unsigned int core)
{
	struct supplier supplier = { .plan = packer->plan };
	struct binding binding;
	struct event *missing;
	int ret = binding_choose(&supplier, report, metric, core, &binding, &missing);

	for (unsigned int i = 0; !ret && i < binding.nr_programs; i++)
		ret = need_program(packer, &supplier, &binding.programs[i], core);
	/* An event that the hardware lacks is listed, so that the counts show it as absent. */
	if (!ret && missing && missing->absent && event_is_cpu_counter(missing) &&
	    !metric->recipe->optional && !report->recipe->passive)
		ret = event_list(packer->plan, missing);
	return ret;
}

static bool takes_counters(const struct plan *plan, const struct report *report)
{
	bool alone = plan->nr_reports == 1;

	for (unsigned int i = 0; i < plan->nr_events; i++)
		alone &= !plan->events[i]->asked;
	return alone || !report->recipe->passive;
}

static int need_reports(struct packer *packer)
{
	const struct plan *plan = packer->plan;

	for (unsigned int i = 0; i < plan->nr_reports; i++) {
		struct report *report = plan->reports[i];

		report->yields = !takes_counters(plan, report);
		for (unsigned int j = 0; !report->yields && j < report->nr_metrics; j++)
			for (unsigned int core = 0; core < plan->machine.nr_core_types; core++)
				if (need_metric(packer, report, &report->metrics[j], core))
					return -EINVAL;
	}
	return 0;
}

static int need_events(struct packer *packer)
{
	const struct plan *plan = packer->plan;

	for (unsigned int braces = 1; braces <= plan->nr_braces; braces++) {
		struct set *set = arena_push(&packer->arena, packer->needs, packer->nr_needs);

		for (unsigned int i = 0; i < plan->nr_events; i++)
			if (plan->events[i]->braces == braces)
				set_add(packer, set, plan->events[i]);
		if (!fits(plan, set))
			return failure("%u events in braces do not fit the counters at once",
				       set->nr);
	}
	for (unsigned int i = 0; i < plan->nr_events; i++)
		if (rotates(plan, plan->events[i]) &&
		    (plan->events[i]->asked || !plan->events[i]->fixed))
			set_add(packer, arena_push(&packer->arena, packer->needs, packer->nr_needs),
				plan->events[i]);
	return 0;
}

/* Puts @need into the group that it adds least to, or else into a new group. */
static void assign_group(struct packer *packer, const struct set *need)
{
	unsigned int least = UINT_MAX;
	struct set *best = NULL;

	for (unsigned int i = 0; i < packer->nr_groups; i++) {
		unsigned int gained = growth(packer->plan, &packer->groups[i], need);

		if (gained < least) {
			least = gained;
			best = &packer->groups[i];
		}
	}
	set_merge(packer, best ?: arena_push(&packer->arena, packer->groups, packer->nr_groups),
		  need);
}

/* The largest sets are assigned first, and equal ones in the order asked for. */
static void make_groups(struct packer *packer)
{
	unsigned int largest = 0;

	for (unsigned int i = 0; i < packer->nr_needs; i++)
		if (packer->needs[i].nr > largest)
			largest = packer->needs[i].nr;
	for (unsigned int size = largest; size; size--)
		for (unsigned int i = 0; i < packer->nr_needs; i++)
			if (packer->needs[i].nr == size)
				assign_group(packer, &packer->needs[i]);
}

/* Instructions that nobody needs take the counters that would go unused, or one more turn. */
static void fill_groups(struct packer *packer)
{
	struct set set = {};

	set_add(packer, &set, plan_find_event(packer->plan, "instructions"));
	if (set.nr && packer->nr_groups != 1)
		assign_group(packer, &set);
	for (unsigned int i = 0; i < packer->nr_groups; i++)
		if (growth(packer->plan, &packer->groups[i], &set) != UINT_MAX)
			set_merge(packer, &packer->groups[i], &set);
}

static int add_slot_once(struct plan *plan, const struct event *event, unsigned int group)
{
	int ret;

	if (event->absent)
		return 0;
	for (unsigned int i = plan->nr_slots; i-- && plan->slots[i].group == group;)
		if (event_same(plan, plan->slots[i].event, event))
			return 0;
	ret = plan_add_slot(plan, event->key, group);
	return ret < 0 ? ret : 0;
}

static int add_clock_slots(struct plan *plan, unsigned int group)
{
	int ret = 0;

	for (size_t i = 0; !ret && i < ARRAY_SIZE(clocks); i++) {
		const struct event *event = plan_find_event(plan, clocks[i]);

		if (!rotates(plan, event))
			ret = add_slot_once(plan, event, group);
	}
	return ret;
}

static int make_slots(const struct packer *packer)
{
	struct plan *plan = packer->plan;
	bool rotating = packer->nr_groups > 1;
	int ret = add_clock_slots(plan, GROUP_ALWAYS);

	for (unsigned int i = 0; !ret && i < plan->nr_events; i++)
		if (!rotates(plan, plan->events[i]) ||
		    (!rotating && set_has(plan, packer->groups, plan->events[i])))
			ret = add_slot_once(plan, plan->events[i], GROUP_ALWAYS);
	for (unsigned int group = 1; !ret && rotating && group <= packer->nr_groups; group++) {
		const struct set *set = &packer->groups[group - 1];

		ret = add_clock_slots(plan, group);
		for (unsigned int i = 0; !ret && i < set->nr; i++)
			ret = add_slot_once(plan, set->events[i], group);
	}
	return ret;
}

static int list_once(struct plan *plan, const char *key)
{
	struct event *event;

	if (plan_find_event(plan, key))
		return 0;
	return event_resolve(plan, key, &event) || event_list(plan, event) ? -EINVAL : 0;
}

static int list_clocks(struct plan *plan)
{
	int ret = 0;

	for (size_t i = 0; !ret && i < ARRAY_SIZE(clocks); i++)
		ret = list_once(plan, clocks[i]);
	return ret;
}

/* Two runs' GPU counts can be compared only with the clock that each ran at. */
static int list_gpu_clock(struct plan *plan)
{
	for (unsigned int i = 0; i < plan->nr_events; i++)
		if (event_needs_gpu_session(plan->events[i]) && !plan->events[i]->absent)
			return list_once(plan, "gpu.busy_time") ?: list_once(plan, "gpu.clock_cycles");
	return 0;
}

int plan_pack(struct plan *plan)
{
	struct packer packer = { .plan = plan };
	int ret = list_clocks(plan) ?: need_reports(&packer) ?: list_gpu_clock(plan) ?:
		  need_events(&packer);

	if (!ret) {
		make_groups(&packer);
		fill_groups(&packer);
		ret = make_slots(&packer);
	}
	arena_free(&packer.arena);
	plan->packed = true;
	return ret ?: plan_bind(plan);
}
