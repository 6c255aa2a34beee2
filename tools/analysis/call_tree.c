// SPDX-License-Identifier: GPL-2.0
/* Merges call stacks into a tree, from the outermost function inwards or from one outwards. */
#include "call_tree.h"
#include "capture/format/common.h"
#include "util/index.h"

struct builder {
	struct call_tree *tree;
	const struct call_tree_request *request;
	/* From a parent and a function to the child. */
	struct index children;
	/* For each function that has been met, 1 if it is not the requested one and 2 if it is. */
	struct index named;
};

/* Whether a function's own name may end before @rest. A scope's, as in "map<int>::find", does not. */
static bool ends_name(const char *rest)
{
	for (int depth = 0; *rest == '<' || (depth && *rest); rest++)
		depth += (*rest == '<') - (*rest == '>');
	return strchr("(.[ ", *rest);
}

bool function_is_named(const char *function, const char *typed)
{
	size_t length = strlen(typed);
	int depth = 0;

	/* Outside all brackets, a name starts after a scope or after a return type. */
	for (const char *at = function; at && *at; at++) {
		if (depth <= 0 && (at == function || at[-1] == ':' || at[-1] == ' ') &&
		    !strncmp(at, typed, length) && ends_name(at + length))
			return true;
		depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
	}
	return false;
}

/* The reader gives each function one string. All unnamed code of a module is one function. */
static uintptr_t key_of(const struct capture_location *frame)
{
	return (uintptr_t)(frame->function ?: frame->module);
}

static bool starts_tree(struct builder *builder, const struct capture_location *frame)
{
	unsigned int named;

	if (!builder->request->function)
		return true;
	named = index_get(&builder->named, 0, key_of(frame));
	if (!named) {
		named = 1 + function_is_named(frame->function, builder->request->function);
		index_set(&builder->named, 0, key_of(frame), named);
	}
	return named == 2;
}

static unsigned int find_child(struct builder *builder, unsigned int parent,
			       const struct capture_location *frame)
{
	unsigned int child = index_get(&builder->children, parent, key_of(frame));
	struct call_tree *tree = builder->tree;

	if (child)
		return child;
	*ARRAY_APPEND(tree->nodes, tree->nr_nodes) = (struct call_node){ .frame = frame, .parent = parent };
	index_set(&builder->children, parent, key_of(frame), tree->nr_nodes - 1);
	return tree->nr_nodes - 1;
}

/* A stack that goes through the function several times counts once, from where we meet it first. */
static int add_stack(const struct capture_stack *stack, void *data)
{
	struct builder *builder = data;
	struct call_tree *tree = builder->tree;
	unsigned int node = 0;

	tree->nodes->total += stack->value;
	tree->nodes->samples += stack->samples;
	for (unsigned int i = 0; i < stack->depth; i++) {
		unsigned int at = builder->request->callers ? i : stack->depth - 1 - i;

		if (!node && !starts_tree(builder, stack->frames[at]))
			continue;
		/* Nobody can tell one unnamed function of a module from the next. */
		if (!node || stack->frames[at]->function ||
		    key_of(stack->frames[at]) != key_of(tree->nodes[node].frame)) {
			node = find_child(builder, node, stack->frames[at]);
			tree->nodes[node].total += stack->value;
			tree->nodes[node].samples += stack->samples;
		}
		tree->nodes[node].self += at ? 0 : stack->value;
	}
	return 0;
}

static void link_children(struct call_tree *tree)
{
	struct ranked {
		uint64_t total;
		unsigned int node;
	} *order = xcalloc(tree->nr_nodes, sizeof(*order));

	for (unsigned int i = 1; i < tree->nr_nodes; i++)
		order[i - 1] = (struct ranked){ tree->nodes[i].total, i };
	sort_by_key(order, tree->nr_nodes - 1, sizeof(*order));
	for (unsigned int i = 0; i + 1 < tree->nr_nodes; i++) {
		struct call_node *node = &tree->nodes[order[i].node];

		node->next_sibling = tree->nodes[node->parent].first_child;
		tree->nodes[node->parent].first_child = order[i].node;
	}
	free(order);
}

int call_tree_build(struct call_tree *tree, struct capture *capture,
		    const struct capture_window *window, const struct call_tree_request *request)
{
	struct builder builder = { .tree = tree, .request = request };
	int error;

	*tree = (struct call_tree){};
	ARRAY_APPEND(tree->nodes, tree->nr_nodes);
	error = capture_stacks(capture, window, request->event, add_stack, &builder);
	link_children(tree);
	index_free(&builder.children);
	index_free(&builder.named);
	return error;
}

void call_tree_free(struct call_tree *tree)
{
	free(tree->nodes);
}
