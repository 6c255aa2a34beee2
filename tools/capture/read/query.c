// SPDX-License-Identifier: GPL-2.0
/* Answers a query, by handing it to the file that makes that kind of row. */
#include "private.h"

static const struct plan *plan_for(const struct capture *capture, enum capture_by by)
{
	if (by < BY_REGION)
		return capture->plan;
	return by == BY_REGION ? capture->region_plan : capture->sampled_plan;
}

struct capture_table *capture_query(struct capture *capture, const struct capture_window *window,
				    enum capture_by by)
{
	struct capture_window part = reader_window(window);
	struct capture_table *table = query_table_new(capture, plan_for(capture, by), &part);

	/* Only the first run of several has regions. */
	if (by == BY_SAMPLED_REGION)
		part.to_ns = MIN(part.to_ns, INT64_MAX - 1);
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
