// SPDX-License-Identifier: GPL-2.0
/* Finds the functions whose sampled counts changed most. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "capture/input.h"
#include "comparison.h"

#define MAX_FUNCTIONS	10

/* A function is matched by name alone, as two builds of a program seldom have one path. */
struct function {
	char *name;
	double value[NR_SIDES], variance;
};

struct functions {
	struct function *list;
	size_t count;
	const struct event *event;
	double coverage[NR_SIDES];
};

static bool collect(struct functions *functions, const struct comparison *comparison, int index)
{
	const struct side *side = comparison->side[index];
	const struct event *event = plan_find_event(side->capture->sampled_plan, functions->event->key);
	double divisor = side_divisor(side, comparison->basis);
	struct capture_table *table;
	struct figure total;

	if (!event)
		return false;
	table = input_query(side->capture, side_window(side, comparison->basis), BY_FUNCTION);
	total = counts_read(table->total, event, CORE_ALL);
	functions->coverage[index] = total.coverage;
	for (size_t i = 0; !total.absent && i < table->nr_rows; i++) {
		struct figure figure = counts_read(capture_row_counts(table, &table->rows[i]), event,
						   CORE_ALL);
		struct function function = {};

		if (!figure.samples)
			continue;
		function.value[index] = figure.value / divisor;
		/* Samples fall at random, so their number varies by its square root. */
		function.variance = pow(function.value[index], 2) / (double)figure.samples;
		function.name = xstrdup(table->rows[i].name);
		*ARRAY_APPEND(functions->list, functions->count) = function;
	}
	capture_table_free(table);
	return !total.absent;
}

static int by_name(const void *left, const void *right)
{
	return strcmp(((const struct function *)left)->name, ((const struct function *)right)->name);
}

static double size_of(const struct function *function)
{
	return fabs(function->value[AFTER] - function->value[BEFORE]);
}

static int by_size(const void *left, const void *right)
{
	return (size_of(left) < size_of(right)) - (size_of(left) > size_of(right));
}

static void merge(struct functions *functions)
{
	struct function *list = functions->list;
	size_t count = 0;

	qsort(list, functions->count, sizeof(*list), by_name);
	for (size_t i = 0; i < functions->count; i++) {
		if (!count || by_name(&list[count - 1], &list[i])) {
			list[count++] = list[i];
			continue;
		}
		for (int side = 0; side < NR_SIDES; side++)
			list[count - 1].value[side] += list[i].value[side];
		list[count - 1].variance += list[i].variance;
		free(list[i].name);
	}
	functions->count = count;
	qsort(list, count, sizeof(*list), by_size);
}

static void add_function(struct comparison *comparison, const struct functions *functions,
			 const struct function *function)
{
	struct change model = {
		.kind = CHANGE_FUNCTION, .unit = functions->event->key, .event = functions->event,
		.section = "Functions that moved most", .amount = true,
		.timed = comparison->basis == PER_SECOND || event_counts_time(functions->event),
	};
	struct change *change = add_change(comparison, &model, function->name);

	change->name = change->title;
	for (int side = 0; side < NR_SIDES; side++) {
		change->side[side].value[change->basis] = function->value[side];
		change->side[side].coverage = functions->coverage[side];
		change->side[side].estimate = true;
	}
}

static bool has_samples(const struct side *side)
{
	return side->capture && side->capture->nr_samples;
}

void list_functions(struct comparison *comparison)
{
	struct functions functions = {};
	size_t added = 0;
	bool both;

	if (!has_samples(comparison->side[BEFORE]) || !has_samples(comparison->side[AFTER]))
		return;
	functions.event = plan_main_event(comparison->side[BEFORE]->capture->sampled_plan);
	both = collect(&functions, comparison, BEFORE) && collect(&functions, comparison, AFTER);
	if (functions.count)
		merge(&functions);
	for (size_t i = 0; i < functions.count; i++) {
		const struct function *function = &functions.list[i];

		/* Among thousands of functions, some would pass a lower threshold by chance. */
		if (both && size_of(function) > 4 * sqrt(function->variance) && added++ < MAX_FUNCTIONS)
			add_function(comparison, &functions, function);
		free(function->name);
	}
	free(functions.list);
}
