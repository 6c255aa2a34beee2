// SPDX-License-Identifier: GPL-2.0
#include "capture/format/pack.h"
#include "scribe.h"

/* How often the scribe gets the readings, drains the rings and reads the sensors. */
#define HANDOVER_NS	50000000
/* Until the first of those it drains more often, to see soon if the target's threads are short. */
#define EARLY_HANDOVER_NS	5000000
/* Past this the readings wait for the scribe. Their intervals grow, and nothing is lost. */
#define MAX_BACKLOG	(16 << 20)

/* In the buffers this is followed, for each row, by its header and its counts. */
struct reading_head {
	uint64_t monotonic_ns, gpu_off_ns, nr_rows;
};

struct scribe {
	struct scribe_tools tools;
	size_t counts_size;
	pthread_t thread;

	/* The reading thread's. */
	struct buffer filling;
	size_t head_at;
	uint64_t handed_ns;

	/* The lock covers the flags. While @busy, @full is the scribe's. */
	pthread_mutex_t lock;
	pthread_cond_t changed;
	struct buffer full;
	bool busy, quit, failed;

	/* The scribe's. */
	uint64_t end_ns, committed_ns, gpu_off_ns;
	struct capture_gap gpu_off;
};

static void end_gpu_off(struct scribe *scribe)
{
	if (scribe->gpu_off.count)
		writer_gap(scribe->tools.writer, &scribe->gpu_off);
	scribe->gpu_off.count = 0;
}

/* An interval is marked if the GPU was off for most of it. */
static void track_gpu_off(struct scribe *scribe, uint64_t off_ns, uint64_t end_ns)
{
	if (2 * (off_ns - scribe->gpu_off_ns) <= end_ns - scribe->end_ns)
		end_gpu_off(scribe);
	else if (scribe->gpu_off.count)
		scribe->gpu_off.end_ns = end_ns;
	else
		scribe->gpu_off = (struct capture_gap){ GAP_GPU_OFF, scribe->end_ns, end_ns, 1 };
	scribe->gpu_off_ns = off_ns;
}

static const uint8_t *write_reading(struct scribe *scribe, const uint8_t *at)
{
	const struct reading_head *head = (const void *)at;
	const struct scribe_tools *tools = &scribe->tools;
	uint64_t end_ns = roster_time(tools->roster, head->monotonic_ns);

	writer_interval(tools->writer, end_ns);
	track_gpu_off(scribe, head->gpu_off_ns, end_ns);
	scribe->end_ns = end_ns;
	at += sizeof(*head);
	for (uint64_t i = 0; i < head->nr_rows; i++) {
		const struct invpkg_row *row = (const void *)at;
		unsigned int task = roster_update(tools->roster, tools->writer, row, end_ns);

		if (task)
			writer_point(tools->writer, task, (const struct counts *)(row + 1));
		at += sizeof(*row) + scribe->counts_size;
	}
	return at;
}

static void write_readings(struct scribe *scribe, const struct buffer *readings, bool last)
{
	const struct scribe_tools *tools = &scribe->tools;
	uint64_t until_ns;
	pid_t pid;

	for (const uint8_t *at = readings->data; at < readings->data + readings->size;)
		at = write_reading(scribe, at);
	until_ns = tools->roster->start_ns + scribe->end_ns;
	if (tools->sampler)
		sampler_drain(tools->sampler, last ? now_ns() : until_ns);
	if (tools->sampler && !last)
		sampler_widen(tools->sampler, until_ns);
	while ((pid = roster_take_ended(tools->roster)))
		if (tools->sampler)
			sampler_forget(tools->sampler, pid);
	regions_drain(tools->regions, tools->writer, tools->roster, until_ns, last);
	if (last || scribe->end_ns >= HANDOVER_NS)
		sensors_read(tools->sensors, roster_time(tools->roster, now_ns()));
}

static void close_accounts(struct scribe *scribe)
{
	const struct scribe_tools *tools = &scribe->tools;

	end_gpu_off(scribe);
	if (tools->sampler)
		sampler_write_coverage(tools->sampler, tools->roster->start_ns + scribe->end_ns);
	scribe->committed_ns = scribe->end_ns;
}

static int write_handover(struct scribe *scribe)
{
	write_readings(scribe, &scribe->full, false);
	if (scribe->end_ns / WRITER_BATCH_NS == scribe->committed_ns / WRITER_BATCH_NS)
		return 0;
	close_accounts(scribe);
	return writer_begin_commit(scribe->tools.writer);
}

static void *scribe_main(void *data)
{
	struct scribe *scribe = data;
	char *failure = NULL;

	pthread_mutex_lock(&scribe->lock);
	while (scribe->busy || !scribe->quit) {
		if (!scribe->busy) {
			pthread_cond_wait(&scribe->changed, &scribe->lock);
			continue;
		}
		pthread_mutex_unlock(&scribe->lock);
		if (!failure && write_handover(scribe))
			failure = xstrdup(error_message());
		pthread_mutex_lock(&scribe->lock);
		scribe->failed = failure;
		scribe->busy = false;
		pthread_cond_signal(&scribe->changed);
	}
	pthread_mutex_unlock(&scribe->lock);
	return failure;
}

static void begin_reading(struct scribe *scribe)
{
	scribe->head_at = scribe->filling.size;
	buffer_append(&scribe->filling, &(struct reading_head){}, sizeof(struct reading_head));
}

static struct reading_head *current_reading(struct scribe *scribe)
{
	return (struct reading_head *)(scribe->filling.data + scribe->head_at);
}

struct scribe *scribe_start(const struct scribe_tools *tools)
{
	struct scribe *scribe = xcalloc(1, sizeof(*scribe));

	scribe->tools = *tools;
	scribe->counts_size = counts_size(tools->plan);
	pthread_mutex_init(&scribe->lock, NULL);
	pthread_cond_init(&scribe->changed, NULL);
	begin_reading(scribe);
	thread_start(&scribe->thread, scribe_main, scribe);
	return scribe;
}

void scribe_row(struct scribe *scribe, const struct invpkg_row *row, const struct counts *change)
{
	buffer_append(&scribe->filling, row, sizeof(*row));
	buffer_append(&scribe->filling, change, scribe->counts_size);
	current_reading(scribe)->nr_rows++;
}

static bool hand_over(struct scribe *scribe, uint64_t time_ns)
{
	bool failed;

	pthread_mutex_lock(&scribe->lock);
	while (scribe->busy && scribe->filling.size > MAX_BACKLOG)
		pthread_cond_wait(&scribe->changed, &scribe->lock);
	if (!scribe->busy) {
		struct buffer empty = { .data = scribe->full.data, .room = scribe->full.room };

		scribe->full = scribe->filling;
		scribe->filling = empty;
		scribe->handed_ns = time_ns;
		scribe->busy = true;
		pthread_cond_signal(&scribe->changed);
	}
	failed = scribe->failed;
	pthread_mutex_unlock(&scribe->lock);
	return !failed;
}

bool scribe_interval(struct scribe *scribe, uint64_t monotonic_ns, uint64_t gpu_off_ns)
{
	uint64_t time_ns = roster_time(scribe->tools.roster, monotonic_ns);
	uint64_t step_ns = time_ns < HANDOVER_NS ? EARLY_HANDOVER_NS : HANDOVER_NS;
	bool writable = true;

	current_reading(scribe)->monotonic_ns = monotonic_ns;
	current_reading(scribe)->gpu_off_ns = gpu_off_ns;
	if (scribe->tools.sampler)
		sampler_hold_files(scribe->tools.sampler);
	if (time_ns / step_ns != scribe->handed_ns / step_ns)
		writable = hand_over(scribe, time_ns);
	begin_reading(scribe);
	return writable;
}

void scribe_finish(struct scribe *scribe)
{
	void *failure;

	pthread_mutex_lock(&scribe->lock);
	scribe->quit = true;
	pthread_cond_signal(&scribe->changed);
	pthread_mutex_unlock(&scribe->lock);
	pthread_join(scribe->thread, &failure);

	if (failure) {
		/* Each thread has its own last error. */
		error_set(0, "%s", (const char *)failure);
	} else {
		scribe->filling.size = scribe->head_at;
		write_readings(scribe, &scribe->filling, true);
		close_accounts(scribe);
	}
	free(failure);
	free(scribe->filling.data);
	free(scribe->full.data);
	free(scribe);
}
