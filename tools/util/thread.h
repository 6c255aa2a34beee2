/* SPDX-License-Identifier: GPL-2.0 */
/* Starts the threads that work beside the main one. */
#ifndef UTIL_THREAD_H
#define UTIL_THREAD_H

#include <pthread.h>

/* Start a thread that blocks all signals, as those are for the thread that waits for the target. */
void thread_start(pthread_t *thread, void *(*run)(void *data), void *data);

#endif
