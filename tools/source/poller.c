// SPDX-License-Identifier: GPL-2.0
/* Runs the thread that answers a back end's descriptors. */
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "poller.h"

/* This wakes thousands of times a second, and poll() would join each wait queue every time. */
static void *run(void *data)
{
	struct poller *poller = data;
	struct epoll_event event;
	bool goes_on = true;

	while (goes_on) {
		if (epoll_wait(poller->epoll_fd, &event, 1, -1) != 1)
			continue;
		if (event.data.fd == poller->stop_fd)
			break;
		pthread_mutex_lock(&poller->lock);
		goes_on = poller->answer(event.data.fd == poller->notice_fd, poller->data);
		pthread_mutex_unlock(&poller->lock);
	}
	return NULL;
}

static int add_fd(const struct poller *poller, int fd)
{
	return epoll_ctl(poller->epoll_fd, EPOLL_CTL_ADD, fd, &(struct epoll_event){ EPOLLIN, { .fd = fd } });
}

void poller_start(struct poller *poller)
{
	pthread_mutex_init(&poller->lock, NULL);
	poller->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
	poller->stop_fd = eventfd(0, EFD_CLOEXEC);
	if (poller->epoll_fd < 0 || poller->stop_fd < 0 || add_fd(poller, poller->stop_fd) ||
	    add_fd(poller, poller->timer_fd) || (poller->notice_fd >= 0 && add_fd(poller, poller->notice_fd)))
		fatal("cannot follow the GPU: %m");
	thread_start(&poller->thread, run, poller);
}

void poller_stop(struct poller *poller)
{
	eventfd_write(poller->stop_fd, 1);
	pthread_join(poller->thread, NULL);
	close(poller->stop_fd);
	close(poller->epoll_fd);
}
