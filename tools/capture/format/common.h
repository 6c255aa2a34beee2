/* SPDX-License-Identifier: GPL-2.0 */
/* These are the helpers and the system headers that all of capture/ shares. */
#ifndef CAPTURE_COMMON_H
#define CAPTURE_COMMON_H

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "recording.h"
#include "util/util.h"

/* Start a thread that blocks all signals, as those are for the thread that waits for the target. */
void thread_start(pthread_t *thread, void *(*run)(void *data), void *data);

/* For qsort(). */
static inline int compare_u64(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

/*
 * In an array sorted by a uint64_t at the start of each element, the number of
 * elements whose key is at most @key.
 */
size_t count_up_to(const void *array, size_t count, size_t size, uint64_t key);
/* Sort such an array. */
void sort_by_key(void *array, size_t count, size_t size);

#endif
