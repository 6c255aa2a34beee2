// SPDX-License-Identifier: GPL-2.0
/* Makes, sorts and frees the table that a query returns, whatever its rows stand for. */
#include "private.h"

struct capture_table *query_table_new(struct capture *capture, const struct plan *plan,
				      const struct capture_window *window)
{
	struct capture_table *table = xcalloc(1, sizeof(*table));

	table->capture = capture;
	table->plan = plan;
	table->scratch = counts_new(table->plan);
	table->from_ns = MIN(window->from_ns, capture->duration_ns);
	table->to_ns = MAX(table->from_ns, MIN(window->to_ns, capture->duration_ns));
	return table;
}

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

const struct counts *capture_row_counts(struct capture_table *table, const struct capture_row *row)
{
	counts_init(table->scratch, table->plan);
	table->expand(table, row);
	table->scratch->summary = row->summary;
	return table->scratch;
}

const struct counts *capture_row_inclusive(struct capture_table *table, const struct capture_row *row)
{
	struct capture_row whole = *row;

	whole.sums = row->inclusive;
	return capture_row_counts(table, &whole);
}

void capture_table_free(struct capture_table *table)
{
	if (!table)
		return;
	for (size_t i = 0; i < table->nr_rows; i++) {
		free(table->rows[i].sums);
		free(table->rows[i].inclusive);
	}
	free(table->rows);
	free(table->total);
	free(table->scratch);
	free(table->sampled);
	free(table->unsampled);
	free(table);
}
