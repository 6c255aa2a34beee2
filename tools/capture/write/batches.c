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

static void pack_repeat(struct buffer *out, unsigned int task)
{
	pack(out, (uint64_t)task << POINT_FLAG_BITS | POINT_REPEATS);
}

/* Returns false if there was nothing to pack. */
static inline bool pack_point(struct writer *writer, struct buffer *out, unsigned int task,
			      const struct counts *counts)
{
	struct buffer *cells = &writer->cells[writer->next_cells], *last = &writer->cells[!writer->next_cells];
	uint8_t *at;

	cells->size = 0;
	cells_pack(cells, counts, reason_id, writer);
	if (!cells->size)
		return false;
	/* A process and its only busy thread have the same cells, which are stored once. */
	if (last->size == cells->size && !memcmp(cells->data, last->data, cells->size)) {
		pack_repeat(out, task);
		return true;
	}
	at = buffer_reserve(out, 2 * VARINT_MAX + cells->size);
	at = put_varint(put_varint(at, (uint64_t)task << POINT_FLAG_BITS), cells->size);
	out->size = (uint8_t *)mempcpy(at, cells->data, cells->size) - out->data;
	writer->next_cells = !writer->next_cells;
	return true;
}

static void forget_last_point(struct writer *writer)
{
	writer->cells[!writer->next_cells].size = 0;
}

/* Returns true if that was the first thing to be added. */
static inline bool add_to(struct counts **sum, const struct counts *change)
{
	if (*sum) {
		counts_add(*sum, change);
		return false;
	}
	*sum = counts_dup(change);
	return true;
}

static inline void add_to_sum(struct writer *writer, unsigned int task, const struct counts *change)
{
	if (add_to(&writer->tasks[task - 1].sum, change))
		*ARRAY_APPEND(writer->summed, writer->nr_summed) = task;
}

/* Gives each sole thread and its process what was summed once for both. */
static void share_sole_sums(struct writer *writer)
{
	for (unsigned int i = 0; i < writer->nr_sole; i++) {
		struct written_task *thread = &writer->tasks[writer->sole[i] - 1];

		add_to_sum(writer, thread->process, thread->sole_sum);
		add_to_sum(writer, writer->sole[i], thread->sole_sum);
		free(thread->sole_sum);
		thread->sole_sum = NULL;
	}
	writer->nr_sole = 0;
}

static void flush_timeline(struct writer *writer)
{
	struct batch *batch = &writer->timeline;
	struct buffer sums = {};

	if (!batch->count)
		return;
	forget_last_point(writer);
	share_sole_sums(writer);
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
	/* Most intervals are as long as the last, so that much room is left for the length. */
	writer->length_offset = batch->data.size;
	buffer_reserve(&batch->data, writer->length_size);
	batch->data.size += writer->length_size;
	forget_last_point(writer);
}

/* An interval's length stands before its points, which move if it does not fill its room. */
inline void writer_end_interval(struct writer *writer, uint64_t end_ns)
{
	struct buffer *data = &writer->timeline.data;
	uint64_t length_ns = MAX(writer->end_ns, end_ns) - writer->end_ns;
	size_t size = varint_size(length_ns), start = writer->length_offset;

	if (size != writer->length_size) {
		size_t points = data->size - start - writer->length_size;

		buffer_reserve(data, size);
		memmove(data->data + start + size, data->data + start + writer->length_size, points);
		data->size = start + size + points;
		writer->length_size = size;
	}
	put_varint(data->data + start, length_ns);
	writer->end_ns += length_ns;
}

void writer_interval(struct writer *writer, uint64_t end_ns)
{
	writer_begin_interval(writer);
	writer_end_interval(writer, end_ns);
}

void writer_point(struct writer *writer, unsigned int task, const struct counts *change)
{
	if (pack_point(writer, &writer->timeline.data, task, change))
		add_to_sum(writer, task, change);
}

void writer_sole_point(struct writer *writer, unsigned int thread, const struct counts *change)
{
	struct written_task *task = &writer->tasks[thread - 1];

	if (!pack_point(writer, &writer->timeline.data, task->process, change))
		return;
	pack_repeat(&writer->timeline.data, thread);
	if (add_to(&task->sole_sum, change))
		*ARRAY_APPEND(writer->sole, writer->nr_sole) = thread;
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
	free(writer->cells[0].data);
	free(writer->cells[1].data);
	free(writer->summed);
	free(writer->sole);
	index_free(&writer->reasons);
}
