/* SPDX-License-Identifier: GPL-2.0 */
/* What the files of this directory share. */
#ifndef CAPTURE_COMMON_H
#define CAPTURE_COMMON_H

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "recording.h"
#include "util/util.h"

/* The thread takes no signals: they are for the one that waits for the target. */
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
