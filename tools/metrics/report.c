// SPDX-License-Identifier: GPL-2.0
/* Adds the reports that the user asks for to a plan, and looks up their metrics. */
#include <string.h>

#include "event.h"
#include "program.h"
#include "scanner.h"

static void add_metrics(struct plan *plan, struct report *report, bool headlines)
{
	const struct recipe *recipe = report->recipe;

	for (unsigned int i = 0; i < recipe->nr_metrics; i++) {
		struct metric *metric;

		if (recipe->metrics[i].hidden || recipe->metrics[i].metric.headline != headlines)
			continue;
		metric = arena_push(&plan->arena, report->metrics, report->nr_metrics);
		*metric = recipe->metrics[i].metric;
		metric->recipe = &recipe->metrics[i];
		if (*report->filter)
			metric->name = arena_printf(&plan->arena, "%s%s", metric->name, report->filter);
	}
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
	add_metrics(plan, report, true);
	add_metrics(plan, report, false);
	return report;
}

static bool same_origin(const struct recipe_metric *a, const struct recipe_metric *b)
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

				if (strcmp(a->name, b->name) || same_origin(a->recipe, b->recipe))
					continue;
				/* The user did not choose the passive report, so its metric is the one to be renamed. */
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

const struct metric *plan_find_metric(const struct plan *plan, const char *name)
{
	for (unsigned int i = 0; i < plan->nr_reports; i++)
		for (unsigned int j = 0; j < plan->reports[i]->nr_metrics; j++)
			if (!strcasecmp(plan->reports[i]->metrics[j].name, name))
				return &plan->reports[i]->metrics[j];
	return NULL;
}

bool report_is_gpu(const struct report *report)
{
	for (unsigned int i = 0; i < report->nr_metrics; i++)
		if (report->metrics[i].role == ROLE_CORE)
			return true;
	return false;
}
