// SPDX-License-Identifier: GPL-2.0
/* Decodes the timeline, and adds it up by process, by thread or by step of time. */
#include "private.h"
#include "source/rows.h"

/* A walk decodes the batches, for query_tasks() or for capture_timeline(). */
struct walk {
	struct capture *capture;
	struct capture_window window;
	enum capture_by by;
	/* Intervals that start in one multiple of this need not be told apart. */
	uint64_t step_ns;
	void (*interval)(struct walk *walk, uint64_t start_ns, uint64_t end_ns);
	void (*point)(struct walk *walk, unsigned int task, struct cursor cells);
	int stop;
};

static void add_cells(const struct capture *capture, struct counts *sum, struct cursor cells,
		      bool shared)
{
	struct reader *reader = capture->reader;

	if (!cells_add(sum, cells, shared, reader->names, reader->nr_names))
		db_damaged(&reader->db, "timeline");
}

/*
 * What ran in an overlap on the GPU is stored in each process that took part, and once
 * more in TASK_GPU_SHARED, as is all of the GPU's busy time. A total must take them from
 * only one of those.
 */
static bool adds_shared(const struct walk *walk, unsigned int task)
{
	unsigned int once = walk->capture->reader->gpu_shared;

	return !once || walk->window.process || task == once;
}

static bool wants_task(const struct walk *walk, const struct capture_task *task)
{
	return (task->kind == TASK_THREAD) == (walk->by == BY_THREAD || walk->window.thread) &&
	       window_has_task(walk->capture, &walk->window, task->id);
}

static void walk_points(struct walk *walk, struct cursor *data, bool wanted)
{
	const struct capture *capture = walk->capture;
	struct cursor cells = {};

	while (cursor_more(data)) {
		uint64_t head = unpack_below(data, (uint64_t)capture->nr_tasks << POINT_FLAG_BITS);
		unsigned int task = head >> POINT_FLAG_BITS;

		if (!task)
			break;
		if (!(head & POINT_REPEATS))
			cells = unpack_bytes(data);
		if (wanted && wants_task(walk, &capture->tasks[task]))
			walk->point(walk, task, cells);
	}
	if (data->bad)
		db_damaged(&capture->reader->db, "timeline");
}

static void walk_intervals(struct walk *walk, uint64_t start_ns, uint64_t end_ns, uint64_t row)
{
	struct db *db = &walk->capture->reader->db;
	sqlite3_stmt *query = db_query(db, "SELECT data FROM timeline WHERE rowid = ?", "l", row);

	while (db_next(db, query)) {
		struct cursor data = db_blob(query, 0);

		while (cursor_more(&data) && start_ns < walk->window.to_ns && !walk->stop) {
			uint64_t length = unpack_below(&data, end_ns - start_ns + 1);
			bool wanted = start_ns >= walk->window.from_ns;

			if (wanted)
				walk->interval(walk, start_ns, start_ns + length);
			walk_points(walk, &data, wanted);
			start_ns += length;
		}
	}
}

static void walk_batches(struct walk *walk)
{
	struct db *db = &walk->capture->reader->db;
	sqlite3_stmt *query = db_query(db,
		"SELECT first_ns, last_ns, end_ns, sums, rowid FROM timeline WHERE last_ns >= ? AND first_ns < ? ORDER BY rowid",
		"ll", walk->window.from_ns, walk->window.to_ns);
	uint64_t reached = 0;

	while (db_next(db, query)) {
		uint64_t first = db_int(query, 0), last = db_int(query, 1), end = db_int(query, 2);
		struct cursor sums = db_blob(query, 3);

		if (walk->stop)
			continue;
		if (first < reached || last < first || end < last ||
		    end > walk->capture->duration_ns) {
			db_damaged(db, "timeline");
		} else if (first >= walk->window.from_ns && last < walk->window.to_ns &&
			   walk->step_ns && first / walk->step_ns == last / walk->step_ns) {
			walk->interval(walk, first, end);
			walk_points(walk, &sums, true);
		} else {
			walk_intervals(walk, first, end, db_int(query, 4));
		}
		reached = end;
		reader_progress(walk->capture, end);
	}
}

/* Sums by task. */

/*
 * A build runs processes by the hundred thousand, each in a batch or two. So a
 * task keeps its points packed until they would outgrow a row of counts.
 */
struct task_sums {
	bool packed;
	size_t size;
	uint64_t data[];
};

struct summing {
	struct walk walk;
	struct capture_table *table;
	struct task_sums **sums;
	bool started;
};

static void unpack_sums(const struct capture *capture, struct counts *counts,
			const struct task_sums *sums)
{
	struct cursor points = cursor_over(sums->data, sums->size);

	if (!sums->packed)
		memcpy(counts, sums->data, sums->size);
	while (sums->packed && cursor_more(&points))
		add_cells(capture, counts, unpack_bytes(&points), true);
}

static struct task_sums *sums_add(struct capture_table *table, struct task_sums *sums,
				  struct cursor cells)
{
	size_t size = cells.end - cells.at, whole = counts_size(table->plan);

	if (sums->packed && sums->size + size < whole) {
		uint8_t *data;

		sums = xreallocarray(sums, 1, sizeof(*sums) + sums->size + VARINT_MAX + size);
		data = (uint8_t *)sums->data;
		sums->size = put_varint(data + sums->size, size) - data;
		memcpy(data + sums->size, cells.at, size);
		sums->size += size;
		return sums;
	}
	if (sums->packed) {
		struct task_sums *row = xcalloc(1, sizeof(*row) + whole);

		row->size = whole;
		counts_init((struct counts *)row->data, table->plan);
		unpack_sums(table->capture, (struct counts *)row->data, sums);
		free(sums);
		sums = row;
	}
	add_cells(table->capture, (struct counts *)sums->data, cells, true);
	return sums;
}

static void sum_interval(struct walk *walk, uint64_t start_ns, uint64_t end_ns)
{
	struct summing *summing = (struct summing *)walk;

	if (!summing->started)
		summing->table->from_ns = start_ns;
	summing->table->to_ns = end_ns;
	summing->started = true;
}

static void sum_point(struct walk *walk, unsigned int task, struct cursor cells)
{
	struct summing *summing = (struct summing *)walk;
	struct task_sums **sums = &summing->sums[task];

	add_cells(walk->capture, summing->table->total, cells, adds_shared(walk, task));
	if (walk->by == BY_TOTAL || task == walk->capture->reader->gpu_shared || !cursor_more(&cells))
		return;
	if (!*sums) {
		*sums = xcalloc(1, sizeof(**sums));
		(*sums)->packed = true;
	}
	*sums = sums_add(summing->table, *sums, cells);
}

static void expand_task(struct capture_table *table, const struct capture_row *row)
{
	const struct capture_task *task = row->task;
	uint64_t start_ns = MAX(task->start_ns, table->from_ns);
	uint64_t end_ns = task->exited ? MIN(task->end_ns, table->to_ns) : table->to_ns;

	unpack_sums(table->capture, table->scratch, row->sums);
	counts_set_duration(table->scratch, MAX(start_ns, end_ns) - start_ns);
}

void query_tasks(struct capture_table *table, const struct capture_window *window,
		 enum capture_by by)
{
	struct capture *capture = table->capture;
	struct summing summing = {
		.walk = { capture, *window, by, UINT64_MAX, sum_interval, sum_point, 0 },
		.table = table,
		.sums = xcalloc(capture->nr_tasks, sizeof(struct task_sums *)),
	};

	table->expand = expand_task;
	table->total = counts_new(table->plan);
	table->to_ns = table->from_ns;
	walk_batches(&summing.walk);
	counts_set_duration(table->total, table->to_ns - table->from_ns);
	for (unsigned int id = 1; id < capture->nr_tasks; id++) {
		struct capture_row *row;

		if (!summing.sums[id])
			continue;
		row = ARRAY_APPEND(table->rows, table->nr_rows);
		row->task = &capture->tasks[id];
		row->name = row->task->comm;
		row->sums = summing.sums[id];
		row->weight = counts_rank(capture_row_counts(table, row));
	}
	free(summing.sums);
}

/* The timeline, in bins. */

struct bin_row {
	unsigned int task;
	struct counts *counts;
};

struct binning {
	struct walk walk;
	int (*visit)(const struct capture_point *point, void *data);
	void *data;
	bool started;
	uint64_t start_ns, end_ns;
	/* The first @nr_used rows are in this bin; the rest wait to be used again. */
	struct bin_row *rows;
	unsigned int nr_rows, nr_used;
	/* For each task, its counts in this bin or NULL. The total is task 0. */
	struct counts **row_of;
};

static struct counts *bin_counts(struct binning *binning, unsigned int task)
{
	const struct plan *plan = binning->walk.capture->plan;
	struct bin_row *row;

	if (binning->row_of[task])
		return binning->row_of[task];
	if (binning->nr_used == binning->nr_rows) {
		row = ARRAY_APPEND(binning->rows, binning->nr_rows);
		row->counts = counts_new(plan);
	} else {
		row = &binning->rows[binning->nr_used];
		counts_init(row->counts, plan);
	}
	binning->nr_used++;
	row->task = task;
	binning->row_of[task] = row->counts;
	return row->counts;
}

static void bin_flush(struct binning *binning)
{
	struct walk *walk = &binning->walk;

	for (unsigned int i = 0; i < binning->nr_used; i++) {
		struct bin_row *row = &binning->rows[i];
		struct capture_point point = {
			.start_ns = binning->start_ns,
			.end_ns = binning->end_ns,
			.task = row->task ? &walk->capture->tasks[row->task] : NULL,
			.counts = row->counts,
		};

		counts_set_duration(row->counts, point.end_ns - point.start_ns);
		if (!walk->stop && !walk->capture->reader->db.error)
			walk->stop = binning->visit(&point, binning->data);
		binning->row_of[row->task] = NULL;
	}
	binning->nr_used = 0;
}

static void bin_interval(struct walk *walk, uint64_t start_ns, uint64_t end_ns)
{
	struct binning *binning = (struct binning *)walk;

	if (!binning->started || !walk->step_ns ||
	    start_ns / walk->step_ns != binning->start_ns / walk->step_ns) {
		bin_flush(binning);
		binning->start_ns = start_ns;
		binning->started = true;
	}
	binning->end_ns = end_ns;
	if (walk->by == BY_TOTAL)
		bin_counts(binning, 0);
}

static void bin_point(struct walk *walk, unsigned int task, struct cursor cells)
{
	struct binning *binning = (struct binning *)walk;

	if (walk->by == BY_TOTAL)
		add_cells(walk->capture, bin_counts(binning, 0), cells, adds_shared(walk, task));
	else if (task != walk->capture->reader->gpu_shared)
		add_cells(walk->capture, bin_counts(binning, task), cells, true);
}

int capture_timeline(struct capture *capture, const struct capture_window *window,
		     enum capture_by by, uint64_t step_ns,
		     int (*visit)(const struct capture_point *point, void *data), void *data)
{
	struct binning binning = {
		.walk = { capture, reader_window(window), by, step_ns, bin_interval, bin_point, 0 },
		.visit = visit,
		.data = data,
		.row_of = xcalloc(capture->nr_tasks, sizeof(struct counts *)),
	};

	walk_batches(&binning.walk);
	bin_flush(&binning);
	for (unsigned int i = 0; i < binning.nr_rows; i++)
		free(binning.rows[i].counts);
	free(binning.rows);
	free(binning.row_of);
	return capture->reader->db.error ?: binning.walk.stop;
}
