// SPDX-License-Identifier: GPL-2.0
/*
 * Packs the timeline, samples, spans and jobs into batches, each of which is one row of a
 * table. A row for each item would be 50 times slower to read.
 */
#include "private.h"

/* A batch ends at this size, because a reader holds a whole batch in memory. */
#define BATCH_SIZE	(1 << 20)

static void batch_add(struct batch *batch, uint64_t start_ns)
{
	batch->first_ns = batch->count ? MIN(batch->first_ns, start_ns) : start_ns;
	batch->last_ns = MAX(batch->last_ns, start_ns);
	batch->previous_ns = start_ns;
	batch->count++;
}

static void batch_clear(struct batch *batch)
{
	batch->data.size = 0;
	*batch = (struct batch){ .data = batch->data };
}

static void batch_flush(struct writer *writer, struct batch *batch, const char *sql)
{
	if (batch->count)
		committer_add(writer->file, sql, "lllb", batch->first_ns, batch->last_ns, batch->count,
			      &batch->data);
	batch_clear(batch);
}

static void flush_samples(struct writer *writer)
{
	batch_flush(writer, &writer->samples, "INSERT INTO samples VALUES (?, ?, ?, ?)");
}

static void flush_spans(struct writer *writer)
{
	batch_flush(writer, &writer->spans, "INSERT INTO spans VALUES (?, ?, ?, ?)");
}

static void flush_jobs(struct writer *writer)
{
	batch_flush(writer, &writer->jobs, "INSERT INTO gpu_jobs VALUES (?, ?, ?, ?)");
}

static unsigned int reason_id(void *data, const char *reason)
{
	struct writer *writer = data;
	unsigned int id = index_get(&writer->reasons, 0, (uintptr_t)reason);

	if (!id) {
		id = writer_name(writer, reason);
		index_set(&writer->reasons, 0, (uintptr_t)reason, id);
	}
	return id;
}

/* Returns false if there was nothing to pack. */
static inline bool pack_point(struct writer *writer, struct buffer *out, unsigned int task,
		       const struct counts *counts)
{
	size_t size = plan_nr_cells(counts->plan) * sizeof(struct cell);
	struct buffer *cells = &writer->cells, *last = &writer->last_cells;

	/* A process and its only busy thread have the same cells, which are stored once. */
	if (last->size && !memcmp(counts->cells, last->data, size)) {
		pack(out, (uint64_t)task << POINT_FLAG_BITS | POINT_REPEATS);
		return true;
	}
	cells->size = 0;
	cells_pack(cells, counts, reason_id, writer);
	if (!cells->size)
		return false;
	pack(out, (uint64_t)task << POINT_FLAG_BITS);
	pack(out, cells->size);
	buffer_append(out, cells->data, cells->size);
	last->size = 0;
	buffer_append(last, counts->cells, size);
	return true;
}

static void flush_timeline(struct writer *writer)
{
	struct batch *batch = &writer->timeline;
	struct buffer sums = {};

	if (!batch->count)
		return;
	writer->last_cells.size = 0;
	for (unsigned int i = 0; i < writer->nr_summed; i++) {
		unsigned int id = writer->summed[i];
		struct written_task *task = &writer->tasks[id - 1];

		pack_point(writer, &sums, id, task->sum);
		writer_add_total(writer, id, task->sum);
		free(task->sum);
		task->sum = NULL;
	}
	writer->nr_summed = 0;
	committer_add(writer->file, "INSERT INTO timeline VALUES (?, ?, ?, ?, ?)", "lllbb", batch->first_ns,
		      batch->last_ns, writer->end_ns, &sums, &batch->data);
	free(sums.data);
	batch_clear(batch);
}

inline void writer_begin_interval(struct writer *writer)
{
	struct batch *batch = &writer->timeline;
	uint64_t start_ns = writer->end_ns;

	if (batch->data.size >= BATCH_SIZE ||
	    start_ns / writer->batch_ns != batch->first_ns / writer->batch_ns)
		flush_timeline(writer);
	/* No task has the id 0, so that ends the last interval's points. */
	if (batch->count)
		pack(&batch->data, 0);
	batch_add(batch, start_ns);
	writer->length_offset = batch->data.size;
	writer->last_cells.size = 0;
}

/* An interval's length stands before its points, which move to make room for it. */
inline void writer_end_interval(struct writer *writer, uint64_t end_ns)
{
	struct buffer *data = &writer->timeline.data;
	uint64_t length_ns = MAX(writer->end_ns, end_ns) - writer->end_ns;
	size_t size = varint_size(length_ns), points = data->size - writer->length_offset;
	uint8_t *at = buffer_reserve(data, size) - points;

	if (points)
		memmove(at + size, at, points);
	put_varint(at, length_ns);
	data->size += size;
	writer->end_ns += length_ns;
}

void writer_interval(struct writer *writer, uint64_t end_ns)
{
	writer_begin_interval(writer);
	writer_end_interval(writer, end_ns);
}

void writer_point(struct writer *writer, unsigned int task, const struct counts *change)
{
	struct counts **sum = &writer->tasks[task - 1].sum;

	if (!pack_point(writer, &writer->timeline.data, task, change))
		return;
	if (*sum) {
		counts_add(*sum, change);
		return;
	}
	*sum = counts_dup(change);
	*ARRAY_APPEND(writer->summed, writer->nr_summed) = task;
}

void writer_sample(struct writer *writer, const struct sample *sample)
{
	struct batch *batch = &writer->samples;

	pack_difference(&batch->data, sample->time_ns, batch->previous_ns);
	pack(&batch->data, sample->thread);
	pack(&batch->data,
	     sample->slot * writer->plans.sampled->machine.nr_core_types + sample->core);
	pack(&batch->data, sample->stack);
	batch_add(batch, sample->time_ns);
	if (batch->data.size >= BATCH_SIZE)
		flush_samples(writer);
}

void writer_span(struct writer *writer, const struct capture_span *span)
{
	struct batch *batch = &writer->spans;
	bool counted = span->values && writer->plans.regions;

	pack_difference(&batch->data, span->start_ns, batch->previous_ns);
	pack(&batch->data, span->end_ns - span->start_ns);
	pack(&batch->data, span->thread);
	pack(&batch->data, writer_name(writer, span->name));
	pack(&batch->data, span->depth << SPAN_FLAG_BITS | (counted ? SPAN_COUNTED : 0) |
			   (span->unfinished ? SPAN_UNFINISHED : 0) |
			   (span->recursive ? SPAN_RECURSIVE : 0));
	for (unsigned int i = 0; counted && i < writer->plans.regions->nr_slots; i++)
		pack(&batch->data, span->values[i]);
	batch_add(batch, span->start_ns);
	if (batch->data.size >= BATCH_SIZE)
		flush_spans(writer);
}

void writer_job(struct writer *writer, const struct capture_job *job)
{
	struct batch *batch = &writer->jobs;

	pack_difference(&batch->data, job->queued_ns, batch->previous_ns);
	pack(&batch->data, job->start_ns - job->queued_ns);
	pack(&batch->data, job->end_ns - job->start_ns);
	pack(&batch->data, job->process);
	pack(&batch->data, (uint64_t)job->queue << 1 | job->failed);
	batch_add(batch, job->queued_ns);
	if (batch->data.size >= BATCH_SIZE)
		flush_jobs(writer);
}

void writer_flush_batches(struct writer *writer)
{
	flush_timeline(writer);
	flush_samples(writer);
	flush_spans(writer);
	flush_jobs(writer);
}

void writer_free_batches(struct writer *writer)
{
	free(writer->timeline.data.data);
	free(writer->samples.data.data);
	free(writer->spans.data.data);
	free(writer->jobs.data.data);
	free(writer->cells.data);
	free(writer->last_cells.data);
	free(writer->summed);
	index_free(&writer->reasons);
}
