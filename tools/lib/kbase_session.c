// SPDX-License-Identifier: LGPL-2.1-or-later
/* Decides when to sample and when to read the stream, and brings the two together. */
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "clock.h"
#include "kbase_booking.h"
#include "kbase_names.h"
#include "proc.h"
#include "kbase_settings.h"

/* Each change of process costs the sample that holds it, so samples are close if there are two. */
#define ALONE_PERIOD_NS		10000000
#define SHARED_PERIOD_NS	500000
#define EXCLUSIVE_PERIOD_NS	200000
/* A process counts as a user of the GPU for this long after its last work. */
#define ACTIVE_NS		1000000000
/* After the device is opened, the stream is read at each sample for this long. */
#define WATCHFUL_NS		20000000
/* Otherwise samples are booked in batches, as reading the stream costs more than a sample. */
#define BATCH			20
/* The first few batches that end in this much work are followed by test_for_staleness(). */
#define NR_PROBES		3
#define PROBED_CYCLES		100000
#define PROBE_SAMPLES		3
#define START_TRIES		200
#define START_RETRY_US		1000

struct invpkg_kbase {
	struct kbase_device device;
	struct kbase_sampler sampler;
	struct kbase_settings settings;
	struct kbase_names names;
	struct kbase_booking booking;
	int timer_fd, stream_fd;
	bool exclusive;
	uint64_t period_ns, watchful_until_ns;
	/* The samples that are not yet booked, and the end of the last one that is. */
	struct kbase_sample batch[BATCH];
	unsigned int nr_samples, nr_probes;
	uint64_t booked_ns;
	struct kbase_stream stream;
	uint64_t counts[];
};

static pid_t find_name(uint32_t id, pid_t told, void *data)
{
	return invpkg_kbase_name(data, id, told);
}

/* A read would wait if there were no packet. */
static int read_stream(struct invpkg_kbase *kbase)
{
	struct pollfd ready = { kbase->stream_fd, POLLIN, 0 };
	struct kbase_stream *stream = &kbase->stream;
	int err = 0;

	if (kbase->stream_fd < 0)
		return 0;
	ioctl(kbase->device.fd, KBASE_STREAM_FLUSH, 0);
	while (!err && poll(&ready, 1, 0) > 0) {
		ssize_t size = read(ready.fd, stream->data + stream->size,
				    sizeof(stream->data) - stream->size);

		if (size <= 0)
			return -EPROTO;
		stream->size += size;
		err = invpkg_kbase_parse(stream, invpkg_kbase_booking_take, &kbase->booking);
	}
	return err;
}

static void close_stream(struct invpkg_kbase *kbase)
{
	if (kbase->stream_fd >= 0)
		close(kbase->stream_fd);
	kbase->stream_fd = -1;
}

/* A stream begins with the contexts and the groups that there are. */
static void open_stream(struct invpkg_kbase *kbase)
{
	uint32_t flags = kbase->device.csf ? KBASE_STREAM_CSF : 0;
	int *error = &kbase->booking.state.stream_error;

	memset(&kbase->stream, 0, offsetof(struct kbase_stream, data));
	invpkg_kbase_booking_restart(&kbase->booking, 0);
	kbase->stream_fd = ioctl(kbase->device.fd, KBASE_STREAM_ACQUIRE, &flags);
	*error = kbase->stream_fd < 0 ? errno : -read_stream(kbase);
	if (*error)
		close_stream(kbase);
}

/*
 * Drops all that was counted so far. The counters start a while after they are asked
 * to, or after the GPU has power, and until then kbase gives empty samples.
 */
static int begin(struct invpkg_kbase *kbase)
{
	struct kbase_booking *booking = &kbase->booking;
	int tries = booking->state.stays_on || kbase->device.csf ? START_TRIES : 1, err;
	struct kbase_sample *sample = kbase->batch;

	while (!(err = invpkg_kbase_sample(&kbase->sampler, sample)) && !sample->counting && --tries)
		usleep(START_RETRY_US);
	booking->state.stays_on &= sample->counting;
	booking->stream_start_ns = sample->end_ns;
	booking->time_ns = sample->end_ns;
	kbase->booked_ns = sample->end_ns;
	kbase->nr_samples = 0;
	return err;
}

/* After lost packets we cannot know who is on the GPU, until a new stream lists them. */
static int recover(struct invpkg_kbase *kbase)
{
	uint64_t known_ns = kbase->booked_ns;
	int err;

	close_stream(kbase);
	open_stream(kbase);
	/* The processes that have counts by now could not be told what they go on to miss. */
	if (kbase->booking.state.stream_error)
		return -ENOLINK;
	err = begin(kbase);
	invpkg_kbase_booking_lose(&kbase->booking, kbase->booked_ns - known_ns);
	return err;
}

/* Returns whether two processes have used the GPU of late. One that is new is about to. */
static bool survey(struct invpkg_kbase *kbase)
{
	unsigned int nr_active = 0;
	struct invpkg_row row;

	for (struct kbase_process *process = kbase->booking.state.processes; process;
	     process = process->next) {
		if (process->pid && !*process->comm) {
			snprintf(process->comm, sizeof(process->comm), "%s",
				 invpkg_proc_read(process->pid, &row) || !*row.comm ? "?" : row.comm);
			if (process->pid != getpid())
				process->active_ns = kbase->booked_ns;
		}
		nr_active += process->active_ns && process->active_ns + ACTIVE_NS > kbase->booked_ns;
	}
	return nr_active > 1;
}

static void set_timer(struct invpkg_kbase *kbase, uint64_t period_ns)
{
	struct timespec period = { .tv_nsec = (long)period_ns };

	if (period_ns != kbase->period_ns)
		timerfd_settime(kbase->timer_fd, 0, &(struct itimerspec){ period, period }, NULL);
	kbase->period_ns = period_ns;
}

static int take_sample(struct invpkg_kbase *kbase)
{
	return invpkg_kbase_sample(&kbase->sampler, &kbase->batch[kbase->nr_samples++]);
}

static int book_samples(struct invpkg_kbase *kbase)
{
	int err = read_stream(kbase);

	for (unsigned int i = 0; !err && i < kbase->nr_samples; i++) {
		err = invpkg_kbase_booking_book(&kbase->booking, &kbase->batch[i]);
		if (!err)
			kbase->booked_ns = kbase->batch[i].end_ns;
	}
	kbase->nr_samples = 0;
	return err;
}

/*
 * Stale samples of a steady load look like true ones. But a stale driver repeats its
 * last dump, which shows in samples that are taken at once and so cover next to no time.
 */
static int test_for_staleness(struct invpkg_kbase *kbase)
{
	int err = 0;

	kbase->nr_probes++;
	while (!err && kbase->nr_samples < PROBE_SAMPLES)
		err = take_sample(kbase);
	return err ?: book_samples(kbase);
}

static int book_batch(struct invpkg_kbase *kbase)
{
	bool busy = kbase->batch[kbase->nr_samples - 1].active_cycles >= PROBED_CYCLES;
	int err = book_samples(kbase);

	if (!err && busy && !kbase->device.csf && kbase->nr_probes < NR_PROBES)
		err = test_for_staleness(kbase);
	if (err == -EPIPE || err == -EPROTO)
		err = recover(kbase);
	invpkg_kbase_booking_tidy(&kbase->booking);
	if (survey(kbase) || kbase->booked_ns < kbase->watchful_until_ns)
		set_timer(kbase, kbase->exclusive ? EXCLUSIVE_PERIOD_NS : SHARED_PERIOD_NS);
	else
		set_timer(kbase, ALONE_PERIOD_NS);
	return err;
}

int invpkg_kbase_update(struct invpkg_kbase *kbase)
{
	return take_sample(kbase) ?: book_batch(kbase);
}

int invpkg_kbase_wake(struct invpkg_kbase *kbase, bool noticed)
{
	uint64_t expiries;
	int err;

	if (noticed) {
		invpkg_kbase_names_update(&kbase->names);
		kbase->watchful_until_ns = clock_ns(CLOCK_MONOTONIC_RAW) + WATCHFUL_NS;
	} else if (read(kbase->timer_fd, &expiries, sizeof(expiries)) < 0) {
		return 0;
	}
	err = take_sample(kbase);
	if (err || (kbase->nr_samples < BATCH && kbase->period_ns != ALONE_PERIOD_NS &&
		    kbase->booked_ns >= kbase->watchful_until_ns))
		return err;
	return book_batch(kbase) ?: 1;
}

static int start(struct invpkg_kbase *kbase, const struct kbase_counter *counters)
{
	struct kbase_state *state = &kbase->booking.state;
	int err = invpkg_kbase_sampler_open(&kbase->sampler, &kbase->device, counters,
					    kbase->booking.nr_counters);

	if (err)
		return err;
	kbase->timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
	if (kbase->timer_fd < 0)
		return -errno;
	state->csf = kbase->device.csf;
	invpkg_kbase_names_open(&kbase->names);
	open_stream(kbase);
	if (state->stream_error && kbase->exclusive)
		return -state->stream_error;
	invpkg_kbase_settings_change(&kbase->settings, kbase->exclusive && !state->csf, state);
	if (kbase->exclusive && !state->csf && !state->serialized)
		return -EACCES;
	return begin(kbase) ?: invpkg_kbase_update(kbase);
}

int invpkg_kbase_open(const struct kbase_counter *counters, unsigned int nr_counters,
		      bool exclusive, struct invpkg_kbase **kbase)
{
	struct invpkg_kbase *new = calloc(1, sizeof(*new) + sizeof(uint64_t) * BATCH * nr_counters);
	int err;

	if (!new)
		return -ENOMEM;
	new->timer_fd = -1;
	new->stream_fd = -1;
	new->sampler.fd = -1;
	new->names.fd = -1;
	new->exclusive = exclusive;
	new->booking.nr_counters = nr_counters;
	new->booking.name = find_name;
	new->booking.data = &new->names;
	for (size_t i = 0; i < BATCH; i++)
		new->batch[i].counts = new->counts + i * nr_counters;
	err = invpkg_kbase_device_open(&new->device) ?: invpkg_kbase_booking_init(&new->booking) ?:
	      start(new, counters);
	if (err) {
		invpkg_kbase_close(new);
		return err;
	}
	invpkg_kbase_forget(new);
	*kbase = new;
	return 0;
}

void invpkg_kbase_close(struct invpkg_kbase *kbase)
{
	invpkg_kbase_settings_restore(&kbase->settings);
	invpkg_kbase_sampler_close(&kbase->sampler);
	close_stream(kbase);
	invpkg_kbase_names_close(&kbase->names);
	if (kbase->timer_fd >= 0)
		close(kbase->timer_fd);
	invpkg_kbase_device_close(&kbase->device);
	invpkg_kbase_booking_free(&kbase->booking);
	free(kbase);
}

void invpkg_kbase_forget(struct invpkg_kbase *kbase)
{
	invpkg_kbase_booking_forget(&kbase->booking);
}

const struct kbase_state *invpkg_kbase_state(const struct invpkg_kbase *kbase)
{
	return &kbase->booking.state;
}

int invpkg_kbase_timer_fd(const struct invpkg_kbase *kbase)
{
	return kbase->timer_fd;
}

int invpkg_kbase_notice_fd(const struct invpkg_kbase *kbase)
{
	return kbase->stream_fd < 0 ? -1 : kbase->names.fd;
}

const char *invpkg_kbase_loss_text(enum kbase_loss loss)
{
	static const char *const texts[KBASE_LOSSES] = {
		[KBASE_LOST_POWER]	 = "kbase's power policy may have dropped some counts",
		[KBASE_LOST_RESET]	 = "the GPU was reset",
		[KBASE_LOST_SAMPLE]	 = "kbase gave a failed or malformed sample",
		[KBASE_LOST_PROTECTED]	 = "the GPU was in protected mode, where it does not count",
		[KBASE_LOST_STREAM]	 = "packets of kbase's timeline were lost or malformed",
		[KBASE_LOST_STALE]	 = "kbase's samples did not agree with its timeline",
		[KBASE_LOST_EARLIER_JOB] = "a job was on the GPU before counting began",
	};

	return texts[loss];
}
