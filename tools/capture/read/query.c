// SPDX-License-Identifier: GPL-2.0
/* Tables of rows, whatever they are rows of. */
#include "private.h"

static int busiest_first(const void *left, const void *right)
{
	const struct capture_row *a = left, *b = right;

	if (a->weight != b->weight)
		return a->weight < b->weight ? 1 : -1;
	if (a->task && b->task)
		return compare_u64(a->task->id, b->task->id);
	return strcmp(a->name, b->name);
}

void capture_table_sort(struct capture_table *table)
{
	if (table->nr_rows)
		qsort(table->rows, table->nr_rows, sizeof(*table->rows), busiest_first);
}

static const struct plan *plan_for(const struct capture *capture, enum capture_by by)
{
	if (by < BY_REGION)
		return capture->plan;
	return by == BY_REGION ? capture->region_plan : capture->sampled_plan;
}

struct capture_table *capture_query(struct capture *capture, const struct capture_window *window,
				    enum capture_by by)
{
	struct capture_table *table = xcalloc(1, sizeof(*table));
	struct capture_window part = reader_window(window);

	table->capture = capture;
	table->plan = plan_for(capture, by);
	table->scratch = counts_new(table->plan);
	table->from_ns = MIN(part.from_ns, capture->duration_ns);
	table->to_ns = MAX(table->from_ns, MIN(part.to_ns, capture->duration_ns));
	if (by < BY_REGION)
		query_tasks(table, &part, by);
	else if (by == BY_REGION)
		query_regions(table, &part);
	else if (by == BY_SAMPLED_REGION)
		query_sampled_regions(table, &part);
	else
		query_code(table, &part, by);
	if (capture->reader->db.error) {
		capture_table_free(table);
		return NULL;
	}
	capture_table_sort(table);
	return table;
}

const struct counts *capture_row_counts(struct capture_table *table, const struct capture_row *row)
{
	counts_init(table->scratch, table->plan);
	table->expand(table, row);
	return table->scratch;
}

void capture_table_free(struct capture_table *table)
{
	if (!table)
		return;
	for (size_t i = 0; i < table->nr_rows; i++)
		free(table->rows[i].sums);
	free(table->rows);
	free(table->total);
	free(table->scratch);
	free(table->sampled);
	free(table->unsampled);
	free(table);
}
