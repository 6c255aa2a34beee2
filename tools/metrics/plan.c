// SPDX-License-Identifier: GPL-2.0
/* Gathers the events that the user asks for. pack.c and bind.c finish the plan. */
#include <string.h>

#include "event.h"
#include "scanner.h"

struct plan *plan_new(const struct machine *machine)
{
	struct arena *arena = NULL;
	struct plan *plan = arena_alloc(&arena, sizeof(*plan));

	plan->arena = arena;
	plan->machine = *machine;
	if (!machine->nr_core_types)
		plan->machine.core_types[plan->machine.nr_core_types++] =
			(struct core_type){ .name = "cpu" };
	return plan;
}

void plan_free(struct plan *plan)
{
	struct arena *arena = plan ? plan->arena : NULL;

	arena_free(&arena);
}

const struct event *plan_find_event(const struct plan *plan, const char *key)
{
	const struct event *found = NULL;

	for (unsigned int i = 0; i < plan->nr_events; i++) {
		const struct event *event = plan->events[i];

		if (!strcasecmp(event->key, key) && (!found || !strcmp(event->key, key)))
			found = event;
	}
	return found;
}

bool plan_has_gpu_counters(const struct plan *plan)
{
	for (unsigned int i = 0; i < plan->nr_events; i++)
		if (event_is_gpu_counter(plan->events[i]))
			return true;
	return false;
}

bool plan_counted(const struct plan *plan, const struct event *event)
{
	for (unsigned int slot = 0; slot < plan->nr_slots; slot++)
		if (plan->slots[slot].event == event)
			return true;
	return false;
}

const struct event *plan_main_event(const struct plan *plan)
{
	const struct event *cycles = plan_find_event(plan, "cycles");

	return plan_counted(plan, cycles) ? cycles : plan->slots[0].event;
}

static int unknown_event(struct plan *plan, const char *key)
{
	struct nearest nearest = {
		.typed = arena_strndup(&plan->arena, key, event_name_length(key))
	};
	const char *colon = strchr(nearest.typed, ':');
	struct event *event;

	if (colon && !event_resolve(plan, arena_strndup(&plan->arena, key, colon - nearest.typed),
				    &event))
		return failure("'%s': an event takes only :u or :k", key);
	event_offer_names(&plan->machine, &nearest);
	return failure_unknown("event", &nearest);
}

static int add_event(struct plan *plan, const char *key, unsigned int braces)
{
	struct event *event;
	int ret = *key ? event_resolve(plan, key, &event) : failure("an event's name is empty");

	if (ret)
		return ret == -ENOENT ? unknown_event(plan, key) : ret;
	event->asked = true;
	event->braces = braces ?: event->braces;
	return event_list(plan, event);
}

/* As strsep() at commas, but for those between the slashes of "PMU/TERM,TERM/". */
static char *next_name(char **list)
{
	char *start = *list;
	bool in_terms = false;

	if (!start)
		return NULL;
	for (; **list && (**list != ',' || in_terms); ++*list)
		in_terms ^= **list == '/';
	strsep(list, ",");
	return start;
}

/* @list is what stood in braces, and @filter what followed them. */
static int add_braces(struct plan *plan, char *list, const char *filter)
{
	char *name;
	int ret = 0;

	if (event_name_length(filter))
		return failure("expected :u, :k or a comma after '}'");
	plan->nr_braces++;
	while (!ret && (name = next_name(&list))) {
		name = trim_blanks(name);
		if (*name && !name[event_name_length(name)])
			name = arena_printf(&plan->arena, "%s%s", name, filter);
		ret = add_event(plan, name, plan->nr_braces);
	}
	return ret;
}

int plan_add_events(struct plan *plan, const char *list)
{
	char *rest = arena_strdup(&plan->arena, list);
	int ret = 0;

	while (!ret && rest) {
		char *inner;

		rest += strspn(rest, " ");
		if (*rest != '{') {
			ret = add_event(plan, trim_blanks(next_name(&rest)), 0);
			continue;
		}
		inner = strsep(&rest, "}") + 1;
		if (!rest)
			return failure("a '{' among the events has no '}'");
		ret = add_braces(plan, inner, trim_blanks(strsep(&rest, ",")));
	}
	return ret;
}

int plan_add_slot(struct plan *plan, const char *key, unsigned int group)
{
	struct event *event;
	int ret = event_resolve(plan, key, &event);

	if (ret == -ENOENT)
		event = event_invent(plan, key);
	else if (ret)
		return ret;
	if (plan->nr_slots == PLAN_MAX_SLOTS || group > PLAN_MAX_SLOTS)
		return failure("more than %d counts or groups", PLAN_MAX_SLOTS);
	ret = event_list(plan, event);
	if (ret)
		return ret;
	*arena_push(&plan->arena, plan->slots, plan->nr_slots) = (struct slot){ event, group };
	if (group > plan->nr_groups)
		plan->nr_groups = group;
	return (int)plan->nr_slots - 1;
}

void plan_require_slot(struct plan *plan, const char *key)
{
	if (plan_add_slot(plan, key, GROUP_ALWAYS) < 0)
		fatal("%s", error_message());
}
