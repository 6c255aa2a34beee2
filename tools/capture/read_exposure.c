// SPDX-License-Identifier: GPL-2.0
/* The coverage of sampled events, which all rows of a table share. */
#include "reader.h"

static bool has_gap(const struct capture *capture, const struct capture_window *window,
		    enum gap_kind kind)
{
	for (size_t i = 0; i < capture->nr_gaps; i++) {
		const struct capture_gap *gap = &capture->gaps[i];

		if (gap->kind == kind && gap->start_ns < window->to_ns &&
		    gap->end_ns > window->from_ns)
			return true;
	}
	return false;
}

static const char *why_unsampled(const struct capture_table *table,
				 const struct capture_window *window, uint64_t slot,
				 const struct cell *cell)
{
	if (table->capture->reader->user_samples && !table->plan->slots[slot].event->user)
		return "this user may not sample the kernel (kernel.perf_event_paranoid)";
	if (has_gap(table->capture, window, GAP_LOST_SAMPLES))
		return "samples were lost, or other events had the counters";
	return cell->counted ? NULL : "it had no turn on a counter to be sampled with";
}

/* An exposure that the window cuts counts in part. */
static void sum_exposures(struct capture_table *table, const struct capture_window *window)
{
	struct db *db = &table->capture->reader->db;
	sqlite3_stmt *query = db_query(db,
		"SELECT slot, core_type, total(sampled_ns * part), total(run_ns * part) FROM (SELECT *, 1.0 * (min(end_ns, ?2) - max(start_ns, ?1)) / (end_ns - start_ns) AS part FROM exposures WHERE end_ns > ?1 AND start_ns < ?2) GROUP BY 1, 2",
		"ll", window->from_ns, window->to_ns);

	while (db_next(db, query)) {
		uint64_t slot = db_int(query, 0), core = db_int(query, 1);
		struct cell *cell;

		if (slot >= table->plan->nr_slots || core >= table->plan->machine.nr_core_types) {
			db_damaged(db, "exposures");
			continue;
		}
		cell = counts_cell(table->exposure, slot, core);
		cell->run = db_int(query, 3);
		/* The two times are read a moment apart. */
		cell->counted = MIN(db_int(query, 2), cell->run);
		if (cell->counted < cell->run)
			cell->reason = why_unsampled(table, window, slot, cell);
	}
}

static void count_sample(const struct stored_sample *sample, void *data)
{
	((struct counts *)data)->cells[sample->cell].samples++;
}

static void limit_coverage(struct cell *cell, uint64_t period, struct reading truth)
{
	double part = (double)cell->samples * (double)period / truth.scaled;

	if (!period || truth.absent || truth.scaled < (double)period || part >= 1 ||
	    part * (double)cell->run >= (double)cell->counted)
		return;
	cell->counted = (uint64_t)(part * (double)cell->run);
	cell->reason = "the kernel throttled sampling";
}

/*
 * A throttled event still counts as running, and the times of the kernel's
 * records do not add up to what it misses. The module's count of the same event
 * says how much of it the samples stand for.
 */
static void allow_for_throttling(struct capture_table *table, const struct capture_window *window)
{
	struct capture *capture = table->capture;
	struct capture_table *counted = capture_query(capture, window, BY_TOTAL);

	walk_samples(capture, window, count_sample, table->exposure);
	for (unsigned int slot = 0; counted && slot < table->plan->nr_slots; slot++) {
		const struct event *event = plan_find_event(capture->plan,
							    table->plan->slots[slot].event->key);

		if (!event || (event->kernel && capture->reader->user_samples))
			continue;
		for (unsigned int core = 0; core < table->plan->machine.nr_core_types; core++)
			limit_coverage(counts_cell(table->exposure, slot, core),
				       capture->reader->periods[slot],
				       counts_read(counted->total, event, (int)core));
	}
	capture_table_free(counted);
}

void load_exposure(struct capture_table *table, const struct capture_window *window)
{
	table->exposure = counts_new(table->plan);
	sum_exposures(table, window);
	if (has_gap(table->capture, window, GAP_THROTTLED))
		allow_for_throttling(table, window);
}
