// SPDX-License-Identifier: GPL-2.0
/* Parses the text of a formula into a tree, by recursive descent. */
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "event.h"
#include "failure.h"
#include "formula.h"
#include "scanner.h"

#define TOP_LEVEL	3

const struct op_syntax op_syntax[NR_OPS] = {
	[OP_LESS]	= { "<", 1 },
	[OP_AT_MOST]	= { "<=", 1 },
	[OP_GREATER]	= { ">", 1 },
	[OP_AT_LEAST]	= { ">=", 1 },
	[OP_ADD]	= { "+", 2 },
	[OP_SUBTRACT]	= { "-", 2 },
	[OP_MULTIPLY]	= { "*", 3 },
	[OP_DIVIDE]	= { "/", 3 },
	[OP_MIN]	= { "min", 0 },
	[OP_MAX]	= { "max", 0 },
	[OP_FIRST]	= { "first", 0 },
};

struct parser {
	struct arena **arena;
	const char *at;
	unsigned int nodes, depth;
};

static struct formula *parse_level(struct parser *parser, unsigned int level);

static bool take(struct parser *parser, const char *token)
{
	parser->at += strspn(parser->at, " ");
	if (strncmp(parser->at, token, strlen(token)))
		return false;
	parser->at += strlen(token);
	return true;
}

static struct formula *syntax_error(const struct parser *parser, const char *what)
{
	if (*parser->at)
		failure_set("expected %s at '%.20s'", what, parser->at);
	else
		failure_set("expected %s at the end of the formula", what);
	return NULL;
}

static struct formula *new_node(struct parser *parser, struct formula node)
{
	if (++parser->nodes > FORMULA_MAX_NODES) {
		failure_set("a formula has at most %d numbers, names and operators",
			    FORMULA_MAX_NODES);
		return NULL;
	}
	return memcpy(arena_alloc(parser->arena, sizeof(node)), &node, sizeof(node));
}

static struct formula *join(struct parser *parser, enum op op, const struct formula *left,
			    const struct formula *right)
{
	if (!left || !right)
		return NULL;
	return new_node(parser, (struct formula){ .op = op, .left = left, .right = right });
}

/* This avoids strtod(), which follows the locale and takes "nan" and hexadecimal. */
static struct formula *parse_literal(struct parser *parser)
{
	double digits = 0, scale = 1;

	while (isdigit((unsigned char)*parser->at))
		digits = digits * 10 + (*parser->at++ - '0');
	if (*parser->at == '.') {
		for (parser->at++; isdigit((unsigned char)*parser->at); scale *= 10)
			digits = digits * 10 + (*parser->at++ - '0');
	}
	if (!isfinite(digits) || !isfinite(scale)) {
		failure_set("a number has too many digits");
		return NULL;
	}
	return new_node(parser, (struct formula){ .op = OP_NUMBER, .number = digits / scale });
}

/* Parses what follows an opening parenthesis: one formula, or @function's operands. */
static struct formula *parse_enclosed(struct parser *parser, enum op function)
{
	struct formula *node;

	if (++parser->depth > FORMULA_MAX_DEPTH) {
		failure_set("a formula has at most %d levels of parentheses", FORMULA_MAX_DEPTH);
		return NULL;
	}
	node = parse_level(parser, 1);
	while (node && function != NR_OPS && take(parser, ","))
		node = join(parser, function, node, parse_level(parser, 1));
	parser->depth--;
	return !node || take(parser, ")") ? node : syntax_error(parser, "')'");
}

/* A hyphen subtracts, except within one of perf's names, such as branch-misses. */
static size_t name_length(const char *text)
{
	size_t len = generic_name_length(text);

	while (isalnum((unsigned char)text[len]) || (text[len] && strchr("_.:", text[len])) ||
	       (text[len] == '=' && memchr(text, ':', len)))
		len++;
	return len;
}

static struct formula *parse_word(struct parser *parser)
{
	size_t len = name_length(parser->at);
	const char *name = lower_case(arena_strndup(parser->arena, parser->at, len));

	parser->at += len;
	if (!take(parser, "("))
		return new_node(parser, (struct formula){ .op = OP_NAME, .name = name });
	for (enum op op = OP_MIN; op < NR_OPS; op++)
		if (!strcmp(name, op_syntax[op].token))
			return parse_enclosed(parser, op);
	failure_set("unknown function '%.80s'; there are min, max and first", name);
	return NULL;
}

static struct formula *parse_operand(struct parser *parser)
{
	if (take(parser, "-")) {
		struct formula *zero = new_node(parser, (struct formula){ .op = OP_NUMBER });

		return zero ? join(parser, OP_SUBTRACT, zero, parse_operand(parser)) : NULL;
	}
	if (take(parser, "("))
		return parse_enclosed(parser, NR_OPS);
	if (isdigit((unsigned char)*parser->at))
		return parse_literal(parser);
	if (isalpha((unsigned char)*parser->at) || *parser->at == '_')
		return parse_word(parser);
	return syntax_error(parser, "a number, a name or '('");
}

/* The search runs backwards, so that "<=" is tried before "<". */
static enum op take_operator(struct parser *parser, unsigned int level)
{
	for (enum op op = OP_DIVIDE; op >= OP_LESS; op--)
		if (op_syntax[op].level == level && take(parser, op_syntax[op].token))
			return op;
	return NR_OPS;
}

static struct formula *parse_level(struct parser *parser, unsigned int level)
{
	struct formula *node;

	if (level > TOP_LEVEL)
		return parse_operand(parser);
	node = parse_level(parser, level + 1);
	while (node) {
		enum op op = take_operator(parser, level);

		if (op == NR_OPS)
			break;
		node = join(parser, op, node, parse_level(parser, level + 1));
	}
	return node;
}

const struct formula *formula_parse(struct arena **arena, const char *text)
{
	struct parser parser = { .arena = arena, .at = text };
	const struct formula *formula = parse_level(&parser, 1);

	return formula && *parser.at ? syntax_error(&parser, "an operator") : formula;
}
