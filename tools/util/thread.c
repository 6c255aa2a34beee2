// SPDX-License-Identifier: GPL-2.0
/* Starts a thread with every signal blocked. */
#include <errno.h>
#include <signal.h>

#include "thread.h"
#include "util.h"

void thread_start(pthread_t *thread, void *(*run)(void *data), void *data)
{
	sigset_t all, before;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	errno = pthread_create(thread, NULL, run, data);
	if (errno)
		fatal("cannot start a thread: %m");
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}
