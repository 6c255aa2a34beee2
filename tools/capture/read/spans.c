// SPDX-License-Identifier: GPL-2.0
/* Decodes the spans, and adds them up by region and by frame. */
#include "private.h"

#define MAX_REGION_EVENTS	64
#define FRAME			"frame"

static bool unpack_span(const struct capture *capture, struct cursor *batch,
			struct capture_span *span, uint64_t *values)
{
	const struct reader *reader = capture->reader;
	unsigned int nr_values = capture->region_plan->nr_slots;
	uint64_t flags;

	span->start_ns = unpack_difference(batch, span->start_ns);
	span->end_ns = span->start_ns + unpack_below(batch, INT64_MAX);
	span->thread = unpack_below(batch, capture->nr_tasks);
	span->name = reader->names[unpack_below(batch, reader->nr_names)];
	flags = unpack(batch);
	span->depth = flags >> SPAN_FLAG_BITS;
	span->unfinished = flags & SPAN_UNFINISHED;
	span->recursive = flags & SPAN_RECURSIVE;
	span->values = flags & SPAN_COUNTED ? values : NULL;
	if (nr_values > MAX_REGION_EVENTS)
		return false;
	for (unsigned int i = 0; span->values && i < nr_values; i++)
		values[i] = unpack(batch);
	return !batch->bad && span->name;
}

int capture_spans(struct capture *capture, const struct capture_window *window,
		  int (*visit)(const struct capture_span *span, void *data), void *data)
{
	struct capture_window part = reader_window(window);
	struct db *db = &capture->reader->db;
	sqlite3_stmt *query = db_query(db,
		"SELECT data FROM spans WHERE last_ns >= ? AND first_ns < ? ORDER BY rowid",
		"ll", part.from_ns, part.to_ns);
	uint64_t values[MAX_REGION_EVENTS];
	int stop = 0;

	while (db_next(db, query)) {
		struct cursor batch = db_blob(query, 0);
		struct capture_span span = {};

		while (cursor_more(&batch) && !stop && !db->error) {
			if (!unpack_span(capture, &batch, &span, values))
				db_damaged(db, "spans");
			else if (window_has(capture, &part, span.start_ns, span.thread))
				stop = visit(&span, data);
		}
	}
	return db->error ?: stop;
}

/* A span, for finding the regions that a sample fell in. */
struct extent {
	uint64_t start_ns, end_ns;
	unsigned int row;
	/* The index of the extent around this one, plus one, or 0. */
	unsigned int parent;
};

struct thread_extents {
	struct extent *extents;
	unsigned int count;
};

struct grouping {
	struct capture_table *table;
	struct capture_window window;
	struct index rows;
	/* The extents of each task, by its id. */
	struct thread_extents *threads;
};

static struct capture_row *region_row(struct grouping *grouping, const struct capture_span *span)
{
	struct capture_table *table = grouping->table;
	unsigned int id = index_get(&grouping->rows, 0, (uintptr_t)span->name);
	struct capture_row *row;

	if (!id) {
		ARRAY_APPEND(table->rows, table->nr_rows)->name = span->name;
		id = table->nr_rows;
		index_set(&grouping->rows, 0, (uintptr_t)span->name, id);
	}
	row = &table->rows[id - 1];
	if (span->start_ns >= grouping->window.from_ns) {
		row->calls++;
		row->time_ns += span->recursive ? 0 : span->end_ns - span->start_ns;
	}
	return row;
}

static int count_span(const struct capture_span *span, void *data)
{
	struct grouping *grouping = data;
	const struct plan *plan = grouping->table->plan;
	struct capture_row *row = region_row(grouping, span);
	uint64_t time_ns = MAX(span->end_ns - span->start_ns, 1);

	if (!row->sums)
		row->sums = counts_new(plan);
	row->weight = (double)row->time_ns;
	for (unsigned int i = 0; !span->recursive && i < plan->nr_slots; i++) {
		struct cell *cell = counts_cell(row->sums, i, 0);

		cell->run += time_ns;
		if (span->values) {
			cell->value += span->values[i];
			cell->counted += time_ns;
		} else {
			cell->reason = span->unfinished ? "the region was never left" :
							  "the program could not read its counters";
		}
	}
	return 0;
}

static void expand_region(struct capture_table *table, const struct capture_row *row)
{
	memcpy(table->scratch, row->sums, counts_size(table->plan));
}

void query_regions(struct capture_table *table, const struct capture_window *window)
{
	struct grouping grouping = { .table = table, .window = *window };

	table->expand = expand_region;
	capture_spans(table->capture, window, count_span, &grouping);
	index_free(&grouping.rows);
}

static int keep_span(const struct capture_span *span, void *data)
{
	struct grouping *grouping = data;
	struct thread_extents *thread = &grouping->threads[span->thread];
	const struct capture_row *row;

	if (span->end_ns < grouping->window.from_ns)
		return 0;
	row = region_row(grouping, span);
	if (span->thread && !span->recursive)
		*ARRAY_APPEND(thread->extents, thread->count) = (struct extent){
			.start_ns = span->start_ns,
			.end_ns = span->end_ns,
			.row = row - grouping->table->rows,
		};
	return 0;
}

static int outermost_first(const void *left, const void *right)
{
	const struct extent *a = left, *b = right;

	return compare_u64(a->start_ns, b->start_ns) ?: compare_u64(b->end_ns, a->end_ns);
}

static void nest_extents(struct thread_extents *thread)
{
	struct extent *extents = thread->extents;

	if (thread->count)
		qsort(extents, thread->count, sizeof(*extents), outermost_first);
	for (unsigned int i = 1; i < thread->count; i++) {
		unsigned int parent = i;

		while (parent && extents[parent - 1].end_ns <= extents[i].start_ns)
			parent = extents[parent - 1].parent;
		extents[i].parent = parent;
	}
}

static void region_sample(const struct stored_sample *sample, void *data)
{
	struct grouping *grouping = data;
	const struct thread_extents *thread = &grouping->threads[sample->thread];
	size_t at = count_up_to(thread->extents, thread->count, sizeof(struct extent),
				sample->time_ns);

	while (at) {
		const struct extent *extent = &thread->extents[at - 1];

		if (sample->time_ns < extent->end_ns)
			row_histogram(grouping->table, &grouping->table->rows[extent->row])[sample->cell]++;
		at = extent->parent;
	}
}

void query_sampled_regions(struct capture_table *table, const struct capture_window *window)
{
	struct capture *capture = table->capture;
	struct grouping grouping = { .table = table, .window = *window };
	struct capture_window earlier = *window;

	/* A span that began before the window still holds samples inside it. */
	earlier.from_ns = 0;
	grouping.threads = xcalloc(capture->nr_tasks, sizeof(*grouping.threads));
	capture_spans(capture, &earlier, keep_span, &grouping);
	for (unsigned int i = 0; i < capture->nr_tasks; i++)
		nest_extents(&grouping.threads[i]);
	if (table->nr_rows)
		walk_samples(capture, window, region_sample, &grouping);
	histograms_finish(table, window, false);
	for (unsigned int i = 0; i < capture->nr_tasks; i++)
		free(grouping.threads[i].extents);
	free(grouping.threads);
	index_free(&grouping.rows);
}

struct framing {
	struct capture_frames *frames;
	uint64_t *times, sum_ns, to_ns;
};

static int keep_frame(const struct capture_span *span, void *data)
{
	struct framing *framing = data;
	struct capture_frames *frames = framing->frames;
	struct capture_window *window = &frames->window;

	if (span->unfinished || span->recursive || span->end_ns > framing->to_ns ||
	    strcmp(span->name, FRAME) != 0)
		return 0;
	window->from_ns = frames->count ? MIN(window->from_ns, span->start_ns) : span->start_ns;
	window->to_ns = frames->count ? MAX(window->to_ns, span->end_ns) : span->end_ns;
	*ARRAY_APPEND(framing->times, frames->count) = span->end_ns - span->start_ns;
	framing->sum_ns += span->end_ns - span->start_ns;
	return 0;
}

int capture_frames(struct capture *capture, const struct capture_window *window,
		   struct capture_frames *frames)
{
	struct capture_window part = reader_window(window);
	struct framing framing = { .frames = frames, .to_ns = part.to_ns };
	const uint64_t *times;
	uint64_t count;
	int error;

	*frames = (struct capture_frames){ .window = part };
	error = capture_spans(capture, &part, keep_frame, &framing);
	count = frames->count;
	times = framing.times;
	if (times) {
		sort_by_key(framing.times, count, sizeof(*times));
		frames->mean_ns = framing.sum_ns / count;
		frames->median_ns = (times[(count - 1) / 2] + times[count / 2]) / 2;
		/* By nearest rank, so that it is a frame that happened. */
		frames->p99_ns = times[(99 * count + 99) / 100 - 1];
		frames->max_ns = times[count - 1];
	}
	free(framing.times);
	return error;
}
