// SPDX-License-Identifier: GPL-2.0
/* Prints a recording's call tree, or the tree of one function's callers. */
#include <stdlib.h>
#include <string.h>

#include "analysis/call_tree.h"
#include "capture/format/common.h"
#include "output/table.h"
#include "report.h"

/* For people, a branch with less than this share of the tree is left out. */
#define LEAST_SHARE	0.005
/* Only the innermost forks are drawn, so that a deep name keeps some room. */
#define MAX_DRAWN_FORKS	10

struct printer {
	struct report_job *job;
	const struct call_tree *tree;
	uint64_t least;
	size_t nr_hidden;
	struct table *table;
	struct json_stream *json;
	/* Two characters for each fork above the node that is being printed. */
	char *rails;
};

static bool is_shown(const struct printer *printer, unsigned int node)
{
	return node && printer->tree->nodes[node].total >= printer->least;
}

static const char *name_of(const struct capture_location *frame)
{
	return frame->function ?: strcmp(frame->module, NOT_SAMPLED) != 0 ? "[unknown]" : NOT_SAMPLED;
}

static void put_percent(const struct printer *printer, uint64_t value)
{
	if (value)
		table_printf(printer->table, "%.1f%%", 100.0 * (double)value / (double)printer->tree->nodes->total);
	else
		table_text(printer->table, ".");
}

/* @branch is "" for a node that stands straight under its parent, as it has all of it. */
static void put_for_people(struct printer *printer, const struct call_node *node, size_t forks,
			   const char *branch)
{
	size_t undrawn = forks > MAX_DRAWN_FORKS ? forks - MAX_DRAWN_FORKS : 0;
	const struct capture_location *frame = node->frame;

	table_row(printer->table);
	put_percent(printer, node->total);
	if (!printer->job->callers)
		put_percent(printer, node->self);
	table_printf(printer->table, "%s%.*s%s%s%s", undrawn ? "< " : "", (int)(2 * (forks - undrawn)),
		     printer->rails + 2 * undrawn, branch, name_of(frame), frame->is_inlined ? INLINED : "");
	table_text(printer->table, strcmp(frame->module, name_of(frame)) != 0 ? basename(frame->module) : "");
}

static void put_csv(struct table *table, const struct call_node *node, unsigned int depth)
{
	table_row(table);
	table_count(table, depth);
	table_printf(table, "%s%s", name_of(node->frame), node->frame->is_inlined ? INLINED : "");
	table_text(table, node->frame->module);
	table_count(table, node->total);
	table_count(table, node->self);
	table_count(table, node->samples);
}

/* The list is flat, as parsers of JSON refuse to nest as deep as calls do. */
static void put_json(struct json_stream *json, const struct call_node *node, unsigned int depth)
{
	json_new_line(json);
	json_open(json, NULL, '{');
	json_put_u64(json, "depth", depth);
	json_put_text(json, "name", name_of(node->frame));
	json_put_text(json, "module", node->frame->module);
	json_put_bool(json, "inlined", node->frame->is_inlined);
	json_put_u64(json, "value", node->total);
	json_put_u64(json, "self", node->self);
	json_put_u64(json, "samples", node->samples);
	json_close(json, '}');
}

/* NOLINTNEXTLINE(misc-no-recursion): the reader bounds the depth of a stack */
static void put_children(struct printer *printer, unsigned int parent, unsigned int depth, size_t forks)
{
	const struct call_node *nodes = printer->tree->nodes;
	unsigned int id = nodes[parent].first_child;
	bool forked = parent && id && is_shown(printer, nodes[id].next_sibling);

	for (; is_shown(printer, id); id = nodes[id].next_sibling) {
		bool last = !is_shown(printer, nodes[id].next_sibling);

		if (printer->json)
			put_json(printer->json, &nodes[id], depth);
		else if (for_people(printer->job))
			put_for_people(printer, &nodes[id], forks, !parent ? "* " : !forked ? "" : last ? "`-" : "|-");
		else
			put_csv(printer->table, &nodes[id], depth);
		printer->nr_hidden--;
		printer->rails[2 * forks] = forked && !last ? '|' : ' ';
		printer->rails[2 * forks + 1] = ' ';
		put_children(printer, id, depth + 1, forks + (forked || !parent));
	}
}

/* Returns the least total that a node must have to be printed. */
static uint64_t least_total(const struct report_job *job, const struct call_tree *tree)
{
	uint64_t least = 0, *totals;

	if (!job->limit_given && for_people(job)) {
		for (unsigned int id = tree->nodes->first_child; id; id = tree->nodes[id].next_sibling)
			least += tree->nodes[id].total;
		return (uint64_t)(LEAST_SHARE * (double)least);
	}
	if (!job->limit || job->limit >= tree->nr_nodes - 1)
		return 0;
	totals = xcalloc(tree->nr_nodes, sizeof(*totals));
	for (unsigned int id = 0; id < tree->nr_nodes; id++)
		totals[id] = tree->nodes[id].total;
	sort_by_key(totals, tree->nr_nodes, sizeof(*totals));
	least = totals[tree->nr_nodes - 1 - job->limit];
	free(totals);
	return least;
}

static struct table *begin_table(struct report_job *job, const struct event *event)
{
	struct table *table = for_people(job) ? report_table(job) : table_new(&job->output);

	if (!for_people(job)) {
		const char *const headings[] = { "depth", "function", "module", event->key, "self", "samples" };

		for (size_t i = 0; i < ARRAY_SIZE(headings); i++)
			table_column(table, headings[i], 0);
		return table;
	}
	table_column(table, event->key, COLUMN_RIGHT);
	if (!job->callers)
		table_column(table, "self", COLUMN_RIGHT);
	table_column(table, job->callers ? "function, and under it its callers" :
					   "function, and under it what it calls", COLUMN_KEY);
	table_column(table, "module", 0);
	return table;
}

void report_no_function(const struct report_job *job)
{
	fatal("no sample is in a function '%s'; \"--by function -n 0\" lists those that have some",
	      job->function);
}

void report_tree(struct report_job *job)
{
	struct call_tree_request request = { report_leading_event(job), job->function, job->callers };
	struct call_tree tree;
	struct printer printer = { .job = job, .tree = &tree };

	report_check(call_tree_build(&tree, job->capture, &job->window, &request));
	if (job->function && tree.nr_nodes == 1)
		report_no_function(job);
	printer.least = least_total(job, &tree);
	printer.nr_hidden = tree.nr_nodes - 1;
	printer.rails = xcalloc(tree.nr_nodes + 1, 2);
	if (job->output.format == OUTPUT_JSON) {
		result_json(job->result, "event", json_text(request.event->key));
		printer.json = result_json_stream(job->result);
		json_open(printer.json, job->callers ? "callers" : "tree", '[');
	} else {
		printer.table = begin_table(job, request.event);
	}
	put_children(&printer, 0, 0, 0);
	if (printer.json)
		json_close(printer.json, ']');
	else
		table_end(printer.table);
	report_note_hidden(job, printer.nr_hidden);
	free(printer.rails);
	call_tree_free(&tree);
}
