// SPDX-License-Identifier: GPL-2.0
/*
 * Writes the markup and data from which flame.js draws a flame graph of any window.
 *
 * All events and both sides of a comparison share one tree of frames, which are
 * matched by name. Each event has its samples by slice of time and by leaf.
 * Numbers are written five bits to a character from '>' up, the lowest first,
 * with 32 added to all but the last.
 */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "capture/format/common.h"
#include "capture/read/sample_walk.h"
#include "page.h"
#include "util/index.h"

/*
 * The leading event may have this many tallies, and the others as many together.
 * Past that, an event's slices double in length, so that the page stays quick to open.
 */
#define MAX_TALLIES	(1 << 19)

/* Node 0 is the root, and node 1 is what no sample stands for. */
struct tree {
	struct names names;
	/* From a parent and a name to the child. */
	struct index children;
	struct node {
		unsigned int parent, name;
	} *nodes;
	unsigned int nr_nodes;
};

struct slices {
	/* A slice lasts 2^@shift milliseconds. */
	unsigned int shift;
	bool later_run;
	struct tally {
		/* The slice is in the upper half, and a node and a core type in the lower. */
		uint64_t key;
		uint64_t samples;
	} *tallies;
	unsigned int nr_tallies, limit;
	struct index index;
};

struct profile {
	const struct page_input *input;
	struct tree *tree;
	/* Two builds of a program seldom have one name, so a comparison has no frames for processes. */
	bool by_process;
	/* These lead from a task to its frame, and from that and a stack to the leaf. */
	unsigned int *process_nodes;
	struct index leaves;
	/* The node that a stack's frames have led to so far. */
	unsigned int reached;
	/* One for each slot. */
	struct slices *slices;
	struct capture_weight *weights;
};

static const char controls[] =
	"<label>Search <input name=find type=search></label>\n"
	"<button type=button name=out>Whole graph</button>\n"
	"</form>\n"
	"<p class=\"note scope\"></p>\n"
	"<div class=frames></div>\n"
	"<p class=reading></p>\n";

static unsigned int child_named(struct tree *tree, unsigned int parent, const char *text)
{
	unsigned int name = names_add(&tree->names, text);
	unsigned int child = index_get(&tree->children, parent, name);

	if (child)
		return child;
	*ARRAY_APPEND(tree->nodes, tree->nr_nodes) = (struct node){ parent, name };
	index_set(&tree->children, parent, name, tree->nr_nodes - 1);
	return tree->nr_nodes - 1;
}

static void descend(const struct capture_location *frame, void *data)
{
	struct profile *profile = data;
	struct tree *tree = profile->tree;
	char *module;

	if (frame->function) {
		profile->reached = child_named(tree, profile->reached, frame->function);
		return;
	}
	/* Nobody can tell one unnamed function of a module from the next. */
	module = frame->module[0] == '[' ? xstrdup(frame->module) :
					   xasprintf("[%s]", basename(frame->module));
	if (tree->nodes[profile->reached].name != names_add(&tree->names, module))
		profile->reached = child_named(tree, profile->reached, module);
	free(module);
}

static unsigned int leaf_of(struct profile *profile, const struct capture_sample *sample)
{
	unsigned int *process = &profile->process_nodes[sample->process->id], leaf;

	if (!*process && profile->by_process)
		*process = child_named(profile->tree, 0, sample->process->comm);
	leaf = index_get(&profile->leaves, *process, sample->stack);
	if (leaf)
		return leaf;
	profile->reached = *process;
	capture_walk_frames(profile->input->capture, sample->stack, descend, profile);
	index_set(&profile->leaves, *process, sample->stack, profile->reached);
	return profile->reached;
}

static void tally(struct slices *slices, uint32_t slice, uint32_t leaf, uint64_t samples)
{
	unsigned int id = index_get(&slices->index, slice, leaf);

	if (!id) {
		ARRAY_APPEND(slices->tallies, slices->nr_tallies)->key = (uint64_t)slice << 32 | leaf;
		id = slices->nr_tallies;
		index_set(&slices->index, slice, leaf, id);
	}
	/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the index has only ids of the array */
	slices->tallies[id - 1].samples += samples;
}

static void slices_free(struct slices *slices)
{
	free(slices->tallies);
	index_free(&slices->index);
}

static void double_slices(struct slices *slices)
{
	struct slices fine = *slices;

	*slices = (struct slices){ .shift = fine.shift + 1, .limit = fine.limit };
	for (unsigned int i = 0; i < fine.nr_tallies; i++)
		tally(slices, fine.tallies[i].key >> 33, (uint32_t)fine.tallies[i].key,
		      fine.tallies[i].samples);
	slices_free(&fine);
}

static void add_sample(const struct capture_sample *sample, void *data)
{
	struct profile *profile = data;
	const struct capture_window *window = &profile->input->window;
	struct slices *slices = &profile->slices[sample->slot];
	uint64_t last_ms = (window->to_ns - window->from_ns) / NSEC_PER_MSEC, ms = 0;

	if (!sample->later_run && sample->time_ns > window->from_ns)
		ms = (sample->time_ns - window->from_ns) / NSEC_PER_MSEC;
	if (slices->nr_tallies > slices->limit && last_ms >> slices->shift)
		double_slices(slices);
	slices->later_run = sample->later_run;
	tally(slices, ms >> slices->shift,
	      leaf_of(profile, sample) * MACHINE_MAX_CORE_TYPES + sample->core, 1);
}

static void profile_take(struct profile *profile)
{
	struct capture *capture = profile->input->capture;
	const struct plan *plan = capture->sampled_plan;
	const struct event *leader = capture_leading_event(capture);

	profile->process_nodes = xcalloc(capture->nr_tasks, sizeof(*profile->process_nodes));
	profile->slices = xcalloc(plan->nr_slots, sizeof(*profile->slices));
	profile->weights = xcalloc(plan->nr_slots, sizeof(*profile->weights));
	for (unsigned int slot = 0; slot < plan->nr_slots; slot++)
		profile->slices[slot].limit =
			MAX_TALLIES / (plan->slots[slot].event == leader ? 1 : plan->nr_slots);
	if (capture_walk_samples(capture, profile->input->sampled, add_sample, profile, profile->weights))
		fatal("%s", error_message());
}

static void profile_free(struct profile *profile)
{
	for (unsigned int slot = 0; slot < profile->input->capture->sampled_plan->nr_slots; slot++)
		slices_free(&profile->slices[slot]);
	free(profile->slices);
	free(profile->weights);
	free(profile->process_nodes);
	index_free(&profile->leaves);
}

/* Returns the slot of the event @key if it has samples, or else -1. */
static int slot_with_samples(const struct profile *profile, const char *key)
{
	const struct plan *plan = profile->input->capture->sampled_plan;

	for (unsigned int slot = 0; slot < plan->nr_slots; slot++)
		if (strcmp(plan->slots[slot].event->key, key) == 0 && profile->slices[slot].nr_tallies)
			return (int)slot;
	return -1;
}

static bool all_sampled(const struct profile *profiles, int count, const struct event *event)
{
	for (int side = 0; side < count; side++)
		if (slot_with_samples(&profiles[side], event->key) < 0)
			return false;
	return true;
}

static void put_number(FILE *file, uint64_t number)
{
	for (; number >= 32; number /= 32)
		fputc('>' + 32 + (int)(number % 32), file);
	fputc('>' + (int)number, file);
}

/* A tally is the step from the last one's slice, the step from its leaf in that slice, and the samples. */
static void write_slices(FILE *file, struct profile *profile, const char *key)
{
	int slot = slot_with_samples(profile, key);
	const struct capture_weight *weight = &profile->weights[slot];
	struct slices *slices = &profile->slices[slot];
	uint64_t last = 0;

	fputs("<script type=text/plain data-event=\"", file);
	page_text(file, key);
	fprintf(file, "\"%s data-step=%llu data-divisor=%.12g data-unsampled=%.0f data-weights=",
		slices->later_run ? " data-later" : "", 1ULL << slices->shift, profile->input->divisor,
		weight->unsampled);
	for (int core = 0; core < MACHINE_MAX_CORE_TYPES; core++)
		fprintf(file, "%s%.12g", core ? "," : "", weight->sample[core]);
	fputc('>', file);
	sort_by_key(slices->tallies, slices->nr_tallies, sizeof(*slices->tallies));
	for (unsigned int i = 0; i < slices->nr_tallies; i++) {
		const struct tally *next = &slices->tallies[i];
		uint64_t step = (next->key >> 32) - (last >> 32);

		put_number(file, step);
		put_number(file, step ? (uint32_t)next->key : next->key - last);
		put_number(file, next->samples);
		last = next->key;
	}
	fputs("</script>\n", file);
}

static void write_tree(FILE *file, const struct tree *tree)
{
	fputs("<div class=names hidden>", file);
	for (unsigned int name = 1; name <= tree->names.count; name++) {
		page_text(file, names_text(&tree->names, name));
		fputc('\n', file);
	}
	fputs("</div>\n<script type=text/plain class=tree>", file);
	for (unsigned int i = 0; i < tree->nr_nodes; i++) {
		put_number(file, i - tree->nodes[i].parent);
		put_number(file, tree->nodes[i].name - 1);
	}
	fputs("</script>\n", file);
}

static void begin_graph(FILE *file, const struct profile *profiles, int count, const char *basis)
{
	const struct capture *capture = profiles[count - 1].input->capture;
	const struct event *leader = capture_leading_event(capture);

	page_element(file, "h2", "", "Flame graph");
	page_element(file, "p", "note", "%sChoose a frame to zoom to it; the arrow keys move between frames.%s",
		     count > 1 ? "Red rose from A to B, blue fell, and grey is within chance. " : "",
		     capture->header.stacks ? "" : " Record with -g to see callers.");
	fprintf(file, "<div class=flame data-basis=\"%s\"><form>\n<label>Event <select name=event>", basis);
	for (unsigned int slot = 0; slot < capture->sampled_plan->nr_slots; slot++) {
		const struct event *event = capture->sampled_plan->slots[slot].event;

		if (!all_sampled(profiles, count, event))
			continue;
		fputs(event == leader ? "<option selected>" : "<option>", file);
		page_text(file, event->key);
	}
	fputs("</select></label>\n", file);
	if (count > 1)
		fputs("<label>Widths of <select name=widths><option>A<option selected>B</select></label>\n",
		      file);
	fputs(controls, file);
}

static void write_graph(FILE *file, struct profile *profiles, int count, const char *basis)
{
	const struct plan *plan = profiles[count - 1].input->capture->sampled_plan;
	bool begun = false;

	for (unsigned int slot = 0; slot < plan->nr_slots; slot++) {
		if (!all_sampled(profiles, count, plan->slots[slot].event))
			continue;
		if (!begun)
			begin_graph(file, profiles, count, basis);
		begun = true;
		for (int side = 0; side < count; side++)
			write_slices(file, &profiles[side], plan->slots[slot].event->key);
	}
	if (!begun)
		return;
	write_tree(file, profiles->tree);
	fputs("</div>\n", file);
}

void page_flame_graph(FILE *file, const struct page_input *inputs, int nr_inputs, const char *basis)
{
	struct profile profiles[NR_SIDES] = {};
	struct tree tree = {};

	assert(nr_inputs > 0);
	for (int side = 0; side < nr_inputs; side++)
		if (!inputs[side].capture->nr_samples)
			return;
	ARRAY_APPEND(tree.nodes, tree.nr_nodes)->name = names_add(&tree.names, "all");
	child_named(&tree, 0, NOT_SAMPLED);
	for (int side = 0; side < nr_inputs; side++) {
		profiles[side] = (struct profile){ &inputs[side], &tree, .by_process = nr_inputs == 1 };
		profile_take(&profiles[side]);
	}
	write_graph(file, profiles, nr_inputs, basis);
	for (int side = 0; side < nr_inputs; side++)
		profile_free(&profiles[side]);
	names_free(&tree.names);
	index_free(&tree.children);
	free(tree.nodes);
}
