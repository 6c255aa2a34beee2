/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A poller is a thread that answers a back end's descriptors. A GPU's driver keeps no
 * history, so what we do not ask in time is lost; and a source's user may be away for
 * long, reading symbols or waiting for a terminal.
 */
#ifndef SOURCE_POLLER_H
#define SOURCE_POLLER_H

#include "util/thread.h"
#include "util/util.h"

struct poller {
	/* Covers all that @answer touches, and is held while it runs. */
	pthread_mutex_t lock;
	/* These are polled. @notice_fd may be negative. */
	int timer_fd, notice_fd;
	/* @noticed is for @notice_fd. It returns false to end the thread. */
	bool (*answer)(bool noticed, void *data);
	void *data;

	/* private: */
	pthread_t thread;
	int epoll_fd, stop_fd;
};

/* Set the descriptors, @answer and @data first. */
void poller_start(struct poller *poller);
void poller_stop(struct poller *poller);

#endif
