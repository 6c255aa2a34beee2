/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A program is a metric on one core type. Its formula is chosen, and every name in it is
 * replaced until only events and numbers are left. The nodes of that tree are kept in
 * postfix order, for a stack machine, and its events are then bound to slots.
 */
#ifndef METRICS_PROGRAM_H
#define METRICS_PROGRAM_H

#include "recipe.h"

/* After all names are replaced: nodes, and names within names. */
#define PROGRAM_MAX_NODES	512
#define PROGRAM_MAX_NESTING	16

/* Numbers that belong to a set of counts as a whole, and so take no slot. */
enum context {
	CONTEXT_NONE,
	CONTEXT_ELAPSED,
	CONTEXT_BUSIEST_THREAD,
	CONTEXT_JUDGED,
	CONTEXT_STALLED,
	NR_CONTEXTS
};

struct node {
	/* OP_NAME pushes @event's count. */
	enum op op;
	/* The first node of the operand that this node completes. */
	unsigned int start;
	struct event *event;
	unsigned int slot;
	/* If it is set, OP_NUMBER pushes this in place of @number. */
	enum context context;
	/* NaN for a property of the machine that is not known. */
	double number;
	/* The name of such a property, or what to say of a division by 0. */
	const char *text;
	/* What it means, in users' words, if the operand that this node completes is 0; or NULL. */
	const char *zero;
	/* A metric with bounds whose formula this node completes, and its whole; or NULL. */
	const struct recipe_metric *bounded;
	const struct metric *whole;
};

struct program {
	struct node *nodes;
	unsigned int nr_nodes;
	const struct choice *choice;
	const char *note, *note_above;
	bool estimate;
};

struct binding {
	const char *absent;
	/* One of its events has a caveat on this core type, which its notes tell. */
	bool has_caveat;
	/* One program, or one for each case of a verdict. */
	struct program *programs;
	unsigned int nr_programs;
};

/* The nodes from @start to @end, both included, make one operand, counted in one group. */
struct subformula {
	struct node *start, *end;
};

/* Where a program's events come from. */
struct supplier {
	struct plan *plan;
	/* If set, events must have slots in the plan. Otherwise they need only fit the counters. */
	bool slots;
};

/* pack.c */

bool subformula_fits(const struct plan *plan, struct subformula subformula);

/* bind.c */

bool event_has_slot(const struct plan *plan, const struct event *event, unsigned int core);
/* Give each node a slot, if one group has them all. */
bool subformula_bind(const struct plan *plan, struct subformula subformula, unsigned int core);

/* expand.c */

/* Fail with the file and line of a name that means nothing anywhere. */
int recipe_check(struct plan *plan, const struct recipe *recipe);
/*
 * Fill in @binding. If it is absent for want of an event, @missing is that
 * event, whether the hardware lacks it or it has no slot.
 * Fails only if a formula passes a limit.
 */
int binding_choose(const struct supplier *supplier, const struct report *report,
		   const struct metric *metric, unsigned int core, struct binding *binding,
		   struct event **missing);

/* program.c */

/* Cut a program into as few subformulas as the supplier allows. Returns 0 if none do. */
unsigned int program_subformulas(const struct supplier *supplier, const struct program *program,
				 unsigned int core, struct subformula subformulas[PROGRAM_MAX_NODES]);
/* Whether the operand that ends at node @last has an event in it. */
bool program_has_events(const struct node *nodes, unsigned int last);
const char *program_print(struct arena **arena, const struct node *nodes, unsigned int last);

#endif
