// SPDX-License-Identifier: GPL-2.0
/* Sampled rows: by module, function and line, and whole stacks. */
#include <inttypes.h>
#include <math.h>

#include "private.h"

/* Samples are visited in runs, so that the cache misses of their tallies overlap. */
#define RUN_LENGTH	512

static size_t nr_cells(const struct plan *plan)
{
	return (size_t)plan->nr_slots * plan->machine.nr_core_types;
}

void walk_samples(struct capture *capture, const struct capture_window *window, sample_fn *visit,
		  void *data)
{
	struct db *db = &capture->reader->db;
	uint64_t nr_stacks = db_number(db, "SELECT max(id) FROM stacks") + 1;
	uint64_t cells = nr_cells(capture->sampled_plan);
	sqlite3_stmt *query = db_query(db,
		"SELECT data, last_ns FROM samples WHERE last_ns >= ? AND first_ns < ?",
		"ll", window->from_ns, window->to_ns);

	while (db_next(db, query)) {
		struct cursor batch = db_blob(query, 0);
		struct stored_sample run[RUN_LENGTH], sample = {};

		while (cursor_more(&batch)) {
			size_t count = 0;

			while (cursor_more(&batch) && count < RUN_LENGTH) {
				sample.time_ns = unpack_difference(&batch, sample.time_ns);
				sample.thread = unpack_below(&batch, capture->nr_tasks);
				sample.cell = unpack_below(&batch, cells);
				sample.stack = unpack_below(&batch, nr_stacks) ?: cursor_spoil(&batch);
				if (window_has(capture, window, sample.time_ns, sample.thread))
					run[count++] = sample;
			}
			if (batch.bad)
				db_damaged(db, "samples");
			for (size_t i = 0; i < count && !db->error; i++)
				visit(&run[i], data);
		}
		reader_progress(capture, db_int(query, 1));
	}
}

uint64_t *tally_of(const struct capture_table *table, struct capture_row *row)
{
	if (!row->sums)
		row->sums = xcalloc(nr_cells(table->plan), sizeof(uint64_t));
	return row->sums;
}

static void expand_tally(struct capture_table *table, const struct capture_row *row)
{
	size_t nr_cores = table->plan->machine.nr_core_types, cells = nr_cells(table->plan);
	const uint64_t *tally = row->sums;

	if (row->unsampled)
		counts_add(table->scratch, table->unsampled);
	table->scratch->sampled = true;
	for (size_t core = 0; tally && core < nr_cores; core++) {
		bool ran = false;

		for (size_t i = core; i < cells; i += nr_cores)
			ran |= tally[i] != 0;
		for (size_t i = core; ran && i < cells; i += nr_cores) {
			struct cell *cell = &table->scratch->cells[i];

			*cell = table->sampled->cells[i];
			if (tally[i])
				cell->value = (uint64_t)llround((double)cell->value / (double)cell->samples *
								(double)tally[i]);
			else
				cell->value = 0;
			cell->samples = tally[i];
		}
	}
}

/* The first event that was asked for orders the rows; failing that, cycles do. */
static const struct event *leading_event(const struct plan *plan)
{
	for (unsigned int i = 0; i < plan->nr_slots; i++)
		if (plan->slots[i].event->asked)
			return plan->slots[i].event;
	return plan_find_event(plan, "cycles");
}

/* Its weight is the number of samples that it would have had. */
static void add_unsampled_row(struct capture_table *table, const struct event *leader)
{
	struct capture_row row = {
		.name = NOT_SAMPLED, .location.module = NOT_SAMPLED, .unsampled = true,
	};
	bool any = false;

	for (unsigned int slot = 0; slot < table->plan->nr_slots; slot++) {
		double amount = unsampled_amount(table, slot);
		double each = (double)table->capture->reader->periods[slot];

		any |= amount > 0;
		if (table->plan->slots[slot].event != leader)
			continue;
		for (size_t core = 0, cores = table->plan->machine.nr_core_types; core < cores; core++)
			each = fmax(each, sample_weight(table, slot * cores + core));
		row.weight = amount / fmax(each, 1);
	}
	if (any)
		*ARRAY_APPEND(table->rows, table->nr_rows) = row;
}

void tally_finish(struct capture_table *table, const struct capture_window *window, bool total)
{
	const struct plan *plan = table->plan;
	const struct event *leader = leading_event(plan);
	uint64_t *all = xcalloc(nr_cells(plan) + 1, sizeof(*all));

	table->expand = expand_tally;
	for (size_t r = 0; r < table->nr_rows; r++) {
		struct capture_row *row = &table->rows[r];
		const uint64_t *tally = row->sums;

		for (size_t i = 0; tally && i < nr_cells(plan); i++) {
			all[i] += tally[i];
			row->samples += tally[i];
			if (plan->slots[i / plan->machine.nr_core_types].event == leader)
				row->weight += (double)tally[i];
		}
		row->weight += 1 - 1 / ((double)row->samples + 1);
	}
	load_sampled(table, window, total ? all : NULL);
	if (total) {
		table->total = sampled_total(table);
		add_unsampled_row(table, leader);
	}
	free(all);
}

struct grouping {
	struct capture_table *table;
	enum capture_by by;
	/* For each stack, the tally of its row, once it has been met. */
	uint64_t **tallies;
	struct index rows;
	struct names files;
};

static const char *row_name(struct reader *reader, const struct capture_location *info,
			    enum capture_by by)
{
	if (by == BY_MODULE)
		return info->module;
	if (by == BY_FUNCTION)
		return info->function ?: "[unknown]";
	if (info->file)
		return reader_keep(reader, xasprintf("%s:%u", info->file, info->line));
	if (info->function)
		return "[no line]";
	return reader_keep(reader, xasprintf("%s+0x%" PRIx64, basename(info->module),
					     info->offset));
}

/* Functions have the even keys, and what is left of each module the odd. */
static uint32_t function_key(const struct stored_location *location)
{
	return location->function ? 2 * location->function : 2 * location->module + 1;
}

static unsigned int find_row(struct grouping *grouping, const struct stored_location *location)
{
	const struct capture_location *info = &location->info;
	struct capture_table *table = grouping->table;
	uint32_t scope = grouping->by == BY_MODULE ? location->module : function_key(location);
	uint64_t key = 0;
	unsigned int id;

	if (grouping->by == BY_LINE && info->file)
		key = (uint64_t)names_add(&grouping->files, info->file) << 32 | info->line;
	else if (grouping->by == BY_LINE && !info->function)
		key = info->offset;
	id = index_get(&grouping->rows, scope, key);
	if (id)
		return id;
	if (grouping->by != BY_MODULE && !info->function)
		table->capture->reader->modules[location->module].shows_unknown = true;
	*ARRAY_APPEND(table->rows, table->nr_rows) = (struct capture_row){
		.name = row_name(table->capture->reader, info, grouping->by),
		.location = *info,
	};
	index_set(&grouping->rows, scope, key, table->nr_rows);
	return table->nr_rows;
}

static void group_sample(const struct stored_sample *sample, void *data)
{
	struct grouping *grouping = data;
	struct capture_table *table = grouping->table;
	const struct reader *reader = table->capture->reader;
	uint64_t **tally = &grouping->tallies[sample->stack];

	if (!*tally) {
		unsigned int location = reader->stacks[sample->stack].location;
		unsigned int row = find_row(grouping, &reader->locations[location]);

		*tally = tally_of(table, &table->rows[row - 1]);
	}
	(*tally)[sample->cell]++;
}

void query_code(struct capture_table *table, const struct capture_window *window,
		  enum capture_by by)
{
	struct grouping grouping = { .table = table, .by = by };

	reader_load_locations(table->capture);
	grouping.tallies = xcalloc(table->capture->reader->nr_stacks, sizeof(*grouping.tallies));
	walk_samples(table->capture, window, group_sample, &grouping);
	tally_finish(table, window, true);
	reader_explain_unknown(table->capture);
	free(grouping.tallies);
	index_free(&grouping.rows);
	names_free(&grouping.files);
}

struct stack_sum {
	unsigned int process, stack;
	uint64_t samples[MACHINE_MAX_CORE_TYPES];
};

struct stacking {
	struct capture *capture;
	unsigned int slot;
	/* The samples of each cell, of every stack. */
	uint64_t *all;
	/* For each stack, the first that goes through the same functions. */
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
		uint32_t key = function_key(&reader->locations[reader->stacks[id].location]);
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
		for (unsigned int id = sum->stack; id && stack.depth < STACK_MAX_DEPTH;
		     id = reader->stacks[id].caller) {
			const struct stored_location *at = &reader->locations[reader->stacks[id].location];

			frames[stack.depth++] = &at->info;
			reader->modules[at->module].shows_unknown |= !at->function;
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
	struct capture_table table = { .capture = capture, .plan = plan };
	struct capture_window part = reader_window(window);
	struct stacking stacking = { .capture = capture };
	struct reader *reader = capture->reader;
	int stop = 0;

	while (stacking.slot < plan->nr_slots && plan->slots[stacking.slot].event != event)
		stacking.slot++;
	reader_load_locations(capture);
	stacking.all = xcalloc(nr_cells(plan), sizeof(*stacking.all));
	stacking.alike = find_alike(reader);
	walk_samples(capture, &part, stack_sample, &stacking);
	load_sampled(&table, &part, stacking.all);
	if (!reader->db.error && stacking.slot < plan->nr_slots)
		stop = visit_stacks(&stacking, &table, visit, data);
	free(table.sampled);
	free(table.unsampled);
	free(stacking.all);
	reader_explain_unknown(capture);
	free(stacking.alike);
	free(stacking.sums);
	index_free(&stacking.index);
	return reader->db.error ?: stop;
}
