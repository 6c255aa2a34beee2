// SPDX-License-Identifier: GPL-2.0
/* Turns the back ends' rows of running totals into tasks, their gains and the total. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "backend.h"
#include "metrics/overlap.h"

/* This is the cookie of each of a task's rows, of which a back end has at most one. */
struct shared_task {
	struct task task;
	unsigned int nr_rows;
	/* The back end that reported it first. */
	const struct backend *first;
	/* Its counts at source_rebase(), and whether it had ended by then. */
	struct counts *base;
	bool gone;
	/* All that backend_credit() has given it, or NULL. */
	struct counts *credited;
	/* It is among the source's open processes, and its rows have ended. */
	bool open, ending;
	struct shared_task *next_open;
};

/* Returns the entry that @backend has for a process or a sum, or NULL. */
static struct invpkg_entry *entry_in(const struct backend *backend, const struct shared_task *task)
{
	struct invpkg_entry *entry =
		backend->by_pid ? NULL : invpkg_table_find(backend->rows, NULL, &task->task.row);

	return entry && entry->cookie == task ? entry : NULL;
}

/* A thread's id means nothing outside its back end, so only processes and sums are shared. */
static struct shared_task *find_task(const struct backend *backend, const struct invpkg_row *row)
{
	for_each_backend(backend->source, other) {
		struct invpkg_entry *entry = other == backend || other->by_pid ?
					     NULL : invpkg_table_find(other->rows, NULL, row);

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
	free(task->credited);
	free(task->base);
	free(task);
}

/* A task has ended only when every back end has given its final row. */
static void describe_task(struct shared_task *task, const struct backend *backend,
			  const struct invpkg_row *row)
{
	task->task.row = *row;
	task->task.row.command_offset = 0;
	task->task.row.flags &= ~INVPKG_ROW_SOLE_THREAD;
	task->task.command = invpkg_row_command(row);
	if (task->nr_rows == 1)
		return;
	for_each_backend(backend->source, other) {
		const struct invpkg_entry *entry = other == backend ? NULL : entry_in(other, task);

		if (entry && !(entry->row->flags & INVPKG_ROW_FINAL))
			task->task.row.flags &= ~INVPKG_ROW_FINAL;
	}
}

/* A process's last change waits until the back ends that know it by pid have been read. */
static void keep_open(struct source *source, struct shared_task *task)
{
	task->ending = task->task.row.flags & INVPKG_ROW_FINAL;
	task->task.row.flags &= ~INVPKG_ROW_FINAL;
	if (task->open)
		return;
	task->open = true;
	task->nr_rows++;
	task->next_open = source->open_processes;
	source->open_processes = task;
}

void backend_doubt(struct source *source, struct cell mark)
{
	source->gpu_doubt = mark;
	source->gpu_doubt_ns = now_ns();
}

static void mark_doubted(struct source *source, struct shared_task *task)
{
	const struct invpkg_row *row = &task->task.row;
	struct counts *gain;

	if (task->credited || row->flags & INVPKG_ROW_GPU_JOBS || row->start_ns >= source->gpu_doubt_ns)
		return;
	gain = backend_blank(source);
	for (unsigned int slot = 0; slot < source->plan->nr_slots; slot++) {
		const struct event *event = source->plan->slots[slot].event;

		if (event_needs_gpu_session(event) && !event->absent)
			*counts_cell(gain, slot, 0) = source->gpu_doubt;
	}
	backend_credit(source, &task->task, gain);
}

void source_end_processes(struct source *source, bool all)
{
	struct shared_task **link = &source->open_processes, *task;

	while ((task = *link)) {
		if (!all && !task->ending) {
			link = &task->next_open;
			continue;
		}
		if (!all)
			mark_doubted(source, task);
		*link = task->next_open;
		task->open = false;
		task->task.row.flags |= INVPKG_ROW_FINAL;
		if (!all && source->config.changed)
			source->config.changed(&task->task, source->blank, source->config.data);
		backend_release(task);
	}
	if (all && source->untracked)
		backend_release(source->untracked);
}

bool backend_meet(struct source *source, pid_t pid)
{
	for_each_backend(source, backend)
		if (backend->ops->meet)
			return backend->ops->meet(backend, pid);
	return true;
}

struct task *backend_find_process(struct source *source, pid_t pid, uint64_t seen_ns)
{
	struct task *found = NULL;

	for (struct shared_task *open = source->open_processes; open; open = open->next_open) {
		const struct invpkg_row *row = &open->task.row;

		if (row->pid == pid && row->start_ns <= seen_ns &&
		    (!found || row->start_ns > found->row.start_ns))
			found = &open->task;
	}
	return found;
}

struct task *backend_untracked(struct source *source)
{
	struct shared_task *sum = source->untracked;

	if (!sum) {
		sum = xcalloc(1, sizeof(*sum));
		sum->task.id = ++source->last_id;
		sum->task.process_id = sum->task.id;
		sum->task.row.kind = INVPKG_ROW_UNTRACKED;
		sum->nr_rows = 1;
		source->untracked = sum;
	}
	return &sum->task;
}

struct counts *backend_blank(struct source *source)
{
	return memcpy(source->gain, source->blank, counts_size(source->plan));
}

static void drop_shared(struct counts *counts)
{
	for (unsigned int slot = 0; slot < counts->plan->nr_slots; slot++)
		counts_cell(counts, slot, 0)->shared = 0;
}

void backend_credit(struct source *source, struct task *task, struct counts *gain)
{
	struct shared_task *shared = (struct shared_task *)task;

	shared->credited = shared->credited ?: counts_new(source->plan);
	counts_add(shared->credited, gain);
	if (source->config.changed)
		source->config.changed(task, gain, source->config.data);
	drop_shared(gain);
	counts_add(source->total, gain);
}

/* From @submitted on, a GPU block's header is all sums, but for the word that locates the queues. */
static void add_gpu_times(struct invpkg_gpu_block *sum, const struct invpkg_row *before,
			  const struct invpkg_row *row)
{
	const struct invpkg_gpu_block *old = before ? invpkg_row_gpu(before) : NULL;
	const struct invpkg_gpu_block *new = invpkg_row_gpu(row);

	/* The times of a process whose work is hidden are only an upper bound. */
	if (!new || gpu_hidden_reason(new))
		return;
	for (size_t at = offsetof(struct invpkg_gpu_block, submitted);
	     at < sizeof(*sum) && at < new->header_size; at += sizeof(__u64)) {
		if (at == offsetof(struct invpkg_gpu_block, nr_queues))
			continue;
		*(__u64 *)((char *)sum + at) += *(const __u64 *)((const char *)new + at) -
						(old ? *(const __u64 *)((const char *)old + at) : 0);
	}
}

void backend_mark_overlap(struct source *source, const struct task *task, const struct counts *gain)
{
	if (!counts_may_overlap(gain))
		return;
	source->several_overlap |= source->overlapper && source->overlapper != task->id;
	source->overlapper = task->id;
	if (source->several_overlap)
		counts_mark_overlap(source->total);
}

static void limit_total(struct source *source, const struct counts *gain, enum event_kind kind,
			uint64_t *sum, uint64_t limit)
{
	struct cell *cell = counts_gpu_time(source->total, kind);

	if (!cell)
		return;
	*sum += counts_gpu_time(gain, kind)->value;
	cell->value = MIN(*sum, limit);
}

/*
 * The module times all measured processes as one. That is the target's own time on the GPU
 * unless another session measures others, so it is a limit, and exact for the whole system.
 */
static void remove_overlap(const struct backend *backend, const struct task *task,
			   const struct counts *gain)
{
	struct source *source = backend->source;

	if (backend->sees_whole_gpu) {
		limit_total(source, gain, EVENT_GPU_BUSY, &source->gpu_sum_ns, source->gpu.clocked_ns);
		limit_total(source, gain, EVENT_GPU_CLOCK, &source->gpu_sum_cycles,
			    source->gpu.clock_cycles);
	}
	if (!backend->sees_whole_gpu || !source->target->all)
		backend_mark_overlap(source, task, gain);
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
	if (whole_gpu == backend->sees_whole_gpu)
		add_gpu_times(&source->gpu, before, row);
	else
		drop_shared(gain);
	counts_add(source->total, gain);
}

static void add_to_cpu(struct source *source, unsigned int cpu, const struct counts *gain)
{
	if (cpu >= INVPKG_MAX_CPUS)
		return;
	source->cpus[cpu] = source->cpus[cpu] ?: counts_new(source->plan);
	counts_add(source->cpus[cpu], gain);
}

/* Where GPU work cannot be told apart, a row that has none must not read as 0. */
static inline void mark_unknown_gpu(const struct source *source, struct counts *counts)
{
	if (!source->gpu_unknown)
		return;
	for (unsigned int slot = 0; slot < counts->plan->nr_slots; slot++)
		if (event_needs_gpu_session(counts->plan->slots[slot].event))
			counts_cell(counts, slot, 0)->reason = source->gpu_unknown;
}

static void find_gain(const struct backend *backend, const struct invpkg_row *before,
		      const struct invpkg_row *row)
{
	struct source *source = backend->source;

	if (before == row)
		counts_init(source->gain, source->plan);
	else
		backend->ops->gain(backend, before, row, source->gain);
}

void backend_report(const struct invpkg_row *before, const struct invpkg_row *row, void **cookie,
		    void *data)
{
	const struct backend *backend = data;
	struct source *source = backend->source;
	bool is_task = row_kind_name(row);
	bool adds = row->kind == INVPKG_ROW_GPU_SHARED || (is_task && row->kind != INVPKG_ROW_THREAD);
	const struct invpkg_entry *entry = invpkg_entry_of_cookie(cookie);
	struct shared_task *task = *cookie ?: hold_task(backend, entry, row);

	*cookie = task;
	describe_task(task, backend, row);
	if (row->flags & INVPKG_ROW_SOLE_THREAD)
		task->task.sole_thread = TAILQ_FIRST(&entry->threads)->cookie;
	if (source->gpu_by_pid && row->kind == INVPKG_ROW_PROCESS) {
		keep_open(source, task);
		for_each_backend(source, other)
			if (other->ops->saw_row)
				other->ops->saw_row(other, &task->task, before, row);
	}
	source->flags |= row->flags;
	if (adds || source->config.changed || row->kind == INVPKG_ROW_CPU)
		find_gain(backend, before, row);
	mark_unknown_gpu(source, source->gain);
	if (is_task && source->config.changed)
		source->config.changed(&task->task, source->gain, source->config.data);
	task->task.command = NULL;
	task->task.sole_thread = NULL;
	if (row->kind == INVPKG_ROW_CPU)
		add_to_cpu(source, row->tid, source->gain);
	if (!adds || source->config.no_total)
		return;
	add_to_total(backend, before, row, source->gain);
	if (row->gpu_offset && !source->gpu_by_pid)
		remove_overlap(backend, &task->task, source->gain);
}

/* @counts holds all that the back ends have counted for @task, and may be overwritten. */
typedef void visit_fn(struct shared_task *task, struct counts *counts, void *data);

static void visit_process(struct source *source, struct shared_task *process, visit_fn *visit,
			  void *data)
{
	const struct backend *first = process->first;
	const struct invpkg_entry *entry, *thread;

	first->ops->gain(first, NULL, entry_in(first, process)->row, source->gain);
	for_each_backend(source, backend) {
		entry = backend == first ? NULL : entry_in(backend, process);
		if (entry) {
			backend->ops->gain(backend, NULL, entry->row, source->earlier);
			counts_add(source->gain, source->earlier);
		}
	}
	mark_unknown_gpu(source, source->gain);
	if (process->credited)
		counts_add(source->gain, process->credited);
	process->task.command = invpkg_row_command(entry_in(first, process)->row);
	visit(process, source->gain, data);
	process->task.command = NULL;

	for_each_backend(source, backend) {
		entry = entry_in(backend, process);
		if (!entry)
			continue;
		TAILQ_FOREACH(thread, &entry->threads, link) {
			backend->ops->gain(backend, NULL, thread->row, source->gain);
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

		if (backend->by_pid)
			continue;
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
	if (source->untracked && source->untracked->credited) {
		counts_add(backend_blank(source), source->untracked->credited);
		visit(source->untracked, source->gain, data);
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
	for (unsigned int cpu = 0; cpu < INVPKG_MAX_CPUS; cpu++)
		if (source->cpus[cpu])
			counts_init(source->cpus[cpu], source->plan);
	source->gpu = (struct invpkg_gpu_block){};
	source->gpu_sum_ns = 0;
	source->gpu_sum_cycles = 0;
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
