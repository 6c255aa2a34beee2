// SPDX-License-Identifier: GPL-2.0
/* Writes each interval with its tasks, GPU jobs and gaps, and now and then all the rest. */
#include "capture/format/pack.h"
#include "capture/sample/catcher.h"
#include "interval_writer.h"
#include "metrics/overlap.h"

/* How often we wake. Stacks and regions fill their rings sooner than all else does. */
#define WAKE_NS		(WRITER_BATCH_NS / 2)
#define QUICK_WAKE_NS	(WRITER_BATCH_NS / 4)
/*
 * With samples the first sleep is short, to learn early whether the target's threads are
 * short-lived. Each later one lasts EARLY_GROWTH times as long as the recording has so far.
 */
#define FIRST_WAKE_NS	(10 * NSEC_PER_MSEC)
#define EARLY_GROWTH	3
/* Those first wakes come too soon to read the sensors again. */
#define EARLY_NS	(50 * NSEC_PER_MSEC)
/* A commit costs as much as hundreds of intervals do. */
#define COMMIT_NS	(4 * WRITER_BATCH_NS)

struct job_queue {
	unsigned int number;
	uint64_t end_ns;
};

struct interval_writer {
	struct interval_writer_parts parts;
	struct sampler_catcher *catcher;
	size_t counts_size;
	bool counts_gpu, failed;
	/* The sampler needs to know when each thread was counted. */
	bool notes_runs;

	/* The writer has begun the interval under way. */
	bool begun;
	/* These wait for its end: the struct task and counts of new or changed tasks, and its jobs. */
	struct buffer changes, jobs;
	uint64_t end_ns, batched_ns, committed_ns;

	/* What the source had at the end of the last interval. */
	struct counts *total;
	uint64_t gpu_off_ns, lost_jobs;

	/* The GPU's queues, by the module's number for each plus one, and how many a process has. */
	struct job_queue *queues;
	unsigned int nr_queues;
	struct index queue_index, queues_of_process;
};

static void begin_interval(struct interval_writer *intervals)
{
	if (!intervals->begun)
		writer_begin_interval(intervals->parts.writer);
	intervals->begun = true;
}

static void note_run(struct interval_writer *intervals, unsigned int thread, const struct counts *gain)
{
	if (intervals->notes_runs && counts_rank(gain) > 0)
		task_table_note_run(intervals->parts.tasks, thread);
}

static void write_point(struct interval_writer *intervals, unsigned int id, const struct task *task,
			const struct counts *gain)
{
	writer_point(intervals->parts.writer, id, gain);
	if (task->row.kind == INVPKG_ROW_THREAD)
		note_run(intervals, id, gain);
}

/* A new or changed task is written with the time of the interval's end, which is still unknown. */
static noinline void put_off(struct interval_writer *intervals, const struct task *task,
			     const struct counts *gain)
{
	struct task copy = *task;

	copy.command = task->command ? xstrdup(task->command) : NULL;
	buffer_append(&intervals->changes, &copy, sizeof(copy));
	buffer_append(&intervals->changes, gain, intervals->counts_size);
}

static void take_change(struct interval_writer *intervals, struct task *task, const struct counts *gain)
{
	unsigned int id = task_table_current(intervals->parts.tasks, task);

	if (id)
		write_point(intervals, id, task, gain);
	else
		put_off(intervals, task, gain);
}

void interval_writer_task(struct interval_writer *intervals, struct task *task,
			  const struct counts *gain)
{
	/* The file never has a thread without its process. */
	unsigned int thread = task->sole_thread ?
			      task_table_current(intervals->parts.tasks, task->sole_thread) : 0;

	begin_interval(intervals);
	if (thread) {
		writer_sole_point(intervals->parts.writer, thread, gain);
		note_run(intervals, thread, gain);
		return;
	}
	take_change(intervals, task, gain);
	if (task->sole_thread)
		take_change(intervals, task->sole_thread, gain);
}

void interval_writer_job(struct interval_writer *intervals, const struct invpkg_gpu_job *job)
{
	buffer_append(&intervals->jobs, job, sizeof(*job));
}

/* Records the GPU's busy time and shared counts from the source's total, where overlaps stand once. */
static void take_gpu_overlap(struct interval_writer *intervals)
{
	struct task overlap = { .row.kind = INVPKG_ROW_GPU_SHARED };
	struct counts *total = intervals->parts.source->total, *change = NULL;

	for (unsigned int slot = 0; slot < total->plan->nr_slots; slot++) {
		struct cell *now = counts_cell(total, slot, 0), *last = counts_cell(intervals->total, slot, 0);
		bool timed = event_is_gpu_time(total->plan->slots[slot].event) &&
			     (now->run != last->run || now->value != last->value);
		struct cell *cell;

		if (now->shared == last->shared && !timed)
			continue;
		change = change ?: counts_new(total->plan);
		cell = counts_cell(change, slot, 0);
		cell->shared = now->shared - last->shared;
		if (timed) {
			cell->value = now->value - last->value;
			cell->counted = now->counted - last->counted;
			cell->run = now->run - last->run;
			cell->reason = cell->counted < cell->run ? now->reason : NULL;
		}
		*last = *now;
	}
	if (change)
		interval_writer_task(intervals, &overlap, change);
	free(change);
}

static void write_changes(struct interval_writer *intervals, uint64_t end_ns)
{
	const struct interval_writer_parts *parts = &intervals->parts;

	for (size_t at = 0; at < intervals->changes.size;
	     at += sizeof(struct task) + intervals->counts_size) {
		const struct task *task = (const void *)(intervals->changes.data + at);
		unsigned int id = task_table_update(parts->tasks, parts->writer, task, end_ns);

		write_point(intervals, id, task, (const struct counts *)(task + 1));
		free((char *)task->command);
	}
	intervals->changes.size = 0;
}

static struct job_queue *queue_of(struct interval_writer *intervals, unsigned int process,
				  uint64_t context)
{
	unsigned int index = index_get(&intervals->queue_index, process, context), number;

	if (index)
		return &intervals->queues[index - 1];
	number = index_get(&intervals->queues_of_process, 0, process);
	index_set(&intervals->queues_of_process, 0, process, number + 1);
	*ARRAY_APPEND(intervals->queues, intervals->nr_queues) = (struct job_queue){ .number = number };
	index_set(&intervals->queue_index, process, context, intervals->nr_queues);
	return &intervals->queues[intervals->nr_queues - 1];
}

static void write_job(struct interval_writer *intervals, const struct invpkg_gpu_job *ended)
{
	const struct task_table *tasks = intervals->parts.tasks;
	struct capture_job job = {
		.queued_ns = task_table_time(tasks, ended->queued_ns),
		.end_ns = task_table_time(tasks, ended->ended_ns),
		.failed = ended->flags & INVPKG_GPU_JOB_FAILED,
	};
	struct job_queue *queue;

	job.process = task_table_find(tasks, ended->pid, 0, job.queued_ns);
	if (!job.process)
		return;
	/* A driver takes the next job of a queue before the last has ended. */
	queue = queue_of(intervals, job.process, ended->context);
	job.start_ns = MIN(MAX(task_table_time(tasks, ended->started_ns), queue->end_ns), job.end_ns);
	job.queue = queue->number;
	queue->end_ns = job.end_ns;
	writer_job(intervals->parts.writer, &job);
}

static void add_gap(struct interval_writer *intervals, enum gap_kind kind, uint64_t start_ns,
		    uint64_t end_ns, uint64_t count)
{
	writer_gap(intervals->parts.writer, &(struct capture_gap){ kind, start_ns, end_ns, count });
}

static void write_gaps(struct interval_writer *intervals, uint64_t end_ns)
{
	const struct source *source = intervals->parts.source;
	uint64_t start_ns = intervals->end_ns, off_ns = source->gpu.off_ns - intervals->gpu_off_ns;

	if (source->merged)
		add_gap(intervals, source->merged & INVPKG_INTERVAL_FULL ? GAP_MERGED_FULL : GAP_MERGED_LATE,
			start_ns, end_ns, howmany(end_ns - start_ns, source->config.step_ns));
	if (source->lost_jobs != intervals->lost_jobs)
		add_gap(intervals, GAP_LOST_JOBS, start_ns, end_ns, source->lost_jobs - intervals->lost_jobs);
	/* The module tells of time with no power at a read, and when the GPU has just woken. */
	if (off_ns)
		add_gap(intervals, GAP_GPU_OFF, end_ns - MIN(off_ns, end_ns), end_ns, 1);
	intervals->lost_jobs = source->lost_jobs;
	intervals->gpu_off_ns = source->gpu.off_ns;
}

static void set_wake(struct interval_writer *intervals)
{
	const struct interval_writer_parts *parts = &intervals->parts;
	bool quick = parts->regions->used || (parts->sampler && sampler_takes_stacks(parts->sampler));
	uint64_t wake_ns = quick ? QUICK_WAKE_NS : WAKE_NS;

	if (parts->sampler)
		wake_ns = MIN(wake_ns, MAX(EARLY_GROWTH * intervals->end_ns, FIRST_WAKE_NS));
	parts->source->config.wake_ns = wake_ns;
}

static void write_the_rest(struct interval_writer *intervals, bool last)
{
	const struct interval_writer_parts *parts = &intervals->parts;
	uint64_t until_ns = parts->tasks->start_ns + intervals->end_ns;
	bool ends_batch = intervals->end_ns / WRITER_BATCH_NS != intervals->batched_ns / WRITER_BATCH_NS;
	pid_t pid;

	if (parts->sampler) {
		sampler_catch_files(intervals->catcher);
		sampler_drain(parts->sampler, last ? now_ns() : until_ns);
		task_table_forget_runs(parts->tasks);
	}
	if (parts->sampler && !last)
		sampler_widen(parts->sampler, until_ns);
	while ((pid = task_table_take_ended(parts->tasks)))
		if (parts->sampler)
			sampler_forget(parts->sampler, pid);
	regions_drain(parts->regions, parts->writer, parts->tasks, until_ns, last);
	if (last || intervals->end_ns >= EARLY_NS)
		sensors_read(parts->sensors, task_table_time(parts->tasks, now_ns()));
	if (parts->sampler && (last || ends_batch))
		sampler_write_coverage(parts->sampler, until_ns);
	intervals->batched_ns = intervals->end_ns;
}

static void write_quiet(struct interval_writer *intervals)
{
	struct source *source = intervals->parts.source;

	for (uint64_t steps = source_skip_quiet(source); steps; steps--) {
		intervals->end_ns += source->config.step_ns;
		writer_interval(intervals->parts.writer, intervals->end_ns);
	}
	if (intervals->notes_runs)
		task_table_end_runs(intervals->parts.tasks, intervals->end_ns);
}

bool interval_writer_end_interval(struct interval_writer *intervals)
{
	const struct interval_writer_parts *parts = &intervals->parts;
	uint64_t end_ns = task_table_time(parts->tasks, parts->source->time_ns);

	if (intervals->counts_gpu)
		take_gpu_overlap(intervals);
	begin_interval(intervals);
	write_changes(intervals, end_ns);
	writer_end_interval(parts->writer, end_ns);
	if (intervals->notes_runs)
		task_table_end_runs(parts->tasks, end_ns);
	intervals->begun = false;
	for (size_t at = 0; at < intervals->jobs.size; at += sizeof(struct invpkg_gpu_job))
		write_job(intervals, (const void *)(intervals->jobs.data + at));
	intervals->jobs.size = 0;
	write_gaps(intervals, end_ns);
	intervals->end_ns = end_ns;
	if (!source_is_current(parts->source)) {
		write_quiet(intervals);
		return true;
	}

	write_the_rest(intervals, false);
	set_wake(intervals);
	/* The first commit comes early, so that even a short recording survives a crash. */
	if (end_ns >= intervals->committed_ns + (intervals->committed_ns ? COMMIT_NS : WRITER_BATCH_NS)) {
		intervals->committed_ns = end_ns;
		intervals->failed = writer_begin_commit(parts->writer);
	}
	return !intervals->failed;
}

struct interval_writer *interval_writer_start(const struct interval_writer_parts *parts)
{
	struct interval_writer *intervals = xcalloc(1, sizeof(*intervals));
	const struct source *source = parts->source;

	intervals->parts = *parts;
	intervals->counts_size = counts_size(source->plan);
	intervals->counts_gpu = plan_counts_gpu(source->plan);
	intervals->notes_runs = parts->sampler && source->target->cgroup;
	intervals->total = counts_dup(source->total);
	intervals->gpu_off_ns = source->gpu.off_ns;
	if (parts->sampler)
		intervals->catcher = sampler_catcher_start(parts->sampler);
	set_wake(intervals);
	return intervals;
}

void interval_writer_finish(struct interval_writer *intervals)
{
	if (!intervals->failed)
		write_the_rest(intervals, true);
	if (intervals->catcher)
		sampler_catcher_stop(intervals->catcher);
	index_free(&intervals->queue_index);
	index_free(&intervals->queues_of_process);
	free(intervals->queues);
	free(intervals->total);
	free(intervals->changes.data);
	free(intervals->jobs.data);
	free(intervals);
}
