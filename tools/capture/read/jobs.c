// SPDX-License-Identifier: GPL-2.0
/* Decodes the batches of GPU jobs that fall in a window. */
#include "private.h"

/* This keeps a damaged file's sums from overflowing, and its queues few enough to draw. */
#define MAX_NS		(1ULL << 62)
#define MAX_QUEUES	(1U << 20)

static void unpack_job(const struct capture *capture, struct cursor *batch, struct capture_job *job)
{
	uint64_t tag;

	job->queued_ns = unpack_difference(batch, job->queued_ns);
	job->start_ns = job->queued_ns + unpack_below(batch, MAX_NS);
	job->end_ns = job->start_ns + unpack_below(batch, MAX_NS);
	job->process = unpack_below(batch, capture->nr_tasks) ?: cursor_spoil(batch);
	tag = unpack_below(batch, 2ULL * MAX_QUEUES);
	job->queue = tag >> 1;
	job->failed = tag & 1;
}

int capture_jobs(struct capture *capture, const struct capture_window *part,
		 int (*visit)(const struct capture_job *job, void *data), void *data)
{
	struct capture_window window = reader_window(part);
	struct db *db = &capture->reader->db;
	sqlite3_stmt *query;
	int result = 0;

	/* Release 0.1 kept no jobs. */
	if (!db_number(db, "SELECT count(*) FROM sqlite_master WHERE name = 'gpu_jobs'"))
		return db->error;
	query = db_query(db, "SELECT data FROM gpu_jobs WHERE last_ns >= ? AND first_ns < ?", "ll",
			 window.from_ns, window.to_ns);
	while (db_next(db, query)) {
		struct cursor batch = db_blob(query, 0);
		struct capture_job job = {};

		while (!result && cursor_more(&batch)) {
			unpack_job(capture, &batch, &job);
			if (batch.bad)
				db_damaged(db, "gpu_jobs");
			else if (window_has(capture, &window, job.queued_ns, job.process))
				result = visit(&job, data);
		}
	}
	return result ?: db->error;
}
