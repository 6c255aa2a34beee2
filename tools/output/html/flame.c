// SPDX-License-Identifier: GPL-2.0
/*
 * Writes the markup and data from which flame.js draws a flame graph of any window.
 *
 * All events and both sides of a comparison share one tree of frames, which are
 * matched by name. Each event has all its samples by leaf, for the whole recording,
 * and a random choice of them by millisecond and leaf, for windows.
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
 * The leading event keeps the times of at most this many samples, and the others of as many
 * together, so that the page stays quick to open.
 */
#define MAX_TIMED	(1 << 19)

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

struct bins {
	struct bin {
		/* The millisecond is in the upper half, and a node and a core type in the lower. */
		uint64_t key;
		uint64_t samples;
	} *list;
	unsigned int count;
};

/* The samples of one event. */
struct event_samples {
	/* @whole has no times, and @by_leaf finds its bins. */
	struct bins whole;
	struct index by_leaf;
	/* @timed has one sample from each @stride in a row. The next is the @chosen one of them. */
	struct bins timed;
	uint64_t seen, stride, chosen;
	unsigned int limit;
	bool later_run;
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
	struct event_samples *events;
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

static void add_to_whole(struct event_samples *event, uint32_t leaf)
{
	unsigned int id = index_get(&event->by_leaf, 0, leaf);

	if (!id) {
		ARRAY_APPEND(event->whole.list, event->whole.count)->key = leaf;
		id = event->whole.count;
		index_set(&event->by_leaf, 0, leaf, id);
	}
	/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the index has only ids of the array */
	event->whole.list[id - 1].samples++;
}

/* The choice is random, as a fixed one could fall in step with the program or with the CPUs. */
static void add_to_timed(struct event_samples *event, uint64_t key)
{
	struct bins *timed = &event->timed;
	uint64_t place = event->seen++ % event->stride;

	if (!place && timed->count == event->limit) {
		timed->count /= 2;
		for (size_t i = 0; i < timed->count; i++)
			timed->list[i] = timed->list[2 * i + random() % 2];
		event->stride *= 2;
	}
	if (!place)
		event->chosen = random() % event->stride;
	if (place == event->chosen)
		*ARRAY_APPEND(timed->list, timed->count) = (struct bin){ key, 1 };
}

static void add_sample(const struct capture_sample *sample, void *data)
{
	struct profile *profile = data;
	uint64_t from_ns = profile->input->window.from_ns;
	uint64_t ms = sample->time_ns > from_ns ? (sample->time_ns - from_ns) / NSEC_PER_MSEC : 0;
	uint32_t leaf = leaf_of(profile, sample) * MACHINE_MAX_CORE_TYPES + sample->core;
	struct event_samples *event = &profile->events[sample->slot];

	add_to_whole(event, leaf);
	event->later_run = sample->later_run;
	if (!sample->later_run)
		add_to_timed(event, ms << 32 | leaf);
}

static void profile_take(struct profile *profile)
{
	struct capture *capture = profile->input->capture;
	const struct plan *plan = capture->sampled_plan;
	const struct event *leader = capture_leading_event(capture);

	profile->process_nodes = xcalloc(capture->nr_tasks, sizeof(*profile->process_nodes));
	profile->events = xcalloc(plan->nr_slots, sizeof(*profile->events));
	profile->weights = xcalloc(plan->nr_slots, sizeof(*profile->weights));
	for (unsigned int slot = 0; slot < plan->nr_slots; slot++) {
		unsigned int sharers = plan->slots[slot].event == leader ? 1 : plan->nr_slots;

		/* The limit is even, as samples are dropped by pairs. */
		profile->events[slot] = (struct event_samples){ .stride = 1, .limit = MAX_TIMED / sharers & ~1U };
	}
	if (capture_walk_samples(capture, profile->input->sampled, add_sample, profile, profile->weights))
		fatal("%s", error_message());
}

static void profile_free(struct profile *profile)
{
	for (unsigned int slot = 0; slot < profile->input->capture->sampled_plan->nr_slots; slot++) {
		free(profile->events[slot].whole.list);
		free(profile->events[slot].timed.list);
		index_free(&profile->events[slot].by_leaf);
	}
	free(profile->events);
	free(profile->weights);
	free(profile->process_nodes);
	index_free(&profile->leaves);
}

/* Returns the slot of the event @key if it has samples, or else -1. */
static int slot_with_samples(const struct profile *profile, const char *key)
{
	const struct plan *plan = profile->input->capture->sampled_plan;

	for (unsigned int slot = 0; slot < plan->nr_slots; slot++)
		if (strcmp(plan->slots[slot].event->key, key) == 0 && profile->events[slot].whole.count)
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

/* A bin is the step from the last one's time, the step from its leaf at that time, and the samples. */
static void write_bins(FILE *file, struct bins *bins)
{
	uint64_t last = 0;

	sort_by_key(bins->list, bins->count, sizeof(*bins->list));
	for (unsigned int i = 0; i < bins->count;) {
		uint64_t key = bins->list[i].key, step = (key >> 32) - (last >> 32), samples = 0;

		while (i < bins->count && bins->list[i].key == key)
			samples += bins->list[i++].samples;
		put_number(file, step);
		put_number(file, step ? (uint32_t)key : key - last);
		put_number(file, samples);
		last = key;
	}
}

static void write_event(FILE *file, struct profile *profile, const char *key)
{
	int slot = slot_with_samples(profile, key);
	const struct capture_weight *weight = &profile->weights[slot];
	struct event_samples *event = &profile->events[slot];

	fputs("<pre hidden data-event=\"", file);
	page_text(file, key);
	fprintf(file, "\"%s data-stride=%llu data-divisor=%.12g data-unsampled=%.0f data-weights=",
		event->later_run ? " data-later" : "", (unsigned long long)event->stride,
		profile->input->divisor, weight->unsampled);
	for (int core = 0; core < MACHINE_MAX_CORE_TYPES; core++)
		fprintf(file, "%s%.12g", core ? "," : "", weight->sample[core]);
	write_bins(page_late_begin(file, false), &event->timed);
	page_late_end(false);
	fputc('>', file);
	write_bins(file, &event->whole);
	fputs("</pre>\n", file);
}

static void write_tree(FILE *file, const struct tree *tree)
{
	fputs("<div class=names hidden>", file);
	for (unsigned int name = 1; name <= tree->names.count; name++) {
		page_text(file, names_text(&tree->names, name));
		fputc('\n', file);
	}
	fputs("</div>\n<pre hidden class=tree>", file);
	for (unsigned int i = 0; i < tree->nr_nodes; i++) {
		put_number(file, i - tree->nodes[i].parent);
		put_number(file, tree->nodes[i].name - 1);
	}
	fputs("</pre>\n", file);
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
			write_event(file, &profiles[side], plan->slots[slot].event->key);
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
