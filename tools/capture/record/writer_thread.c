// SPDX-License-Identifier: GPL-2.0
#include "capture/format/pack.h"
#include "writer_thread.h"

/* How often the writer thread gets the readings, drains the rings and reads the sensors. */
#define HANDOVER_NS	50000000
/* Until the first of those it drains more often, to see soon if the target's threads are short. */
#define EARLY_HANDOVER_NS	5000000
/* Past this the readings wait for the writer thread. Their intervals grow, and nothing is lost. */
#define MAX_BACKLOG	(16 << 20)

/* In the buffers this is followed, for each row, by its header and its counts. */
struct reading_head {
	uint64_t monotonic_ns, gpu_off_ns, nr_rows;
};

struct writer_thread {
	struct writer_thread_parts tools;
	size_t counts_size;
	pthread_t id;

	/* The reading thread's. */
	struct buffer filling;
	size_t head_at;
	uint64_t handed_ns;

	/* The lock covers the flags. While @busy, @full is the writer thread's. */
	pthread_mutex_t lock;
	pthread_cond_t changed;
	struct buffer full;
	bool busy, quit, failed;

	/* The writer thread's. */
	uint64_t end_ns, committed_ns, gpu_off_ns;
	struct capture_gap gpu_off;
};

static void end_gpu_off(struct writer_thread *thread)
{
	if (thread->gpu_off.count)
		writer_gap(thread->tools.writer, &thread->gpu_off);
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
	const struct writer_thread_parts *tools = &thread->tools;
	uint64_t end_ns = task_table_time(tools->tasks, head->monotonic_ns);

	writer_interval(tools->writer, end_ns);
	track_gpu_off(thread, head->gpu_off_ns, end_ns);
	thread->end_ns = end_ns;
	at += sizeof(*head);
	for (uint64_t i = 0; i < head->nr_rows; i++) {
		const struct invpkg_row *row = (const void *)at;
		unsigned int task = task_table_update(tools->tasks, tools->writer, row, end_ns);

		if (task)
			writer_point(tools->writer, task, (const struct counts *)(row + 1));
		at += sizeof(*row) + thread->counts_size;
	}
	return at;
}

static void write_readings(struct writer_thread *thread, const struct buffer *readings, bool last)
{
	const struct writer_thread_parts *tools = &thread->tools;
	uint64_t until_ns;
	pid_t pid;

	for (const uint8_t *at = readings->data; at < readings->data + readings->size;)
		at = write_reading(thread, at);
	until_ns = tools->tasks->start_ns + thread->end_ns;
	if (tools->sampler)
		sampler_drain(tools->sampler, last ? now_ns() : until_ns);
	if (tools->sampler && !last)
		sampler_widen(tools->sampler, until_ns);
	while ((pid = task_table_take_ended(tools->tasks)))
		if (tools->sampler)
			sampler_forget(tools->sampler, pid);
	regions_drain(tools->regions, tools->writer, tools->tasks, until_ns, last);
	if (last || thread->end_ns >= HANDOVER_NS)
		sensors_read(tools->sensors, task_table_time(tools->tasks, now_ns()));
}

static void close_accounts(struct writer_thread *thread)
{
	const struct writer_thread_parts *tools = &thread->tools;

	end_gpu_off(thread);
	if (tools->sampler)
		sampler_write_coverage(tools->sampler, tools->tasks->start_ns + thread->end_ns);
	thread->committed_ns = thread->end_ns;
}

static int write_handover(struct writer_thread *thread)
{
	write_readings(thread, &thread->full, false);
	if (thread->end_ns / WRITER_BATCH_NS == thread->committed_ns / WRITER_BATCH_NS)
		return 0;
	close_accounts(thread);
	return writer_begin_commit(thread->tools.writer);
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

struct writer_thread *writer_thread_start(const struct writer_thread_parts *tools)
{
	struct writer_thread *thread = xcalloc(1, sizeof(*thread));

	thread->tools = *tools;
	thread->counts_size = counts_size(tools->plan);
	pthread_mutex_init(&thread->lock, NULL);
	pthread_cond_init(&thread->changed, NULL);
	begin_reading(thread);
	thread_start(&thread->id, writer_thread_main, thread);
	return thread;
}

void writer_thread_row(struct writer_thread *thread, const struct invpkg_row *row, const struct counts *change)
{
	buffer_append(&thread->filling, row, sizeof(*row));
	buffer_append(&thread->filling, change, thread->counts_size);
	current_reading(thread)->nr_rows++;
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
	uint64_t time_ns = task_table_time(thread->tools.tasks, monotonic_ns);
	uint64_t step_ns = time_ns < HANDOVER_NS ? EARLY_HANDOVER_NS : HANDOVER_NS;
	bool writable = true;

	current_reading(thread)->monotonic_ns = monotonic_ns;
	current_reading(thread)->gpu_off_ns = gpu_off_ns;
	if (thread->tools.sampler)
		sampler_hold_files(thread->tools.sampler);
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
		close_accounts(thread);
	}
	free(failure);
	free(thread->filling.data);
	free(thread->full.data);
	free(thread);
}
