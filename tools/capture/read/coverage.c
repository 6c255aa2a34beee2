// SPDX-License-Identifier: GPL-2.0
/* Finds the coverage of each sampled event, which all rows of a table share. */
#include "private.h"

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

/* A row of the table that lies partly outside the window counts in proportion. */
static void sum_coverage(struct capture_table *table, const struct capture_window *window)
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
		cell = counts_cell(table->sampled, slot, core);
		cell->run = db_int(query, 3);
		/* The two times are read a moment apart. */
		cell->counted = MIN(db_int(query, 2), cell->run);
		if (cell->counted < cell->run)
			cell->reason = why_unsampled(table, window, slot, cell);
	}
}

/* A slot that has no coverage at all must not read as one whose event never happened. */
static void mark_other_runs(struct capture_table *table, const struct capture_window *window)
{
	unsigned int first = table->capture->reader->first_run_slots;
	unsigned int nr_cores = table->plan->machine.nr_core_types;

	for (unsigned int slot = first; first && slot < table->plan->nr_slots; slot++) {
		struct cell *cells = counts_cell(table->sampled, slot, 0);
		const char *reason = "the recording ended before its run";

		for (unsigned int core = 0; core < nr_cores; core++)
			reason = cells[core].run ? NULL : reason;
		if (!window_has_slot(table->capture, window, slot))
			reason = "it was sampled in a later run, which only the whole recording has";
		for (unsigned int core = 0; reason && core < nr_cores; core++)
			cells[core] = (struct cell){
				.run = !core || counts_cell(table->sampled, 0, core)->run, .reason = reason,
			};
	}
}

static void count_sample(const struct stored_sample *sample, void *data)
{
	((struct counts *)data)->cells[sample->cell].samples++;
}

void load_sampled(struct capture_table *table, const struct capture_window *window,
		  const uint64_t *histogram)
{
	size_t nr_cores = table->plan->machine.nr_core_types;

	table->sampled = counts_new(table->plan);
	sum_coverage(table, window);
	mark_other_runs(table, window);
	if (!histogram)
		walk_samples(table->capture, window, count_sample, table->sampled);
	for (size_t i = 0; i < plan_nr_cells(table->plan); i++) {
		struct cell *cell = &table->sampled->cells[i];

		if (histogram)
			cell->samples = histogram[i];
		cell->value = cell->samples * table->capture->reader->periods[i / nr_cores];
	}
	load_unsampled(table, window, has_gap(table->capture, window, GAP_THROTTLED));
}
