// SPDX-License-Identifier: GPL-2.0
/* Finds the report, metric or event that a name stands for, and how it is derived. */
#include <string.h>

#include "catalog.h"
#include "event.h"
#include "program.h"
#include "scanner.h"

struct search {
	struct nearest nearest;
	struct topic report, metric;
};

static void search_metric(struct search *search, const struct recipe_metric *metric,
			  const char *report)
{
	for (unsigned int i = 0; i <= metric->nr_aliases; i++) {
		const char *name = i ? metric->aliases[i - 1] : metric->metric.name;

		nearest_offer(&search->nearest, "", name);
		if (!search->metric.name && !strcasecmp(name, search->nearest.typed))
			search->metric =
				(struct topic){ TOPIC_METRIC, report, metric->metric.name };
	}
}

static int search_report(struct plan *plan, struct search *search, const char *name)
{
	const struct recipe *recipe = recipe_load(&plan->arena, name);

	if (!recipe)
		return -EINVAL;
	nearest_offer(&search->nearest, "", recipe->name);
	if (!strcasecmp(recipe->name, search->nearest.typed))
		search->report = (struct topic){ TOPIC_REPORT, recipe->name, NULL };
	for (unsigned int i = 0; i < recipe->nr_metrics; i++)
		if (!recipe->metrics[i].hidden && recipe->metrics[i].owner == recipe)
			search_metric(search, &recipe->metrics[i], recipe->name);
	return 0;
}

static int search_reports(struct plan *plan, struct search *search)
{
	struct catalog reports = {};
	int ret = catalog_add_reports(&reports);

	for (unsigned int i = 0; !ret && i < reports.nr; i++)
		ret = search_report(plan, search, reports.items[i].name);
	catalog_free(&reports);
	return ret;
}

/* A GPU counter may be given without its prefix. */
static int search_events(struct plan *plan, const char *name, struct event **event)
{
	int ret = event_resolve(plan, name, event);

	if (ret != -ENOENT)
		return ret;
	return event_resolve(plan, arena_printf(&plan->arena, GPU_PREFIX "%s", name), event);
}

int catalog_find_topics(struct plan *plan, const char *name, struct topic topics[MAX_TOPICS])
{
	/* Streamline's expressions put a dollar before a counter's name. */
	struct search search = { .nearest.typed = name + (name[0] == '$') };
	struct event *event;
	int nr = 0, ret;

	if (recipe_is_path(name)) {
		topics[0] = (struct topic){ TOPIC_REPORT, arena_strdup(&plan->arena, name), NULL };
		return plan_add_reports(plan, name) ?: 1;
	}
	if (search_reports(plan, &search))
		return -EINVAL;
	if (search.report.report)
		topics[nr++] = search.report;
	if (search.metric.name)
		topics[nr++] = search.metric;
	ret = search_events(plan, search.nearest.typed, &event);
	if (!ret)
		topics[nr++] = (struct topic){ TOPIC_EVENT, NULL, event->key };
	if (nr || ret != -ENOENT)
		return nr ?: ret;
	event_offer_names(&plan->machine, &search.nearest);
	return failure_unknown("name", &search.nearest);
}

static const char *describe_gpu(struct plan *plan, const char *name, const char **label)
{
	const struct hw_entry *entry = mali_find(&plan->machine.gpu, ENTRY_DESCRIPTION, name);

	*label = entry ? entry->label : "";
	return entry ? entry->text : "";
}

static const char *describe_x86(struct plan *plan, const struct core_type *type, const char *name)
{
	struct catalog events = {};
	const char *text = "";

	catalog_add_core_events(&events, type);
	for (unsigned int i = 0; i < events.nr; i++)
		if (!strcmp(events.items[i].name, name))
			text = arena_strdup(&plan->arena, events.items[i].description);
	catalog_free(&events);
	return text;
}

static const char *describe_arm(const struct core_type *type, const char *name)
{
	const struct hwtables *all = hwtables_get(HW_CORE);
	const struct hw_entry *entry = arm_find(type, name);

	for (unsigned int i = 0; !entry && i < all->nr; i++)
		entry = hwtable_find(&all->tables[i], ENTRY_EVENT, name);
	return entry ? entry->text : NULL;
}

const char *event_description(struct plan *plan, const struct event *event, unsigned int core,
			      const char **label)
{
	const struct core_type *type = &plan->machine.core_types[core];
	char *name = arena_strndup(&plan->arena, event->key, event_name_length(event->key));
	const struct generic_event *generic = generic_find(lower_case(name));
	const char *own = event->code[core].name;

	*label = "";
	if (event_is_gpu_counter(event))
		return describe_gpu(plan, own, label);
	if (generic)
		return generic->description;
	return describe_arm(type, own ?: name) ?: describe_x86(plan, type, name);
}

struct derivation metric_derivation(struct plan *plan, const struct metric *metric,
				    unsigned int core)
{
	const struct binding *binding = &metric->bindings[core];
	struct derivation derivation = { .absent = binding->absent };

	for (unsigned int i = 0; i < binding->nr_programs; i++) {
		const struct program *program = &binding->programs[i];
		const char *text = program->choice->text;

		/* A verdict's cases are clearer in the report's own terms. */
		if (program->choice->verdict) {
			bool always = !strcmp(text, "1");

			text = arena_printf(&plan->arena, "%s%s%s%s%s", derivation.formula ?: "",
					    i ? "; else " : "", program->choice->verdict,
					    always ? "" : " if ", always ? "" : text);
		} else {
			text = program_print(&plan->arena, program->nodes, program->nr_nodes - 1);
			derivation.note = program->note;
		}
		derivation.formula = text;
		derivation.estimate |= program->estimate;
	}
	return derivation;
}
