// SPDX-License-Identifier: GPL-2.0
/* Turns the back ends' rows of running totals into tasks, their gains and the total. */
#include <stdlib.h>

#include "backend.h"

/* This is the cookie of each of a task's rows, of which a back end has at most one. */
struct shared_task {
	struct task task;
	unsigned int nr_rows;
	/* The back end that reported it first. */
	const struct backend *first;
	/* Its counts at source_rebase(), and whether it had ended by then. */
	struct counts *base;
	bool gone;
};

/* Returns the entry that @backend has for a process or a sum, or NULL. */
static struct invpkg_entry *entry_in(const struct backend *backend, const struct shared_task *task)
{
	struct invpkg_entry *entry = invpkg_table_find(backend->rows, NULL, &task->task.row);

	return entry && entry->cookie == task ? entry : NULL;
}

/* A thread's id means nothing outside its back end, so only processes and sums are shared. */
static struct shared_task *find_task(const struct backend *backend, const struct invpkg_row *row)
{
	for_each_backend(backend->source, other) {
		struct invpkg_entry *entry =
			other == backend ? NULL : invpkg_table_find(other->rows, NULL, row);

		if (entry && !(entry->row->flags & INVPKG_ROW_FINAL))
			return entry->cookie;
	}
	return NULL;
}

static struct shared_task *hold_task(const struct backend *backend,
				     const struct invpkg_entry *entry, const struct invpkg_row *row)
{
	const struct shared_task *process = entry->process ? entry->process->cookie : NULL;
	struct shared_task *task = process ? NULL : find_task(backend, row);

	if (!task) {
		task = xcalloc(1, sizeof(*task));
		task->task.id = ++backend->source->last_id;
		task->task.process_id = (process ?: task)->task.id;
		task->first = backend;
	}
	task->nr_rows++;
	return task;
}

void backend_release(void *cookie)
{
	struct shared_task *task = cookie;

	if (--task->nr_rows)
		return;
	free(task->base);
	free(task);
}

/* A task has ended only when every back end has given its final row. */
static void describe_task(struct shared_task *task, const struct backend *backend,
			  const struct invpkg_row *row)
{
	task->task.row = *row;
	if (task->nr_rows == 1)
		return;
	for_each_backend(backend->source, other) {
		const struct invpkg_entry *entry = other == backend ? NULL : entry_in(other, task);

		if (entry && !(entry->row->flags & INVPKG_ROW_FINAL))
			task->task.row.flags &= ~INVPKG_ROW_FINAL;
	}
}

/* From @submitted on, a GPU block's header is all sums, but for the word that locates the queues. */
static void add_gpu_times(struct invpkg_gpu_block *sum, const struct invpkg_row *before,
			  const struct invpkg_row *row)
{
	const struct invpkg_gpu_block *old = before ? invpkg_row_gpu(before) : NULL;
	const struct invpkg_gpu_block *new = invpkg_row_gpu(row);

	/* The times of a process that the access rules hide are only an upper bound. */
	if (!new || new->lost_ns[INVPKG_GPU_LOST_DENIED])
		return;
	for (size_t at = offsetof(struct invpkg_gpu_block, submitted);
	     at < sizeof(*sum) && at < new->header_size; at += sizeof(__u64)) {
		if (at == offsetof(struct invpkg_gpu_block, nr_queues))
			continue;
		*(__u64 *)((char *)sum + at) += *(const __u64 *)((const char *)new + at) -
						(old ? *(const __u64 *)((const char *)old + at) : 0);
	}
}

/*
 * An overlap on the GPU stands in the row of each process that took part, so
 * the total takes it from the one row where it stands once.
 */
static void add_to_total(const struct backend *backend, const struct invpkg_row *before,
			 const struct invpkg_row *row, struct counts *gain)
{
	bool whole_gpu = row->kind == INVPKG_ROW_GPU_SHARED;
	struct source *source = backend->source;

	if (whole_gpu && !backend->sees_whole_gpu)
		return;
	if (whole_gpu == backend->sees_whole_gpu) {
		add_gpu_times(&source->gpu, before, row);
	} else {
		for (unsigned int slot = 0; slot < gain->plan->nr_slots; slot++)
			counts_cell(gain, slot, 0)->shared = 0;
	}
	counts_add(source->total, gain);
}

static void find_gain(const struct backend *backend, const struct invpkg_row *before,
		      const struct invpkg_row *row)
{
	struct source *source = backend->source;

	if (before == row) {
		counts_init(source->gain, source->plan);
		return;
	}
	backend->ops->to_counts(backend, row, source->gain);
	if (before) {
		backend->ops->to_counts(backend, before, source->earlier);
		counts_subtract(source->gain, source->earlier);
	}
}

void backend_report(const struct invpkg_row *before, const struct invpkg_row *row, void **cookie,
		    void *data)
{
	const struct backend *backend = data;
	struct source *source = backend->source;
	bool is_task = row_kind_name(row);
	bool adds = row->kind == INVPKG_ROW_GPU_SHARED || (is_task && row->kind != INVPKG_ROW_THREAD);
	struct shared_task *task = *cookie ?: hold_task(backend, invpkg_entry_of_cookie(cookie), row);

	*cookie = task;
	describe_task(task, backend, row);
	source->flags |= row->flags;
	if (adds || source->config.changed)
		find_gain(backend, before, row);
	if (is_task && source->config.changed)
		source->config.changed(&task->task, source->gain, source->config.data);
	if (adds)
		add_to_total(backend, before, row, source->gain);
}

/* @counts holds all that the back ends have counted for @task, and may be overwritten. */
typedef void visit_fn(struct shared_task *task, struct counts *counts, void *data);

static void visit_process(struct source *source, struct shared_task *process, visit_fn *visit,
			  void *data)
{
	const struct backend *first = process->first;
	const struct invpkg_entry *entry, *thread;

	first->ops->to_counts(first, entry_in(first, process)->row, source->gain);
	for_each_backend(source, backend) {
		entry = backend == first ? NULL : entry_in(backend, process);
		if (entry) {
			backend->ops->to_counts(backend, entry->row, source->earlier);
			counts_add(source->gain, source->earlier);
		}
	}
	visit(process, source->gain, data);

	for_each_backend(source, backend) {
		entry = entry_in(backend, process);
		if (!entry)
			continue;
		TAILQ_FOREACH(thread, &entry->threads, link) {
			backend->ops->to_counts(backend, thread->row, source->gain);
			visit(thread->cookie, source->gain, data);
		}
	}
}

static int by_birth(const void *left, const void *right)
{
	const struct invpkg_row *a = &(*(struct shared_task *const *)left)->task.row;
	const struct invpkg_row *b = &(*(struct shared_task *const *)right)->task.row;

	if (a->kind != b->kind)
		return a->kind - b->kind;
	if (a->start_ns != b->start_ns)
		return a->start_ns < b->start_ns ? -1 : 1;
	return (a->id > b->id) - (a->id < b->id);
}

static void visit_tasks(struct source *source, visit_fn *visit, void *data)
{
	for_each_backend(source, backend) {
		struct shared_task **processes = NULL;
		const struct invpkg_entry *entry;
		size_t count = 0;

		TAILQ_FOREACH(entry, &backend->rows->processes, link) {
			struct shared_task *task = entry->cookie;

			if (task->first == backend && row_kind_name(entry->row))
				*ARRAY_APPEND(processes, count) = task;
		}
		if (count)
			qsort(processes, count, sizeof(struct shared_task *), by_birth);
		for (size_t i = 0; i < count; i++)
			visit_process(source, processes[i], visit, data);
		free(processes);
	}
}

static void rebase_task(struct shared_task *task, struct counts *counts, void *data)
{
	free(task->base);
	task->base = counts_dup(counts);
	task->gone = task->task.row.flags & INVPKG_ROW_FINAL;
}

void source_rebase(struct source *source)
{
	visit_tasks(source, rebase_task, NULL);
	counts_init(source->total, source->plan);
	source->gpu = (struct invpkg_gpu_block){};
	source->start_ns = source->time_ns;
}

uint64_t source_start_ns(const struct source *source)
{
	return source->start_ns ?: source->target->start_ns;
}

uint64_t source_elapsed_ns(const struct source *source)
{
	uint64_t start_ns = source_start_ns(source);

	return source->time_ns > start_ns ? source->time_ns - start_ns : 0;
}

struct listing {
	source_task_fn *fn;
	void *data;
	uint64_t elapsed_ns;
};

static void list_task(struct shared_task *task, struct counts *counts, void *data)
{
	const struct listing *listing = data;

	if (task->gone)
		return;
	if (task->base)
		counts_subtract(counts, task->base);
	counts_set_duration(counts, listing->elapsed_ns);
	listing->fn(&task->task, counts, listing->data);
}

void source_for_each(struct source *source, source_task_fn *fn, void *data)
{
	visit_tasks(source, list_task, &(struct listing){ fn, data, source_elapsed_ns(source) });
}
