// SPDX-License-Identifier: GPL-2.0
/* Groups samples into rows by module, by function or by source line. */
#include <inttypes.h>

#include "private.h"

/* Unnamed code with this share of the samples is worth a debug package. */
#define LARGE_SHARE	0.05

struct grouping {
	struct capture_table *table;
	enum capture_by by;
	/* For each stack, the histogram of its row, once it has been met. */
	uint64_t **histograms;
	/* For inclusive counts, each stack's own histogram in place of its row's. */
	bool inclusive;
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
	*ARRAY_APPEND(table->rows, table->nr_rows) = (struct capture_row){
		.name = row_name(table->capture->reader, info, grouping->by),
		.location = *info,
	};
	index_set(&grouping->rows, scope, key, table->nr_rows);
	return table->nr_rows;
}

/* Returns the histogram of the row that has a stack's own samples. */
static uint64_t *own_histogram(struct grouping *grouping, unsigned int stack)
{
	struct capture_table *table = grouping->table;
	const struct reader *reader = table->capture->reader;
	const struct stored_location *location = &reader->locations[reader->stacks[stack].location];
	unsigned int row = find_row(grouping, location);

	if (grouping->by != BY_MODULE && !location->function)
		reader->modules[location->module].shows_unknown = true;
	return row_histogram(table, &table->rows[row - 1]);
}

static void group_sample(const struct stored_sample *sample, void *data)
{
	struct grouping *grouping = data;
	uint64_t **histogram = &grouping->histograms[sample->stack];

	if (!*histogram && grouping->inclusive)
		*histogram = xcalloc(plan_nr_cells(grouping->table->plan), sizeof(**histogram));
	else if (!*histogram)
		*histogram = own_histogram(grouping, sample->stack);
	(*histogram)[sample->cell]++;
}

static void add_histogram(const struct capture_table *table, uint64_t *sum, const uint64_t *more)
{
	for (size_t i = 0; i < plan_nr_cells(table->plan); i++)
		sum[i] += more[i];
}

/* @last_stacks has, for each row, the last stack that was added to it. */
static void add_stack(struct grouping *grouping, unsigned int stack, unsigned int *last_stacks)
{
	struct capture_table *table = grouping->table;
	const struct reader *reader = table->capture->reader;
	const struct stored_location *frames[STACK_MAX_DEPTH];
	unsigned int depth = reader_frames(reader, stack, frames);

	add_histogram(table, own_histogram(grouping, stack), grouping->histograms[stack]);
	for (unsigned int i = 0; i < depth; i++) {
		unsigned int id = find_row(grouping, frames[i]);
		struct capture_row *row;

		if (last_stacks[id] == stack)
			continue;
		last_stacks[id] = stack;
		row = &table->rows[id - 1];
		row->inclusive = row->inclusive ?: xcalloc(plan_nr_cells(table->plan), sizeof(uint64_t));
		add_histogram(table, row->inclusive, grouping->histograms[stack]);
	}
}

static void add_stacks(struct grouping *grouping)
{
	const struct reader *reader = grouping->table->capture->reader;
	unsigned int *last_stacks = xcalloc((size_t)reader->nr_functions + reader->nr_modules,
					    sizeof(*last_stacks));

	for (unsigned int stack = 1; stack < reader->nr_stacks; stack++) {
		if (grouping->histograms[stack])
			add_stack(grouping, stack, last_stacks);
		free(grouping->histograms[stack]);
	}
	free(last_stacks);
}

/* Advice is for the module that has the most unnamed samples. */
static void advise_package(const struct grouping *grouping)
{
	const struct capture_table *table = grouping->table;
	struct reader *reader = table->capture->reader;
	uint64_t samples = 0, most = 0;
	unsigned int largest = 0;

	for (size_t i = 0; i < table->nr_rows; i++)
		samples += table->rows[i].samples;
	for (unsigned int module = 1; module < reader->nr_modules; module++) {
		unsigned int id = index_get(&grouping->rows,
					    function_key(&(struct stored_location){ .module = module }), 0);

		if (id && *reader->modules[module].build_id && table->rows[id - 1].samples > most) {
			most = table->rows[id - 1].samples;
			largest = module;
		}
	}
	if ((double)most > LARGE_SHARE * (double)samples)
		reader_advise_package(table->capture, &reader->modules[largest]);
}

void query_code(struct capture_table *table, const struct capture_window *window,
		enum capture_by by)
{
	struct grouping grouping = {
		.table = table, .by = by == BY_CALLER ? BY_FUNCTION : by, .inclusive = by == BY_CALLER,
	};

	reader_load_locations(table->capture);
	grouping.histograms = xcalloc(table->capture->reader->nr_stacks, sizeof(*grouping.histograms));
	walk_samples(table->capture, window, group_sample, &grouping);
	if (grouping.inclusive)
		add_stacks(&grouping);
	histograms_finish(table, window, true);
	if (grouping.by == BY_FUNCTION)
		advise_package(&grouping);
	reader_explain_unknown(table->capture);
	free(grouping.histograms);
	index_free(&grouping.rows);
	names_free(&grouping.files);
}
