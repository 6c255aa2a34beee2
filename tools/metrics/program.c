// SPDX-License-Identifier: GPL-2.0
/* Walks a program as a tree, to cut it into subformulas or to print it. */
#include "program.h"

/* An operator's right operand ends just before it, and its left before that. */
static unsigned int left_of(const struct step *steps, unsigned int last)
{
	return steps[last - 1].start - 1;
}

bool program_has_events(const struct step *steps, unsigned int last)
{
	for (unsigned int i = steps[last].start; i <= last; i++)
		if (steps[i].op == OP_NAME)
			return true;
	return false;
}

/*
 * A sum, a product or a comparison of ratios may take each from its own window.
 * The two sides of a ratio stay in one group.
 */
static bool may_cut(const struct step *steps, unsigned int last)
{
	if (steps[last].op == OP_DIVIDE)
		return !program_has_events(steps, last - 1);
	return steps[last].op > OP_NAME;
}

struct cutter {
	const struct supplier *supplier;
	struct step *steps;
	unsigned int core;
	struct subformula *subformulas;
	unsigned int nr;
};

static bool cut(struct cutter *cutter, unsigned int last)
{
	const struct plan *plan = cutter->supplier->plan;
	struct step *steps = cutter->steps;
	struct subformula subformula = { &steps[steps[last].start], &steps[last] };

	if (cutter->supplier->slots ? subformula_bind(plan, subformula, cutter->core) :
				      subformula_fits(plan, subformula)) {
		cutter->subformulas[cutter->nr++] = subformula;
		return true;
	}
	/* Where a ratio's terms can never be counted together, an estimate is all there is. */
	if (steps[last].op > OP_NAME &&
	    plan->machine.core_types[cutter->core].limits & CORE_FEW_COUNTERS)
		return cut(cutter, left_of(steps, last)) && cut(cutter, last - 1);
	return may_cut(steps, last) && cut(cutter, left_of(steps, last)) && cut(cutter, last - 1);
}

unsigned int program_subformulas(const struct supplier *supplier, const struct program *program,
				 unsigned int core, struct subformula subformulas[PROGRAM_MAX_STEPS])
{
	struct cutter cutter = { supplier, program->steps, core, subformulas, 0 };

	return cut(&cutter, program->nr_steps - 1) ? cutter.nr : 0;
}

/* Prints an operand, in parentheses if it binds less tightly than @level. */
static const char *print_operand(struct arena **arena, const struct step *steps,
				 unsigned int last, unsigned int level)
{
	unsigned int own = op_syntax[steps[last].op].level;
	const char *text = program_print(arena, steps, last);

	return own && own < level ? arena_printf(arena, "(%s)", text) : text;
}

/* max(max(a, b), c) reads better as max(a, b, c). */
static const char *print_arguments(struct arena **arena, const struct step *steps,
				   unsigned int last, enum op function)
{
	if (steps[last].op != function)
		return program_print(arena, steps, last);
	return arena_printf(arena, "%s, %s",
			    print_arguments(arena, steps, left_of(steps, last), function),
			    print_arguments(arena, steps, last - 1, function));
}

const char *program_print(struct arena **arena, const struct step *steps, unsigned int last)
{
	const struct step *step = &steps[last];
	const struct op_syntax *syntax = &op_syntax[step->op];

	if (step->op == OP_NAME)
		return step->event->key;
	if (step->op == OP_NUMBER)
		return step->text ?: arena_printf(arena, "%.15g", step->number);
	if (!syntax->level)
		return arena_printf(arena, "%s(%s)", syntax->token,
				    print_arguments(arena, steps, last, step->op));
	return arena_printf(arena, "%s %s %s",
			    print_operand(arena, steps, left_of(steps, last), syntax->level),
			    syntax->token,
			    print_operand(arena, steps, last - 1, syntax->level + 1));
}
