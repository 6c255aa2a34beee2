// SPDX-License-Identifier: GPL-2.0
/* Parses the keywords of the files NAME.report. */
#include <limits.h>
#include <math.h>
#include <string.h>

#include "failure.h"
#include "scanner.h"
#include "recipe.h"

#define SUFFIX		".report"
#define MAX_DEPTH	8
#define MAX_TEXT	4000
/* A report may show metrics of another report, to this depth. */
#define MAX_NESTING	4
#define MAX_SHOWN	8

struct recipe_scanner {
	struct scanner scanner;
	struct recipe *recipe;
	/* The reports that "show" has loaded. */
	const struct recipe *shown[MAX_SHOWN];
	unsigned int nr_shown;
};

static struct recipe *recipe_of(struct scanner *scanner)
{
	return ((struct recipe_scanner *)scanner)->recipe;
}

const struct recipe_metric *recipe_find(const struct recipe *recipe, unsigned int nr,
					const char *name)
{
	for (unsigned int i = 0; i < nr; i++)
		if (!strcasecmp(recipe->metrics[i].metric.name, name))
			return &recipe->metrics[i];
	return NULL;
}

static struct recipe_metric *last_metric(struct scanner *scanner)
{
	struct recipe *recipe = recipe_of(scanner);
	struct recipe_metric *last;

	last = recipe->nr_metrics ? &recipe->metrics[recipe->nr_metrics - 1] : NULL;
	if (last && last->owner == recipe)
		return last;
	failure_set("this belongs under a 'metric' line");
	return NULL;
}

static struct choice *last_choice(struct scanner *scanner)
{
	struct recipe_metric *metric = last_metric(scanner);

	if (metric && metric->nr_choices)
		return &metric->choices[metric->nr_choices - 1];
	failure_set("this belongs under a 'formula' or 'case' line");
	return NULL;
}

static struct recipe_metric *add_metric(struct scanner *scanner, const char *name)
{
	struct recipe *recipe = recipe_of(scanner);
	struct recipe_metric *metric;

	if (recipe_find(recipe, recipe->nr_metrics, name)) {
		failure_set("'%s' is defined twice", name);
		return NULL;
	}
	if (recipe->nr_metrics == REPORT_MAX_METRICS) {
		failure_set("a report has at most %d metrics", REPORT_MAX_METRICS);
		return NULL;
	}
	metric = arena_push(scanner->arena, recipe->metrics, recipe->nr_metrics);
	metric->metric = (struct metric){
		.name = name, .title = name, .unit = "", .label = "", .help = ""
	};
	metric->owner = recipe;
	metric->index = recipe->nr_metrics - 1;
	metric->line = scanner->line;
	return metric;
}

static int add_choice(struct scanner *scanner, const char *verdict)
{
	struct recipe_metric *metric = last_metric(scanner);
	struct choice choice = { .line = scanner->line, .verdict = verdict };

	if (!metric)
		return -EINVAL;
	if (metric->nr_choices == RECIPE_MAX_CHOICES)
		return failure("a metric has at most %d formulas", RECIPE_MAX_CHOICES);
	if (metric->nr_choices && !metric->choices[0].verdict != !verdict)
		return failure("a metric has formulas or cases, not both");
	choice.text = scanner_text(scanner);
	choice.formula = formula_parse(scanner->arena, choice.text);
	if (!choice.formula)
		return -EINVAL;
	*arena_push(scanner->arena, metric->choices, metric->nr_choices) = choice;
	return 0;
}

static int parse_metric(struct scanner *scanner)
{
	const char *name;

	return scanner_name(scanner, &name) || !add_metric(scanner, name) ? -EINVAL : 0;
}

static int parse_define(struct scanner *scanner)
{
	struct recipe_metric *metric;
	const char *name;
	char *left;

	if (scanner_assignment(scanner, &left) || word_to_name(left, &name))
		return -EINVAL;
	metric = add_metric(scanner, name);
	if (!metric)
		return -EINVAL;
	metric->hidden = true;
	return add_choice(scanner, NULL);
}

static const struct recipe *load_source(struct recipe_scanner *state, const char *name)
{
	static unsigned int nesting;
	const struct recipe *source;

	for (unsigned int i = 0; i < state->nr_shown; i++)
		if (!strcasecmp(state->shown[i]->name, name))
			return state->shown[i];
	if (strchr(name, '/')) {
		failure_set("'show' takes a report's name, not a path");
		return NULL;
	}
	if (nesting == MAX_NESTING || state->nr_shown == MAX_SHOWN) {
		failure_set("'show' reaches at most %d reports, %d deep", MAX_SHOWN, MAX_NESTING);
		return NULL;
	}
	nesting++;
	source = recipe_load(state->scanner.arena, name);
	nesting--;
	if (source)
		state->shown[state->nr_shown++] = source;
	return source;
}

static int parse_show(struct scanner *scanner)
{
	char *name = scanner_word(scanner), *report = strsep(&name, ".");
	const struct recipe_metric *original;
	const struct recipe *source;
	struct recipe_metric *copy;

	if (!name)
		return failure("expected REPORT.METRIC");
	source = load_source((struct recipe_scanner *)scanner, report);
	if (!source)
		return -EINVAL;
	original = recipe_find(source, source->nr_metrics, name);
	if (!original)
		return failure("the report '%s' has no metric '%.80s'", source->name, name);
	copy = add_metric(scanner, original->metric.name);
	if (!copy)
		return -EINVAL;
	*copy = *original;
	copy->metric.depth = 0;
	copy->metric.beside = false;
	copy->metric.headline = false;
	return 0;
}

static int parse_formula(struct scanner *scanner)
{
	return add_choice(scanner, NULL);
}

static int parse_case(struct scanner *scanner)
{
	char *verdict;

	return scanner_assignment(scanner, &verdict) ?: add_choice(scanner, verdict);
}

/* Prose may run over several lines that repeat the keyword. */
static int add_text(struct scanner *scanner, const char **text)
{
	const char *more = scanner_text(scanner);

	*text = *text && **text ? arena_printf(scanner->arena, "%s %s", *text, more) : more;
	return strlen(*text) > MAX_TEXT ? failure("a text has at most %d bytes", MAX_TEXT) : 0;
}

static int parse_title(struct scanner *scanner)
{
	struct recipe *recipe = recipe_of(scanner);
	struct recipe_metric *metric;

	if (!recipe->nr_metrics) {
		recipe->title = scanner_text(scanner);
		return 0;
	}
	metric = last_metric(scanner);
	if (!metric)
		return -EINVAL;
	metric->metric.title = scanner_text(scanner);
	return 0;
}

static int parse_help(struct scanner *scanner)
{
	struct recipe_metric *metric;

	if (!recipe_of(scanner)->nr_metrics)
		return add_text(scanner, &recipe_of(scanner)->help);
	metric = last_metric(scanner);
	return metric ? add_text(scanner, &metric->metric.help) : -EINVAL;
}

static int parse_footer(struct scanner *scanner)
{
	return add_text(scanner, &recipe_of(scanner)->footer);
}

static int parse_passive(struct scanner *scanner)
{
	recipe_of(scanner)->passive = true;
	return 0;
}

static int parse_unit(struct scanner *scanner)
{
	struct recipe_metric *metric = last_metric(scanner);

	if (!metric)
		return -EINVAL;
	metric->metric.unit = scanner_text(scanner);
	return 0;
}

static int parse_label(struct scanner *scanner)
{
	struct recipe_metric *metric = last_metric(scanner);

	return metric ? add_text(scanner, &metric->metric.label) : -EINVAL;
}

static int parse_otherwise(struct scanner *scanner)
{
	struct recipe_metric *metric = last_metric(scanner);

	return metric ? add_text(scanner, &metric->otherwise) : -EINVAL;
}

static int parse_zero(struct scanner *scanner)
{
	struct recipe_metric *metric = last_metric(scanner);

	return metric ? add_text(scanner, &metric->zero) : -EINVAL;
}

static int parse_empty(struct scanner *scanner)
{
	struct recipe_metric *metric;

	if (!recipe_of(scanner)->nr_metrics)
		return add_text(scanner, &recipe_of(scanner)->empty);
	metric = last_metric(scanner);
	return metric ? add_text(scanner, &metric->empty) : -EINVAL;
}

static int parse_depth(struct scanner *scanner)
{
	struct recipe_metric *metric = last_metric(scanner);

	if (!metric)
		return -EINVAL;
	return word_to_number(scanner_word(scanner), 10, MAX_DEPTH, &metric->metric.depth);
}

static int parse_alias(struct scanner *scanner)
{
	struct recipe_metric *metric = last_metric(scanner);

	if (!metric)
		return -EINVAL;
	while (*scanner->rest) {
		if (metric->nr_aliases == RECIPE_MAX_ALIASES)
			return failure("a metric has at most %d aliases", RECIPE_MAX_ALIASES);
		*arena_push(scanner->arena, metric->aliases, metric->nr_aliases) =
			scanner_word(scanner);
	}
	return 0;
}

static int set_trait(struct recipe_metric *metric, const char *word)
{
	static const char *const roles[] = {
		[ROLE_WORK] = "work", [ROLE_ACTIVE] = "active",
		[ROLE_CORE] = "core", [ROLE_UNIT] = "unit", [ROLE_WAIT] = "wait",
	};

	for (enum metric_role role = ROLE_WORK; role < ARRAY_SIZE(roles); role++) {
		if (!strcmp(word, roles[role])) {
			metric->metric.role = role;
			return 0;
		}
	}
	if (!strcmp(word, "amount"))
		metric->metric.kind = METRIC_AMOUNT;
	else if (!strcmp(word, "better-high"))
		metric->metric.better = 1;
	else if (!strcmp(word, "better-low"))
		metric->metric.better = -1;
	else if (!strcmp(word, "beside"))
		metric->metric.beside = true;
	else if (!strcmp(word, "headline"))
		metric->metric.headline = true;
	else if (!strcmp(word, "detail"))
		metric->metric.detail = true;
	else if (!strcmp(word, "optional"))
		metric->optional = true;
	else
		return failure("unknown trait '%.80s'; there are %s", word,
			       "amount, better-high, better-low, beside, headline, detail, optional, work, active, core, unit and wait");
	return 0;
}

static int parse_is(struct scanner *scanner)
{
	struct recipe_metric *metric = last_metric(scanner);
	int ret = metric ? 0 : -EINVAL;

	while (!ret && *scanner->rest)
		ret = set_trait(metric, lower_case(scanner_word(scanner)));
	return ret;
}

static int parse_on(struct scanner *scanner)
{
	struct choice *choice = last_choice(scanner);

	if (!choice)
		return -EINVAL;
	choice->models = arena_printf(scanner->arena, " %s ", lower_case(scanner_text(scanner)));
	return 0;
}

static int parse_note(struct scanner *scanner)
{
	struct choice *choice = last_choice(scanner);

	return choice ? add_text(scanner, &choice->note) : -EINVAL;
}

static int parse_estimate(struct scanner *scanner)
{
	struct choice *choice = last_choice(scanner);

	if (!choice)
		return -EINVAL;
	choice->estimate = true;
	return add_text(scanner, &choice->note);
}

static int parse_optional(struct scanner *scanner)
{
	struct choice *choice = last_choice(scanner);

	if (!choice)
		return -EINVAL;
	if (!choice->verdict || choice == last_metric(scanner)->choices)
		return failure("'optional' belongs under a 'case' line other than the first");
	choice->optional = true;
	return 0;
}

static int parse_above(struct scanner *scanner)
{
	struct choice *choice = last_choice(scanner);

	if (!choice || word_to_number(scanner_word(scanner), 10, UINT_MAX, &choice->limit))
		return -EINVAL;
	if (!*scanner->rest)
		return failure("a text is missing after the number");
	return add_text(scanner, &choice->above);
}

/* Returns the bounds of the last metric, which it may have to make. */
static struct bounds *read_bound(struct scanner *scanner, const struct formula **limit)
{
	struct recipe_metric *metric = last_metric(scanner);

	*limit = metric ? formula_parse(scanner->arena, scanner_text(scanner)) : NULL;
	if (!*limit)
		return NULL;
	if (!metric->bounds) {
		metric->bounds = arena_alloc(scanner->arena, sizeof(*metric->bounds));
		*metric->bounds = (struct bounds){ .least = -INFINITY, .most = INFINITY, .whole = -1 };
	}
	return metric->bounds;
}

static const char *describe_breach(struct scanner *scanner, const char *how, const char *what)
{
	return arena_printf(scanner->arena, "cannot be true: %s is %s %s",
			    last_metric(scanner)->metric.name, how, what);
}

static int parse_least(struct scanner *scanner)
{
	const struct formula *limit;
	struct bounds *bounds = read_bound(scanner, &limit);

	if (!bounds)
		return -EINVAL;
	if (limit->op != OP_NUMBER)
		return failure("'least' takes a number");
	bounds->least = limit->number;
	bounds->below = describe_breach(scanner, "below",
					arena_printf(scanner->arena, "%.15g", limit->number));
	return 0;
}

static int parse_most(struct scanner *scanner)
{
	const struct recipe *recipe = recipe_of(scanner);
	const struct recipe_metric *whole = NULL;
	const struct formula *limit;
	struct bounds *bounds = read_bound(scanner, &limit);

	if (!bounds)
		return -EINVAL;
	if (limit->op == OP_NUMBER) {
		bounds->most = limit->number;
		bounds->above = describe_breach(scanner, "above",
						arena_printf(scanner->arena, "%.15g", limit->number));
		return 0;
	}
	if (limit->op == OP_NAME)
		whole = recipe_find(recipe, recipe->nr_metrics - 1, limit->name);
	if (whole && !whole->hidden && whole->nr_choices && !whole->choices[0].verdict) {
		bounds->whole = (int)(whole - recipe->metrics);
		bounds->above_whole = describe_breach(scanner, "above", whole->metric.name);
		bounds->gpu_clock |= whole->bounds && whole->bounds->gpu_clock;
	} else if (limit->op == OP_NAME && !strcmp(limit->name, "gpu_max_cycles")) {
		bounds->gpu_clock = true;
	} else {
		return failure("'most' takes a number, gpu_max_cycles or an earlier metric with a formula");
	}
	bounds->above_clock = describe_breach(scanner, "above", "what the GPU's highest clock allows");
	return 0;
}

static const struct keyword keywords[] = {
	{ .name = "help",	.parse = parse_help },
	{ .name = "formula",	.parse = parse_formula },
	{ .name = "metric",	.parse = parse_metric },
	{ .name = "title",	.parse = parse_title },
	{ .name = "is",		.parse = parse_is },
	{ .name = "unit",	.parse = parse_unit },
	{ .name = "note",	.parse = parse_note },
	{ .name = "estimate",	.parse = parse_estimate },
	{ .name = "label",	.parse = parse_label },
	{ .name = "depth",	.parse = parse_depth },
	{ .name = "alias",	.parse = parse_alias },
	{ .name = "least",	.parse = parse_least },
	{ .name = "most",	.parse = parse_most },
	{ .name = "on",		.parse = parse_on },
	{ .name = "above",	.parse = parse_above },
	{ .name = "otherwise",	.parse = parse_otherwise },
	{ .name = "zero",	.parse = parse_zero },
	{ .name = "empty",	.parse = parse_empty },
	{ .name = "case",	.parse = parse_case },
	{ .name = "define",	.parse = parse_define },
	{ .name = "show",	.parse = parse_show },
	{ .name = "footer",	.parse = parse_footer },
	{ .name = "optional",	.parse = parse_optional, .bare = true },
	{ .name = "passive",	.parse = parse_passive, .bare = true },
	{}
};

static int finish(struct recipe *recipe)
{
	bool shown = false;

	for (unsigned int i = 0; i < recipe->nr_metrics; i++) {
		struct recipe_metric *metric = &recipe->metrics[i];

		if (!metric->nr_choices && !metric->otherwise)
			return failure("%s:%u: '%s' has no formula", recipe->path, metric->line,
				       metric->metric.name);
		if (metric->nr_choices && metric->choices[0].verdict)
			metric->metric.kind = METRIC_VERDICT;
		else if (!strcmp(metric->metric.unit, "%"))
			metric->metric.kind = METRIC_PERCENT;
		shown |= !metric->hidden;
	}
	return shown ? 0 : failure("%s: there is no 'metric' line", recipe->path);
}

const struct recipe *recipe_parse(struct arena **arena, const struct datafile *file)
{
	struct recipe *recipe = arena_alloc(arena, sizeof(*recipe));
	struct recipe_scanner scanner = { .scanner.arena = arena, .recipe = recipe };
	const char *name = datafile_name(arena, file->path);

	*recipe = (struct recipe){
		.name = name, .path = file->path, .title = name, .help = "", .footer = ""
	};
	return scanner_run(&scanner.scanner, file, keywords) || finish(recipe) ? NULL : recipe;
}

bool recipe_is_path(const char *name)
{
	return strchr(name, '/') || !strcasecmp(strrchr(name, '.') ?: "", SUFFIX);
}

static int find_file(struct arena **arena, const char *name, struct datafile *file)
{
	struct nearest nearest = { .typed = name };
	struct datafile *files;
	int nr = datafile_list(arena, SUFFIX, &files);

	if (nr < 0)
		return nr;
	for (int i = 0; i < nr; i++) {
		*file = files[i];
		if (!strcasecmp(datafile_name(arena, file->path), name))
			return 0;
	}
	for (int i = 0; i < nr; i++)
		nearest_offer(&nearest, "", datafile_name(arena, files[i].path));
	return failure_unknown("report", &nearest);
}

const struct recipe *recipe_load(struct arena **arena, const char *name)
{
	struct datafile file = { .path = arena_strdup(arena, name) };

	if (!recipe_is_path(name) && find_file(arena, name, &file))
		return NULL;
	return datafile_read(arena, &file) ? NULL : recipe_parse(arena, &file);
}
