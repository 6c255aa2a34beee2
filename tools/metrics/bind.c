// SPDX-License-Identifier: GPL-2.0
/* Finds the slot that counts each event, and each term of a formula. */
#include <string.h>

#include "event.h"
#include "program.h"
#include "sum.h"

static int find_slot(const struct plan *plan, const struct event *event, unsigned int core,
		     unsigned int group)
{
	/* Only counters and the clock that times them take turns. */
	if (!event_is_per_core(event))
		group = GROUP_ALWAYS;
	for (unsigned int i = 0; i < plan->nr_slots; i++)
		if (plan->slots[i].group == group &&
		    event_same_on(plan->slots[i].event, event, core))
			return (int)i;
	return -1;
}

bool event_has_slot(const struct plan *plan, const struct event *event, unsigned int core)
{
	for (unsigned int i = 0; i < plan->nr_slots; i++)
		if (event_same_on(plan->slots[i].event, event, core))
			return true;
	return false;
}

static bool bind_to_group(const struct plan *plan, struct subformula subformula, unsigned int core,
			  unsigned int group)
{
	for (struct node *node = subformula.start; node <= subformula.end; node++) {
		int slot = node->event ? find_slot(plan, node->event, core, group) : 0;

		if (slot < 0)
			return false;
		node->slot = slot;
	}
	return true;
}

bool subformula_bind(const struct plan *plan, struct subformula subformula, unsigned int core)
{
	for (unsigned int group = 0; group <= plan->nr_groups; group++)
		if (bind_to_group(plan, subformula, core, group))
			return true;
	return false;
}

static void add_note(struct plan *plan, struct program *program, const char *note)
{
	if (!program->note)
		program->note = note;
	else if (!strstr(program->note, note))
		program->note = arena_printf(&plan->arena, "%s; %s", program->note, note);
}

/* Adds the caveats of the program's events to its note. Returns whether there are any. */
static bool note_caveats(struct plan *plan, struct program *program, unsigned int core)
{
	bool found = false;

	for (unsigned int i = 0; i < program->nr_nodes; i++) {
		const struct event *event = program->nodes[i].event;
		const char *caveat = event ? event->code[core].caveat : NULL;

		if (!caveat)
			continue;
		found = true;
		add_note(plan, program, caveat);
	}
	return found;
}

/* Terms from two groups were counted at different times, even if each was rerun in full. */
static bool spans_groups(const struct plan *plan, const struct node *first, const struct node *last)
{
	int group = -1;

	for (const struct node *node = first; node <= last; node++) {
		if (node->op != OP_NAME || !event_is_per_core(node->event))
			continue;
		if (group >= 0 && group != (int)plan->slots[node->slot].group)
			return true;
		group = (int)plan->slots[node->slot].group;
	}
	return false;
}

static void finish_program(struct plan *plan, struct program *program)
{
	const struct choice *choice = program->choice;

	for (unsigned int i = 0; i < program->nr_nodes; i++) {
		struct node *node = &program->nodes[i];
		struct arena *scratch = NULL;

		if (node->op != OP_DIVIDE)
			continue;
		node->text = node[-1].zero ?: node->text ?:
			     arena_printf(&plan->arena, "%.200s is 0",
					  program_print(&scratch, program->nodes, i - 1));
		arena_free(&scratch);
		if (program_has_events(program->nodes, i - 1) &&
		    spans_groups(plan, &program->nodes[node->start], node))
			add_note(plan, program, "its terms were counted at different times");
	}
	program->estimate |= spans_groups(plan, program->nodes, program->nodes + program->nr_nodes - 1);
	if (choice->above && program->note)
		program->note_above = arena_printf(&plan->arena, "%s; %s", program->note,
						   choice->above);
	else
		program->note_above = choice->above;
}

/* A formula adds across core types if it is the same on both, and each of its events adds. */
static bool programs_add(const struct program *a, unsigned int core_a, const struct program *b,
			 unsigned int core_b)
{
	if (a->choice != b->choice || a->nr_nodes != b->nr_nodes)
		return false;
	for (unsigned int i = 0; i < a->nr_nodes; i++) {
		const struct node *x = &a->nodes[i], *y = &b->nodes[i];

		if (x->op != y->op || x->event != y->event ||
		    (!x->text && x->number != y->number))
			return false;
		if (x->event && !event_adds(x->event, core_a, core_b))
			return false;
	}
	return true;
}

static bool bindings_add(const struct binding *bindings, unsigned int a, unsigned int b)
{
	if (bindings[a].nr_programs != bindings[b].nr_programs)
		return false;
	for (unsigned int i = 0; i < bindings[a].nr_programs; i++)
		if (!programs_add(&bindings[a].programs[i], a, &bindings[b].programs[i], b))
			return false;
	return true;
}

static bool binding_is_per_core(const struct binding *binding, const struct event *missing)
{
	for (unsigned int i = 0; i < binding->nr_programs; i++)
		for (unsigned int j = 0; j < binding->programs[i].nr_nodes; j++)
			if (binding->programs[i].nodes[j].event &&
			    event_is_per_core(binding->programs[i].nodes[j].event))
				return true;
	return binding->absent && (!missing || event_is_per_core(missing));
}

static int bind_metric(struct plan *plan, const struct report *report, struct metric *metric)
{
	struct supplier supplier = { .plan = plan, .slots = true };
	unsigned int nr = plan->machine.nr_core_types;

	metric->bindings = arena_alloc(&plan->arena, nr * sizeof(*metric->bindings));
	for (unsigned int core = 0; core < nr; core++) {
		struct binding *binding = &metric->bindings[core];
		struct core_support *support = &metric->support[core];
		struct event *missing;

		if (binding_choose(&supplier, report, metric, core, binding, &missing))
			return -EINVAL;
		for (unsigned int i = 0; i < binding->nr_programs; i++) {
			binding->has_caveat |= note_caveats(plan, &binding->programs[i], core);
			finish_program(plan, &binding->programs[i]);
		}
		*support = (struct core_support){ .absent = binding->absent };
		while (!bindings_add(metric->bindings, support->family, core))
			support->family++;
		metric->per_core |= binding_is_per_core(binding, missing);
	}
	return 0;
}

static bool is_left_out(const struct plan *plan, const struct report *report,
			const struct metric *metric)
{
	for (unsigned int core = 0; core < plan->machine.nr_core_types; core++) {
		const struct binding *binding = &metric->bindings[core];

		if (!binding->absent || !(report->yields || metric->recipe->optional))
			return false;
	}
	return true;
}

/* The metric of @report that @part cannot exceed, or NULL. */
static const struct metric *find_whole(const struct report *report, const struct recipe_metric *part)
{
	const struct recipe_metric *whole;

	if (!part || !part->bounds || part->bounds->whole < 0)
		return NULL;
	whole = &part->owner->metrics[part->bounds->whole];
	for (unsigned int i = 0; i < report->nr_metrics; i++)
		if (report->metrics[i].recipe->owner == whole->owner &&
		    report->metrics[i].recipe->index == whole->index)
			return &report->metrics[i];
	return NULL;
}

static void bind_program_bounds(const struct report *report, struct metric *metric,
				struct program *program)
{
	struct event *event = NULL;
	unsigned int nr_events = 0;

	for (struct node *node = program->nodes; node < program->nodes + program->nr_nodes; node++) {
		node->whole = find_whole(report, node->bounded);
		nr_events += !!node->event;
		event = node->event ?: event;
	}
	metric->sole_event = nr_events == 1 && metric->recipe->bounds ? event : NULL;
}

static void bind_bounds(const struct plan *plan, const struct report *report, struct metric *metric)
{
	metric->whole = find_whole(report, metric->recipe);
	for (unsigned int core = 0; core < plan->machine.nr_core_types; core++)
		for (unsigned int i = 0; i < metric->bindings[core].nr_programs; i++)
			bind_program_bounds(report, metric, &metric->bindings[core].programs[i]);
}

static int bind_report(struct plan *plan, struct report *report)
{
	unsigned int kept = 0;

	for (unsigned int i = 0; i < report->nr_metrics; i++) {
		if (bind_metric(plan, report, &report->metrics[i]))
			return -EINVAL;
		if (plan->keep_optional || !is_left_out(plan, report, &report->metrics[i]))
			report->metrics[kept++] = report->metrics[i];
	}
	report->nr_metrics = kept;
	/* Bounds point to other metrics, so they are bound after the array stops moving. */
	for (unsigned int i = 0; i < kept; i++)
		bind_bounds(plan, report, &report->metrics[i]);
	return 0;
}

/*
 * The windows of two groups may overlap, so an event's slots are never added.
 * Its figure comes from the first group, the same one for every task, and from
 * its own slot there rather than a synonym's.
 */
static void bind_event(const struct plan *plan, struct event *event)
{
	const struct slot *best = NULL;

	for (unsigned int i = 0; i < plan->nr_slots; i++) {
		const struct slot *slot = &plan->slots[i];

		if (!event_same(plan, slot->event, event))
			continue;
		if (!best || slot->group < best->group ||
		    (slot->group == best->group && slot->event == event))
			best = slot;
	}
	event->slot = best ? (int)(best - plan->slots) : -1;

	for (unsigned int core = 0; core < plan->machine.nr_core_types; core++) {
		struct core_support *support = &event->support[core];

		*support = (struct core_support){ .absent = event->code[core].absent };
		while (!event_adds(event, support->family, core))
			support->family++;
	}
}

int plan_bind(struct plan *plan)
{
	for (unsigned int i = 0; i < plan->nr_events; i++)
		bind_event(plan, plan->events[i]);
	for (unsigned int i = 0; i < plan->nr_reports; i++)
		if (bind_report(plan, plan->reports[i]))
			return -EINVAL;
	return 0;
}
