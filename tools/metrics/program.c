// SPDX-License-Identifier: GPL-2.0
/* Walks a program as a tree, to cut it into subformulas or to print it. */
#include "program.h"

/* An operator's right operand ends just before it, and its left before that. */
static unsigned int left_of(const struct node *nodes, unsigned int last)
{
	return nodes[last - 1].start - 1;
}

bool program_has_events(const struct node *nodes, unsigned int last)
{
	for (unsigned int i = nodes[last].start; i <= last; i++)
		if (nodes[i].op == OP_NAME)
			return true;
	return false;
}

/*
 * A sum, a product or a comparison of ratios may take each from its own window.
 * The two sides of a ratio stay in one group.
 */
static bool may_cut(const struct node *nodes, unsigned int last)
{
	if (nodes[last].op == OP_DIVIDE)
		return !program_has_events(nodes, last - 1);
	return nodes[last].op > OP_NAME;
}

struct cutter {
	const struct supplier *supplier;
	struct node *nodes;
	unsigned int core;
	struct subformula *subformulas;
	unsigned int nr;
};

static bool cut(struct cutter *cutter, unsigned int last)
{
	const struct plan *plan = cutter->supplier->plan;
	struct node *nodes = cutter->nodes;
	struct subformula subformula = { &nodes[nodes[last].start], &nodes[last] };

	if (cutter->supplier->slots ? subformula_bind(plan, subformula, cutter->core) :
				      subformula_fits(plan, subformula)) {
		cutter->subformulas[cutter->nr++] = subformula;
		return true;
	}
	/* Where a ratio's terms can never be counted together, an estimate is all there is. */
	if (nodes[last].op > OP_NAME &&
	    plan->machine.core_types[cutter->core].limits & CORE_FEW_COUNTERS)
		return cut(cutter, left_of(nodes, last)) && cut(cutter, last - 1);
	return may_cut(nodes, last) && cut(cutter, left_of(nodes, last)) && cut(cutter, last - 1);
}

unsigned int program_subformulas(const struct supplier *supplier, const struct program *program,
				 unsigned int core, struct subformula subformulas[PROGRAM_MAX_NODES])
{
	struct cutter cutter = { supplier, program->nodes, core, subformulas, 0 };

	return cut(&cutter, program->nr_nodes - 1) ? cutter.nr : 0;
}

/* Prints an operand, in parentheses if it binds less tightly than @level. */
static const char *print_operand(struct arena **arena, const struct node *nodes,
				 unsigned int last, unsigned int level)
{
	unsigned int own = op_syntax[nodes[last].op].level;
	const char *text = program_print(arena, nodes, last);

	return own && own < level ? arena_printf(arena, "(%s)", text) : text;
}

/* max(max(a, b), c) reads better as max(a, b, c). */
static const char *print_arguments(struct arena **arena, const struct node *nodes,
				   unsigned int last, enum op function)
{
	if (nodes[last].op != function)
		return program_print(arena, nodes, last);
	return arena_printf(arena, "%s, %s",
			    print_arguments(arena, nodes, left_of(nodes, last), function),
			    print_arguments(arena, nodes, last - 1, function));
}

const char *program_print(struct arena **arena, const struct node *nodes, unsigned int last)
{
	const struct node *node = &nodes[last];
	const struct op_syntax *syntax = &op_syntax[node->op];

	if (node->op == OP_NAME)
		return node->event->key;
	if (node->op == OP_NUMBER)
		return node->text ?: arena_printf(arena, "%.15g", node->number);
	if (!syntax->level)
		return arena_printf(arena, "%s(%s)", syntax->token,
				    print_arguments(arena, nodes, last, node->op));
	return arena_printf(arena, "%s %s %s",
			    print_operand(arena, nodes, left_of(nodes, last), syntax->level),
			    syntax->token,
			    print_operand(arena, nodes, last - 1, syntax->level + 1));
}
