// SPDX-License-Identifier: GPL-2.0
/* A thread that sleeps until the target maps a file, and then catches that file. */
#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bell.h"
#include "private.h"

/* Mappings come in bursts, and the sampler's own ring may get each a moment after ours. */
#define BURST_MS	1
#define RING_SIZE	(2 * (size_t)getpagesize())

struct bell_event {
	int fd;
	void *ring;
};

struct sampler_bell {
	struct sampler *sampler;
	pthread_t thread;
	pthread_mutex_t lock;
	/* An eventfd that tells the thread to end. */
	int stop_fd;
	struct bell_event *events;
	unsigned int nr_events;
};

/* Where this fails, files are still caught at each of the recorder's turns. */
static void open_events(struct sampler_bell *bell, pid_t tid)
{
	struct perf_event_attr attr = sampler_dummy_attr(bell->sampler, true);

	attr.disabled = attr.enable_on_exec;
	attr.watermark = 1;
	attr.wakeup_watermark = 1;
	for (unsigned int i = 0; i < bell->sampler->nr_rings; i++) {
		int fd = ring_open_event(&bell->sampler->rings[i], &attr, tid);
		/* The kernel overwrites a ring that is read-only, so it never needs draining. */
		void *ring = fd < 0 ? MAP_FAILED : mmap(NULL, RING_SIZE, PROT_READ, MAP_SHARED, fd, 0);

		if (ring != MAP_FAILED)
			*ARRAY_APPEND(bell->events, bell->nr_events) = (struct bell_event){ fd, ring };
		else if (fd >= 0)
			close(fd);
	}
}

void sampler_bell_ring(struct sampler_bell *bell)
{
	pthread_mutex_lock(&bell->lock);
	sampler_hold_files(bell->sampler);
	pthread_mutex_unlock(&bell->lock);
}

static void *listen_for_mappings(void *data)
{
	struct sampler_bell *bell = data;
	struct pollfd *fds = xcalloc(bell->nr_events + 1, sizeof(*fds)), *stop = fds + bell->nr_events;

	for (unsigned int i = 0; i < bell->nr_events; i++)
		fds[i] = (struct pollfd){ bell->events[i].fd, POLLIN, 0 };
	*stop = (struct pollfd){ bell->stop_fd, POLLIN, 0 };
	while (!stop->revents) {
		poll(fds, bell->nr_events + 1, -1);
		for (unsigned int i = 0; i < bell->nr_events; i++)
			if (fds[i].revents & (POLLHUP | POLLERR))
				fds[i].fd = -1;
		sampler_bell_ring(bell);
		poll(stop, 1, BURST_MS);
		sampler_bell_ring(bell);
	}
	free(fds);
	return NULL;
}

struct sampler_bell *sampler_bell_start(struct sampler *sampler)
{
	struct sampler_bell *bell = xcalloc(1, sizeof(*bell));
	const struct target *target = sampler->target;

	bell->sampler = sampler;
	pthread_mutex_init(&bell->lock, NULL);
	bell->stop_fd = eventfd(0, EFD_CLOEXEC);
	if (bell->stop_fd < 0)
		fatal("cannot make an eventfd: %m");
	if (!target->nr_ids)
		open_events(bell, target->all ? -1 : target->child);
	for (unsigned int i = 0; target_running(target, i); i++)
		open_events(bell, target_running(target, i));
	thread_start(&bell->thread, listen_for_mappings, bell);
	return bell;
}

void sampler_bell_stop(struct sampler_bell *bell)
{
	eventfd_write(bell->stop_fd, 1);
	pthread_join(bell->thread, NULL);
	for (unsigned int i = 0; i < bell->nr_events; i++) {
		munmap(bell->events[i].ring, RING_SIZE);
		close(bell->events[i].fd);
	}
	close(bell->stop_fd);
	free(bell->events);
	free(bell);
}
