// SPDX-License-Identifier: GPL-2.0
/* Gathering what the user asks for. pack.c and bind.c finish the plan. */
#include <string.h>

#include "event.h"
#include "program.h"
#include "reader.h"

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

bool report_is_gpu(const struct report *report)
{
	for (unsigned int i = 0; i < report->nr_metrics; i++)
		if (report->metrics[i].role == ROLE_CORE)
			return true;
	return false;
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

const struct metric *plan_find_metric(const struct plan *plan, const char *name)
{
	for (unsigned int i = 0; i < plan->nr_reports; i++)
		for (unsigned int j = 0; j < plan->reports[i]->nr_metrics; j++)
			if (!strcasecmp(plan->reports[i]->metrics[j].name, name))
				return &plan->reports[i]->metrics[j];
	return NULL;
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

/* @list is what stood in braces, and @filter what followed them. */
static int add_braces(struct plan *plan, char *list, const char *filter)
{
	char *name;
	int ret = 0;

	if (event_name_length(filter))
		return failure("expected :u, :k or a comma after '}'");
	plan->nr_braces++;
	while (!ret && (name = strsep(&list, ","))) {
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
			ret = add_event(plan, trim_blanks(strsep(&rest, ",")), 0);
			continue;
		}
		inner = strsep(&rest, "}") + 1;
		if (!rest)
			return failure("a '{' among the events has no '}'");
		ret = add_braces(plan, inner, trim_blanks(strsep(&rest, ",")));
	}
	return ret;
}

static struct report *new_report(struct plan *plan, const struct recipe *recipe,
				 const char *filter)
{
	struct report *report = arena_alloc(&plan->arena, sizeof(*report));

	*report = (struct report){
		.name = arena_printf(&plan->arena, "%s%s", recipe->name, filter),
		.title = recipe->title, .help = recipe->help, .footer = recipe->footer,
		.recipe = recipe, .filter = filter,
	};
	if (*filter)
		report->title = arena_printf(&plan->arena, "%s (%s mode only)", recipe->title,
					     filter[1] == 'u' ? "user" : "kernel");
	for (unsigned int i = 0; i < recipe->nr_metrics; i++) {
		struct metric *metric;

		if (recipe->metrics[i].hidden)
			continue;
		metric = arena_push(&plan->arena, report->metrics, report->nr_metrics);
		*metric = recipe->metrics[i].metric;
		metric->recipe = &recipe->metrics[i];
		if (*filter)
			metric->name = arena_printf(&plan->arena, "%s%s", metric->name, filter);
	}
	return report;
}

static bool same_place(const struct recipe_metric *a, const struct recipe_metric *b)
{
	return a->index == b->index && !strcmp(a->owner->path, b->owner->path);
}

/* Metrics are keyed by name alone, so a name must not have two meanings. */
static void qualify_clashes(struct plan *plan, struct report *report)
{
	for (unsigned int i = 0; i < plan->nr_reports; i++) {
		struct report *other = plan->reports[i];

		for (unsigned int j = 0; j < other->nr_metrics; j++) {
			for (unsigned int k = 0; k < report->nr_metrics; k++) {
				struct metric *a = &other->metrics[j], *b = &report->metrics[k];

				if (strcmp(a->name, b->name) || same_place(a->recipe, b->recipe))
					continue;
				/* Nobody chose the passive report, so it gives way. */
				if (other->recipe->passive)
					a->name = arena_printf(&plan->arena, "%s.%s", other->name,
							       a->name);
				else
					b->name = arena_printf(&plan->arena, "%s.%s", report->name,
							       b->name);
			}
		}
	}
}

static int add_report(struct plan *plan, const char *text)
{
	size_t len = event_name_length(text);
	const char *filter = lower_case(arena_strdup(&plan->arena, text + len));
	const struct recipe *recipe;
	struct report *report;

	if (!len)
		return failure("a report's name is empty");
	if (strchr(filter, 'u') && strchr(filter, 'k'))
		filter = "";
	recipe = recipe_load(&plan->arena, arena_strndup(&plan->arena, text, len));
	if (!recipe || recipe_check(plan, recipe))
		return -EINVAL;
	for (unsigned int i = 0; i < plan->nr_reports; i++)
		if (!strcmp(plan->reports[i]->recipe->path, recipe->path) &&
		    !strcmp(plan->reports[i]->filter, filter))
			return 0;
	if (plan->nr_reports == PLAN_MAX_REPORTS)
		return failure("more than %d reports", PLAN_MAX_REPORTS);
	report = new_report(plan, recipe, filter);
	qualify_clashes(plan, report);
	plan->reports[plan->nr_reports++] = report;
	return 0;
}

int plan_add_reports(struct plan *plan, const char *list)
{
	char *rest = arena_strdup(&plan->arena, list);
	int ret = 0;

	while (!ret && rest)
		ret = add_report(plan, trim_blanks(strsep(&rest, ",")));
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
