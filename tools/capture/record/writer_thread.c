// SPDX-License-Identifier: GPL-2.0
/* Hands readings to a thread that writes them, with the samples, regions and sensors. */
#include "capture/format/pack.h"
#include "writer_thread.h"

/* How often the writer thread gets the readings, drains the rings and reads the sensors. */
#define HANDOVER_NS	50000000
/* At first it drains more often, to learn early whether the target's threads are short-lived. */
#define EARLY_HANDOVER_NS	5000000
/* Past this the readings wait for the writer thread. Their intervals grow, and nothing is lost. */
#define MAX_BACKLOG	(16 << 20)

/* In the buffers this is followed, for each task, by its struct task and its counts. */
struct reading_head {
	uint64_t monotonic_ns, gpu_off_ns, nr_tasks;
};

struct writer_thread {
	struct writer_thread_parts parts;
	size_t counts_size;
	pthread_t id;

	/* Only the thread that takes the readings uses these. */
	struct buffer filling;
	size_t head_at;
	uint64_t handed_ns;

	/* The lock covers the flags. While @busy, @full is the writer thread's. */
	pthread_mutex_t lock;
	pthread_cond_t changed;
	struct buffer full;
	bool busy, quit, failed;

	/* Only the writer thread uses these. */
	uint64_t end_ns, committed_ns, gpu_off_ns;
	struct capture_gap gpu_off;
};

static void end_gpu_off(struct writer_thread *thread)
{
	if (thread->gpu_off.count)
		writer_gap(thread->parts.writer, &thread->gpu_off);
	thread->gpu_off.count = 0;
}

/* An interval is marked if the GPU was off for most of it. */
static void track_gpu_off(struct writer_thread *thread, uint64_t off_ns, uint64_t end_ns)
{
	if (2 * (off_ns - thread->gpu_off_ns) <= end_ns - thread->end_ns)
		end_gpu_off(thread);
	else if (thread->gpu_off.count)
		thread->gpu_off.end_ns = end_ns;
	else
		thread->gpu_off = (struct capture_gap){ GAP_GPU_OFF, thread->end_ns, end_ns, 1 };
	thread->gpu_off_ns = off_ns;
}

static const uint8_t *write_reading(struct writer_thread *thread, const uint8_t *at)
{
	const struct reading_head *head = (const void *)at;
	const struct writer_thread_parts *parts = &thread->parts;
	uint64_t end_ns = task_table_time(parts->tasks, head->monotonic_ns);

	writer_interval(parts->writer, end_ns);
	track_gpu_off(thread, head->gpu_off_ns, end_ns);
	thread->end_ns = end_ns;
	at += sizeof(*head);
	for (uint64_t i = 0; i < head->nr_tasks; i++) {
		const struct task *task = (const void *)at;
		unsigned int id = task_table_update(parts->tasks, parts->writer, task, end_ns);

		writer_point(parts->writer, id, (const struct counts *)(task + 1));
		at += sizeof(*task) + thread->counts_size;
	}
	return at;
}

static void write_readings(struct writer_thread *thread, const struct buffer *readings, bool last)
{
	const struct writer_thread_parts *parts = &thread->parts;
	uint64_t until_ns;
	pid_t pid;

	for (const uint8_t *at = readings->data; at < readings->data + readings->size;)
		at = write_reading(thread, at);
	until_ns = parts->tasks->start_ns + thread->end_ns;
	if (parts->sampler)
		sampler_drain(parts->sampler, last ? now_ns() : until_ns);
	if (parts->sampler && !last)
		sampler_widen(parts->sampler, until_ns);
	while ((pid = task_table_take_ended(parts->tasks)))
		if (parts->sampler)
			sampler_forget(parts->sampler, pid);
	regions_drain(parts->regions, parts->writer, parts->tasks, until_ns, last);
	if (last || thread->end_ns >= HANDOVER_NS)
		sensors_read(parts->sensors, task_table_time(parts->tasks, now_ns()));
}

static void finish_batch(struct writer_thread *thread)
{
	const struct writer_thread_parts *parts = &thread->parts;

	end_gpu_off(thread);
	if (parts->sampler)
		sampler_write_coverage(parts->sampler, parts->tasks->start_ns + thread->end_ns);
	thread->committed_ns = thread->end_ns;
}

static int write_handover(struct writer_thread *thread)
{
	write_readings(thread, &thread->full, false);
	if (thread->end_ns / WRITER_BATCH_NS == thread->committed_ns / WRITER_BATCH_NS)
		return 0;
	finish_batch(thread);
	return writer_begin_commit(thread->parts.writer);
}

static void *writer_thread_main(void *data)
{
	struct writer_thread *thread = data;
	char *failure = NULL;

	pthread_mutex_lock(&thread->lock);
	while (thread->busy || !thread->quit) {
		if (!thread->busy) {
			pthread_cond_wait(&thread->changed, &thread->lock);
			continue;
		}
		pthread_mutex_unlock(&thread->lock);
		if (!failure && write_handover(thread))
			failure = xstrdup(error_message());
		pthread_mutex_lock(&thread->lock);
		thread->failed = failure;
		thread->busy = false;
		pthread_cond_signal(&thread->changed);
	}
	pthread_mutex_unlock(&thread->lock);
	return failure;
}

static void begin_reading(struct writer_thread *thread)
{
	thread->head_at = thread->filling.size;
	buffer_append(&thread->filling, &(struct reading_head){}, sizeof(struct reading_head));
}

static struct reading_head *current_reading(struct writer_thread *thread)
{
	return (struct reading_head *)(thread->filling.data + thread->head_at);
}

struct writer_thread *writer_thread_start(const struct writer_thread_parts *parts)
{
	struct writer_thread *thread = xcalloc(1, sizeof(*thread));

	thread->parts = *parts;
	thread->counts_size = counts_size(parts->plan);
	pthread_mutex_init(&thread->lock, NULL);
	pthread_cond_init(&thread->changed, NULL);
	begin_reading(thread);
	thread_start(&thread->id, writer_thread_main, thread);
	return thread;
}

void writer_thread_task(struct writer_thread *thread, const struct task *task,
			const struct counts *gain)
{
	buffer_append(&thread->filling, task, sizeof(*task));
	buffer_append(&thread->filling, gain, thread->counts_size);
	current_reading(thread)->nr_tasks++;
}

static bool hand_over(struct writer_thread *thread, uint64_t time_ns)
{
	bool failed;

	pthread_mutex_lock(&thread->lock);
	while (thread->busy && thread->filling.size > MAX_BACKLOG)
		pthread_cond_wait(&thread->changed, &thread->lock);
	if (!thread->busy) {
		struct buffer empty = { .data = thread->full.data, .room = thread->full.room };

		thread->full = thread->filling;
		thread->filling = empty;
		thread->handed_ns = time_ns;
		thread->busy = true;
		pthread_cond_signal(&thread->changed);
	}
	failed = thread->failed;
	pthread_mutex_unlock(&thread->lock);
	return !failed;
}

bool writer_thread_interval(struct writer_thread *thread, uint64_t monotonic_ns, uint64_t gpu_off_ns)
{
	uint64_t time_ns = task_table_time(thread->parts.tasks, monotonic_ns);
	uint64_t step_ns = time_ns < HANDOVER_NS ? EARLY_HANDOVER_NS : HANDOVER_NS;
	bool writable = true;

	current_reading(thread)->monotonic_ns = monotonic_ns;
	current_reading(thread)->gpu_off_ns = gpu_off_ns;
	if (thread->parts.sampler)
		sampler_hold_files(thread->parts.sampler);
	if (time_ns / step_ns != thread->handed_ns / step_ns)
		writable = hand_over(thread, time_ns);
	begin_reading(thread);
	return writable;
}

void writer_thread_finish(struct writer_thread *thread)
{
	void *failure;

	pthread_mutex_lock(&thread->lock);
	thread->quit = true;
	pthread_cond_signal(&thread->changed);
	pthread_mutex_unlock(&thread->lock);
	pthread_join(thread->id, &failure);

	if (failure) {
		/* Each thread has its own last error. */
		error_set(0, "%s", (const char *)failure);
	} else {
		thread->filling.size = thread->head_at;
		write_readings(thread, &thread->filling, true);
		finish_batch(thread);
	}
	free(failure);
	free(thread->filling.data);
	free(thread->full.data);
	free(thread);
}
