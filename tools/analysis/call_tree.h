/* SPDX-License-Identifier: GPL-2.0 */
/* A call tree sums the stacks of one sampled event, for "report --tree" and "--callers". */
#ifndef ANALYSIS_CALL_TREE_H
#define ANALYSIS_CALL_TREE_H

#include "capture/read/read.h"

struct call_node {
	/* Only its function, its module and @is_inlined are the node's. The root has NULL. */
	const struct capture_location *frame;
	/* These index the tree's nodes. 0 means none, or as a parent, the root. */
	unsigned int parent, first_child, next_sibling;
	/* The events of all stacks through this node, and of those that end in it. */
	uint64_t total, self;
	/* The samples behind @total. */
	uint64_t samples;
};

struct call_tree {
	/*
	 * The first is the root, whose total is that of every stack, be it in the tree or not.
	 * A parent comes before its children, which are linked with the greatest first.
	 */
	struct call_node *nodes;
	unsigned int nr_nodes;
};

struct call_tree_request {
	const struct event *event;
	/* If this is set, the tree starts at the functions that function_is_named() picks. */
	const char *function;
	/* A node's children are its callers, not the functions that it calls. */
	bool callers;
};

/* Its frames last as long as @capture. Returns 0, or a negative errno value with error_message(). */
int call_tree_build(struct call_tree *tree, struct capture *capture,
		    const struct capture_window *window, const struct call_tree_request *request);
void call_tree_free(struct call_tree *tree);

/*
 * Whether @typed names @function, which may be NULL. It may leave out the scopes in front,
 * and the template arguments, the parameters or a compiler's suffix behind.
 */
bool function_is_named(const char *function, const char *typed);

#endif
