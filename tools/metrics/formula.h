/* SPDX-License-Identifier: GPL-2.0 */
/* A formula is arithmetic over names, parsed into a tree. expand.c resolves the names. */
#ifndef METRICS_FORMULA_H
#define METRICS_FORMULA_H

#include "util/arena.h"

/* Numbers, names and operators in one formula; levels of parentheses. */
#define FORMULA_MAX_NODES	128
#define FORMULA_MAX_DEPTH	16

enum op {
	OP_NUMBER,
	OP_NAME,
	/* All from here on have two operands. */
	OP_LESS,
	OP_AT_MOST,
	OP_GREATER,
	OP_AT_LEAST,
	OP_ADD,
	OP_SUBTRACT,
	OP_MULTIPLY,
	OP_DIVIDE,
	OP_MIN,
	OP_MAX,
	/* The left operand where the hardware can supply it, else the right. */
	OP_FIRST,
	NR_OPS
};

struct op_syntax {
	const char *token;
	/* Higher binds tighter; 0 for a function. */
	unsigned int level;
};

extern const struct op_syntax op_syntax[NR_OPS];

struct formula {
	enum op op;
	double number;
	/* In lower case. */
	const char *name;
	const struct formula *left, *right;
};

const struct formula *formula_parse(struct arena **arena, const char *text);

#endif
