// SPDX-License-Identifier: GPL-2.0
/* A thread that sleeps until the target maps a file, and then catches that file. */
#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <unistd.h>

#include "catcher.h"
#include "private.h"

/* Mappings come in bursts, and the sampler's own ring may get each a moment after ours. */
#define BURST_MS	1
#define RING_SIZE	(2 * (size_t)getpagesize())

struct catcher_event {
	int fd;
	void *ring;
};

struct sampler_catcher {
	struct sampler *sampler;
	pthread_t thread;
	pthread_mutex_t lock;
	/* An eventfd that tells the thread to end. */
	int stop_fd;
	struct catcher_event *events;
	unsigned int nr_events;
};

/* Where this fails, files are still caught at each of the recorder's turns. */
static void open_events(struct sampler_catcher *catcher, pid_t tid)
{
	struct perf_event_attr attr = sampler_dummy_attr(catcher->sampler, true);

	attr.disabled = attr.enable_on_exec;
	attr.watermark = 1;
	attr.wakeup_watermark = 1;
	for (unsigned int i = 0; i < catcher->sampler->nr_rings; i++) {
		int fd = ring_open_event(&catcher->sampler->rings[i], &attr, tid);
		/* The kernel overwrites a ring that is read-only, so it never needs draining. */
		void *ring = fd < 0 ? MAP_FAILED : mmap(NULL, RING_SIZE, PROT_READ, MAP_SHARED, fd, 0);

		if (ring != MAP_FAILED)
			*ARRAY_APPEND(catcher->events, catcher->nr_events) = (struct catcher_event){ fd, ring };
		else if (fd >= 0)
			close(fd);
	}
}

void sampler_catch_files(struct sampler_catcher *catcher)
{
	pthread_mutex_lock(&catcher->lock);
	sampler_hold_files(catcher->sampler);
	pthread_mutex_unlock(&catcher->lock);
}

static void *listen_for_mappings(void *data)
{
	struct sampler_catcher *catcher = data;
	struct pollfd *fds = xcalloc(catcher->nr_events + 1, sizeof(*fds)), *stop = fds + catcher->nr_events;

	for (unsigned int i = 0; i < catcher->nr_events; i++)
		fds[i] = (struct pollfd){ catcher->events[i].fd, POLLIN, 0 };
	*stop = (struct pollfd){ catcher->stop_fd, POLLIN, 0 };
	while (!stop->revents) {
		bool mapped = false;

		poll(fds, catcher->nr_events + 1, -1);
		for (unsigned int i = 0; i < catcher->nr_events; i++) {
			mapped |= fds[i].revents & POLLIN;
			if (fds[i].revents & (POLLHUP | POLLERR))
				fds[i].fd = -1;
		}
		sampler_catch_files(catcher);
		/* A target that has ended maps nothing more. */
		if (!mapped)
			continue;
		poll(stop, 1, BURST_MS);
		sampler_catch_files(catcher);
	}
	free(fds);
	return NULL;
}

struct sampler_catcher *sampler_catcher_start(struct sampler *sampler)
{
	struct sampler_catcher *catcher = xcalloc(1, sizeof(*catcher));
	const struct target *target = sampler->target;

	catcher->sampler = sampler;
	pthread_mutex_init(&catcher->lock, NULL);
	catcher->stop_fd = eventfd(0, EFD_CLOEXEC);
	if (catcher->stop_fd < 0)
		fatal("cannot make an eventfd: %m");
	if (!target->nr_ids)
		open_events(catcher, target->all ? -1 : target->child);
	for (unsigned int i = 0; target_running(target, i); i++)
		open_events(catcher, target_running(target, i));
	thread_start(&catcher->thread, listen_for_mappings, catcher);
	return catcher;
}

void sampler_catcher_stop(struct sampler_catcher *catcher)
{
	eventfd_write(catcher->stop_fd, 1);
	pthread_join(catcher->thread, NULL);
	for (unsigned int i = 0; i < catcher->nr_events; i++) {
		munmap(catcher->events[i].ring, RING_SIZE);
		close(catcher->events[i].fd);
	}
	close(catcher->stop_fd);
	free(catcher->events);
	free(catcher);
}
