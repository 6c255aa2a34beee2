// SPDX-License-Identifier: GPL-2.0
/* Chooses a metric's formula for one core type, and replaces its names with events. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "event.h"
#include "program.h"

/* Formulas that were tried and given up count too, so that time is bounded. */
#define MAX_VISITS	(8 * PROGRAM_MAX_NODES)

/* Functions here return 0, a negative error, or this if the supplier lacks an event. */
#define LACKING		1

struct expansion {
	const struct supplier *supplier;
	struct plan *plan;
	const char *filter;
	unsigned int core, nesting, visits;
	struct program program;
	/* The first event that was lacking, and the first that was not counted. */
	struct event *missing, *uncounted;
	bool parted;
};

static const struct {
	const char *name;
	size_t offset;
} properties[] = {
	{ "gpu_cores", offsetof(struct gpu_type, cores) },
	{ "gpu_l2_slices", offsetof(struct gpu_type, l2_slices) },
	{ "gpu_bus_bytes", offsetof(struct gpu_type, bus_bytes) },
};

static const char *const context_names[NR_CONTEXTS] = {
	[CONTEXT_ELAPSED]	 = "elapsed_time",
	[CONTEXT_BUSIEST_THREAD] = "busiest_thread_time",
	[CONTEXT_JUDGED]	 = "gpu_judged_cycles",
	[CONTEXT_STALLED]	 = "gpu_stalled_cycles",
};

static int expand(struct expansion *x, const struct recipe_metric *scope,
		  const struct formula *formula);

/* Makes @node push the number that @name stands for, if it stands for one. */
static bool find_property(const struct plan *plan, unsigned int core, const char *name,
			  struct node *node)
{
	unsigned int revision = plan->machine.core_types[core].revision;

	if (!strcmp(name, "cpu_revision")) {
		node->number = revision ? (double)(revision - 1) : NAN;
		return true;
	}
	for (enum context context = CONTEXT_NONE + 1; context < NR_CONTEXTS; context++) {
		if (!strcmp(name, context_names[context])) {
			node->context = context;
			return true;
		}
	}
	for (size_t i = 0; i < ARRAY_SIZE(properties); i++) {
		unsigned int number;

		if (strcmp(name, properties[i].name))
			continue;
		memcpy(&number, (const char *)&plan->machine.gpu + properties[i].offset,
		       sizeof(number));
		node->number = number ? (double)number : NAN;
		return true;
	}
	return false;
}

static const struct formula *find_gpu_define(const struct plan *plan, const char *name)
{
	const char *rest = event_gpu_name(name);
	const struct hw_entry *entry;

	if (!rest || generic_find(name))
		return NULL;
	entry = mali_find(&plan->machine.gpu, ENTRY_DEFINE, rest);
	return entry ? entry->formula : NULL;
}

/*
 * EVENT.MASK is an x86 name. One that this processor lacks cannot be told from
 * a typing error, since the formula may be meant for another processor.
 */
static bool is_x86_name(const char *name)
{
	return strchr(name, '.') && !event_gpu_name(name);
}

static int check_name(struct plan *plan, const struct recipe_metric *scope, const char *name)
{
	const struct recipe_metric *earlier = recipe_find(scope->owner, scope->index, name);
	struct nearest nearest = { .typed = name };
	struct event *event;
	struct node node;
	int ret;

	if (earlier && earlier->metric.kind == METRIC_VERDICT)
		return failure("'%s' is a verdict, not a number", name);
	if (earlier || is_x86_name(name) || find_property(plan, 0, name, &node) ||
	    find_gpu_define(plan, name))
		return 0;
	ret = event_resolve(plan, name, &event);
	if (ret != -ENOENT)
		return ret;
	if (recipe_find(scope->owner, scope->owner->nr_metrics, name))
		return failure("'%s' is used before it is defined", name);
	for (unsigned int i = 0; i < scope->index; i++)
		nearest_offer(&nearest, "", scope->owner->metrics[i].metric.name);
	event_offer_names(&plan->machine, &nearest);
	return failure_unknown("name", &nearest);
}

static int check(struct plan *plan, const struct recipe_metric *scope,
		 const struct formula *formula)
{
	if (formula->op == OP_NUMBER)
		return 0;
	if (formula->op == OP_NAME)
		return check_name(plan, scope, formula->name);
	return check(plan, scope, formula->left) ?: check(plan, scope, formula->right);
}

int recipe_check(struct plan *plan, const struct recipe *recipe)
{
	for (unsigned int i = 0; i < recipe->nr_metrics; i++) {
		const struct recipe_metric *metric = &recipe->metrics[i];

		for (unsigned int j = 0; j < metric->nr_choices; j++)
			if (check(plan, metric, metric->choices[j].formula))
				return failure("%s:%u: %s", metric->owner->path,
					       metric->choices[j].line, error_message());
	}
	return 0;
}

static int too_large(void)
{
	return failure("with its names replaced, a formula has at most %d steps, %d names deep",
		       PROGRAM_MAX_NODES, PROGRAM_MAX_NESTING);
}

static int emit(struct expansion *x, struct node node)
{
	if (x->program.nr_nodes == PROGRAM_MAX_NODES)
		return too_large();
	x->program.nodes[x->program.nr_nodes++] = node;
	return 0;
}

/* An event that the user typed in another letter case keeps that spelling. */
static int find_event(struct expansion *x, const char *name, struct event **event)
{
	const struct generic_event *generic = generic_find(name);
	bool cpu = generic ? generic->kind == EVENT_CPU : !event_gpu_name(name);
	const char *key = name;
	const struct event *typed;

	if (cpu && *x->filter && !name[event_name_length(name)])
		key = arena_printf(&x->plan->arena, "%s%s", name, x->filter);
	typed = plan_find_event(x->plan, key);
	return event_resolve(x->plan, typed ? typed->key : key, event);
}

static int expand_event(struct expansion *x, const char *name)
{
	struct event *event;
	int ret = find_event(x, name, &event);

	if (ret == -ENOENT && is_x86_name(name)) {
		if (!x->missing && x->plan->machine.core_types[x->core].arch == CORE_ARCH_X86) {
			x->missing = arena_alloc(&x->plan->arena, sizeof(*event));
			*x->missing = (struct event){ .key = name, .foreign = true };
		}
		return LACKING;
	}
	if (ret)
		return ret == -ENOENT ? failure("unknown name '%.80s'", name) : ret;
	/* A formula names its own stand-ins, so that it can say what they do to its result. */
	if (event->code[x->core].absent || event->code[x->core].stands_in) {
		if (!x->missing && !event->foreign)
			x->missing = event;
		return LACKING;
	}
	if (x->supplier->slots && !event_has_slot(x->plan, event, x->core)) {
		x->uncounted = x->uncounted ?: event;
		return LACKING;
	}
	return emit(x, (struct node){
		.op = OP_NAME, .start = x->program.nr_nodes, .event = event
	});
}

static bool applies(const struct expansion *x, const struct choice *choice)
{
	const struct hw_model *gpu = NULL;
	char word[MACHINE_NAME_LEN + 2];
	const struct hwtable *table;

	if (!choice->models)
		return true;
	snprintf(word, sizeof(word), " %s ", x->plan->machine.core_types[x->core].model);
	if (word[1] != ' ' && strstr(choice->models, word))
		return true;
	if (x->plan->machine.gpu.product_id)
		gpu = mali_model(&x->plan->machine.gpu, &table);
	return gpu && snprintf(word, sizeof(word), " %s ", gpu->name) &&
	       strstr(choice->models, word);
}

/* Leaves the program as it was if the formula is lacking. */
static int attempt(struct expansion *x, const struct recipe_metric *scope,
		   const struct formula *formula)
{
	struct program before = x->program;
	int ret = expand(x, scope, formula);

	if (ret == LACKING)
		x->program = before;
	return ret;
}

/* A metric that is computed from an estimate or a stand-in is an estimate too. */
static int expand_metric(struct expansion *x, const struct recipe_metric *metric)
{
	for (unsigned int i = 0; i < metric->nr_choices; i++) {
		const struct choice *choice = &metric->choices[i];
		int ret = applies(x, choice) ? attempt(x, metric, choice->formula) : LACKING;

		if (ret == LACKING)
			continue;
		if (!ret && metric->bounds)
			x->program.nodes[x->program.nr_nodes - 1].bounded = metric;
		if (!ret && metric->zero)
			x->program.nodes[x->program.nr_nodes - 1].zero = metric->zero;
		x->program.estimate |= choice->estimate;
		x->program.note = x->program.note ?: choice->note;
		return ret;
	}
	return LACKING;
}

static int expand_name(struct expansion *x, const struct recipe_metric *scope, const char *name)
{
	const struct recipe_metric *metric = NULL;
	const struct formula *define;
	struct node node = { .op = OP_NUMBER, .start = x->program.nr_nodes, .text = name };
	int ret;

	if (scope)
		metric = recipe_find(scope->owner, scope->index, name);
	define = find_gpu_define(x->plan, name);
	if (!metric && !define)
		return find_property(x->plan, x->core, name, &node) ? emit(x, node) :
								      expand_event(x, name);
	if (++x->nesting > PROGRAM_MAX_NESTING)
		return too_large();
	ret = metric ? expand_metric(x, metric) : expand(x, NULL, define);
	x->nesting--;
	return ret;
}

static int expand(struct expansion *x, const struct recipe_metric *scope,
		  const struct formula *formula)
{
	struct node node = {
		.op = formula->op, .start = x->program.nr_nodes, .number = formula->number
	};
	int ret;

	if (++x->visits > MAX_VISITS)
		return too_large();
	if (formula->op == OP_DIVIDE && scope)
		node.text = scope->empty ?: scope->owner->empty;
	switch (formula->op) {
	case OP_NUMBER:
		return emit(x, node);
	case OP_NAME:
		return expand_name(x, scope, formula->name);
	case OP_FIRST:
		ret = attempt(x, scope, formula->left);
		return ret == LACKING ? expand(x, scope, formula->right) : ret;
	default:
		return expand(x, scope, formula->left) ?: expand(x, scope, formula->right) ?:
		       emit(x, node);
	}
}

static int compile(struct expansion *x, const struct recipe_metric *metric,
		   const struct choice *choice, struct binding *binding)
{
	struct subformula subformulas[PROGRAM_MAX_NODES];
	struct program *program;
	size_t size;
	int ret;

	x->program = (struct program){ .nodes = x->program.nodes, .choice = choice };
	x->visits = 0;
	ret = expand(x, metric, choice->formula);
	if (ret < 0)
		return failure("%s:%u: %s", metric->owner->path, choice->line, error_message());
	if (ret)
		return ret;
	if (!program_subformulas(x->supplier, &x->program, x->core, subformulas)) {
		x->parted = true;
		return LACKING;
	}
	program = arena_push(&x->plan->arena, binding->programs, binding->nr_programs);
	*program = x->program;
	size = program->nr_nodes * sizeof(*program->nodes);
	program->nodes = memcpy(arena_alloc(&x->plan->arena, size), x->program.nodes, size);
	program->estimate |= choice->estimate;
	/* A metric that stands beside another does not repeat its notes. */
	if (choice->note || metric->metric.beside || choice->verdict)
		program->note = choice->note;
	return 0;
}

static const char *explain_lack(struct expansion *x)
{
	const struct machine *machine = &x->plan->machine;
	const char *owner = core_type_title(&machine->core_types[x->core]);
	struct arena **arena = &x->plan->arena;

	if (x->plan->packed && (x->parted || x->uncounted))
		return "it needs more counters at once than there are";
	if (x->parted)
		return "its events were not counted at the same time";
	if (x->uncounted)
		return arena_printf(arena, "%s was not counted", x->uncounted->key);
	if (!x->missing)
		return arena_printf(arena, "there is no formula for %s", owner);
	if (event_needs_gpu_session(x->missing)) {
		owner = gpu_type_title(&machine->gpu);
		if (!owner || machine->gpu.absent[0])
			return x->missing->absent;
	}
	return arena_printf(arena, "%s has no %.*s", owner,
			    (int)event_name_length(x->missing->key), x->missing->key);
}

int binding_choose(const struct supplier *supplier, const struct report *report,
		   const struct metric *metric, unsigned int core, struct binding *binding,
		   struct event **missing)
{
	const struct recipe_metric *recipe = metric->recipe;
	struct node nodes[PROGRAM_MAX_NODES];
	struct expansion x = {
		.supplier = supplier, .plan = supplier->plan, .filter = report->filter,
		.core = core, .program.nodes = nodes,
	};
	bool verdict = metric->kind == METRIC_VERDICT;
	int ret = LACKING;

	*binding = (struct binding){};
	*missing = NULL;
	/* A number needs its first formula that works; a verdict needs every case but the optional. */
	for (unsigned int i = 0; i < recipe->nr_choices; i++) {
		if (!applies(&x, &recipe->choices[i]))
			continue;
		ret = compile(&x, recipe, &recipe->choices[i], binding);
		if (ret == LACKING && recipe->choices[i].optional && binding->nr_programs)
			ret = 0;
		if (verdict ? ret : ret != LACKING)
			break;
	}
	if (ret != LACKING)
		return ret;

	binding->nr_programs = 0;
	binding->absent = explain_lack(&x);
	*missing = x.uncounted ?: x.missing;
	if (!recipe->nr_choices)
		binding->absent = recipe->otherwise;
	else if (recipe->otherwise && !x.uncounted && !x.parted &&
		 (!x.missing || binding->absent != x.missing->absent))
		binding->absent = arena_printf(&x.plan->arena, "%s: %s", binding->absent,
					       recipe->otherwise);
	return 0;
}
