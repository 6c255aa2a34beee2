// SPDX-License-Identifier: GPL-2.0
/* Adds up the samples of each distinct call stack, for flame graphs. */
#include <math.h>

#include "private.h"

struct stack_sum {
	unsigned int process, stack;
	uint64_t samples[MACHINE_MAX_CORE_TYPES];
};

struct stacking {
	struct capture *capture;
	unsigned int slot;
	/* The samples of each cell, of every stack. */
	uint64_t *all;
	/* For each stack, the id of the first stack that goes through the same functions. */
	unsigned int *alike;
	struct index index;
	struct stack_sum *sums;
	unsigned int nr_sums;
};

static void stack_sample(const struct stored_sample *sample, void *data)
{
	struct stacking *stacking = data;
	const struct capture *capture = stacking->capture;
	unsigned int nr_cores = capture->sampled_plan->machine.nr_core_types;
	unsigned int process = capture->tasks[sample->thread].process, id;
	unsigned int stack = stacking->alike[sample->stack];
	struct stack_sum *sum;

	stacking->all[sample->cell]++;
	if (sample->cell / nr_cores != stacking->slot)
		return;
	id = index_get(&stacking->index, process, stack);
	if (!id) {
		sum = ARRAY_APPEND(stacking->sums, stacking->nr_sums);
		*sum = (struct stack_sum){ .process = process, .stack = stack };
		index_set(&stacking->index, process, stack, stacking->nr_sums);
	} else {
		sum = &stacking->sums[id - 1];
	}
	/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the index has only what is there */
	sum->samples[sample->cell % nr_cores]++;
}

static unsigned int *find_alike(const struct reader *reader)
{
	unsigned int *alike = xcalloc(reader->nr_stacks, sizeof(*alike));
	struct index firsts = {};

	for (unsigned int id = 1; id < reader->nr_stacks; id++) {
		const struct stored_location *location = &reader->locations[reader->stacks[id].location];
		uint64_t key = (uint64_t)location->inlined << 32 | function_key(location);
		unsigned int caller = alike[reader->stacks[id].caller];

		alike[id] = index_get(&firsts, caller, key) ?: id;
		index_set(&firsts, caller, key, alike[id]);
	}
	index_free(&firsts);
	return alike;
}

/* @carry takes the rounding from one stack to the next, so that their sum stays true. */
static void weigh_stack(struct capture_stack *stack, const struct capture_table *table,
			unsigned int slot, const struct stack_sum *sum, double *carry)
{
	size_t nr_cores = table->plan->machine.nr_core_types;

	for (size_t core = 0; core < nr_cores; core++) {
		stack->samples += sum->samples[core];
		*carry += (double)sum->samples[core] * sample_weight(table, slot * nr_cores + core);
	}
	stack->value = (uint64_t)llround(fmax(*carry, 0));
	*carry -= (double)stack->value;
}

static int visit_stacks(const struct stacking *stacking, const struct capture_table *table,
			int (*visit)(const struct capture_stack *stack, void *data), void *data)
{
	static const struct capture_task nobody = { .comm = NOT_SAMPLED };
	static const struct capture_location nowhere = { .module = NOT_SAMPLED };
	const struct stored_location *stored[STACK_MAX_DEPTH];
	const struct capture_location *frames[STACK_MAX_DEPTH];
	const struct reader *reader = stacking->capture->reader;
	struct capture_stack stack;
	double carry = 0;
	int stop = 0;

	for (unsigned int i = 0; i < stacking->nr_sums && !stop; i++) {
		const struct stack_sum *sum = &stacking->sums[i];

		stack = (struct capture_stack){
			.process = &stacking->capture->tasks[sum->process], .frames = frames,
		};
		weigh_stack(&stack, table, stacking->slot, sum, &carry);
		stack.depth = reader_frames(reader, sum->stack, stored);
		for (unsigned int at = 0; at < stack.depth; at++) {
			frames[at] = &stored[at]->info;
			reader->modules[stored[at]->module].shows_unknown |= !stored[at]->function;
		}
		stop = visit(&stack, data);
	}
	frames[0] = &nowhere;
	stack = (struct capture_stack){
		.process = &nobody, .frames = frames, .depth = 1,
		.value = (uint64_t)llround(unsampled_amount(table, stacking->slot)),
	};
	return stop || !stack.value ? stop : visit(&stack, data);
}

int capture_stacks(struct capture *capture, const struct capture_window *window,
		   const struct event *event,
		   int (*visit)(const struct capture_stack *stack, void *data), void *data)
{
	const struct plan *plan = capture->sampled_plan;
	struct capture_window part = reader_window(window);
	struct capture_table *table = query_table_new(capture, plan, &part);
	struct stacking stacking = { .capture = capture };
	struct reader *reader = capture->reader;
	int stop = 0;

	while (stacking.slot < plan->nr_slots && plan->slots[stacking.slot].event != event)
		stacking.slot++;
	reader_load_locations(capture);
	stacking.all = xcalloc(plan_nr_cells(plan), sizeof(*stacking.all));
	stacking.alike = find_alike(reader);
	walk_samples(capture, &part, stack_sample, &stacking);
	load_sampled(table, &part, stacking.all);
	if (!reader->db.error && stacking.slot < plan->nr_slots)
		stop = visit_stacks(&stacking, table, visit, data);
	capture_table_free(table);
	free(stacking.all);
	reader_explain_unknown(capture);
	free(stacking.alike);
	free(stacking.sums);
	index_free(&stacking.index);
	return reader->db.error ?: stop;
}
