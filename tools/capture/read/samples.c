// SPDX-License-Identifier: GPL-2.0
/* Decodes the batches of samples that fall in a window. */
#include "private.h"

/* Samples are visited in runs, so that the cache misses of their histograms overlap. */
#define RUN_LENGTH	512

void walk_samples(struct capture *capture, const struct capture_window *window, sample_fn *visit,
		  void *data)
{
	struct db *db = &capture->reader->db;
	uint64_t nr_stacks = db_number(db, "SELECT max(id) FROM stacks") + 1;
	uint64_t cells = plan_nr_cells(capture->sampled_plan), wanted_cells = cells;
	unsigned int first_run_slots = capture->reader->first_run_slots;
	sqlite3_stmt *query = db_query(db,
		"SELECT data, last_ns FROM samples WHERE last_ns >= ? AND first_ns < ?",
		"ll", window->from_ns, window->to_ns);

	if (!window_has_slot(capture, window, first_run_slots))
		wanted_cells = (uint64_t)first_run_slots * capture->sampled_plan->machine.nr_core_types;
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
				if (sample.cell < wanted_cells &&
				    window_has(capture, window, sample.time_ns, sample.thread))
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
