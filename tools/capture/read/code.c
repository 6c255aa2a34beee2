// SPDX-License-Identifier: GPL-2.0
/* Groups samples into rows by module, by function or by source line. */
#include <inttypes.h>

#include "private.h"

struct grouping {
	struct capture_table *table;
	enum capture_by by;
	/* For each stack, the histogram of its row, once it has been met. */
	uint64_t **histograms;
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
	uint64_t **histogram = &grouping->histograms[sample->stack];

	if (!*histogram) {
		unsigned int location = reader->stacks[sample->stack].location;
		unsigned int row = find_row(grouping, &reader->locations[location]);

		*histogram = row_histogram(table, &table->rows[row - 1]);
	}
	(*histogram)[sample->cell]++;
}

void query_code(struct capture_table *table, const struct capture_window *window,
		enum capture_by by)
{
	struct grouping grouping = { .table = table, .by = by };

	reader_load_locations(table->capture);
	grouping.histograms = xcalloc(table->capture->reader->nr_stacks, sizeof(*grouping.histograms));
	walk_samples(table->capture, window, group_sample, &grouping);
	histograms_finish(table, window, true);
	reader_explain_unknown(table->capture);
	free(grouping.histograms);
	index_free(&grouping.rows);
	names_free(&grouping.files);
}
