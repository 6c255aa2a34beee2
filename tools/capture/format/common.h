/* SPDX-License-Identifier: GPL-2.0 */
/* These are the helpers and the system headers that all of capture/ shares. */
#ifndef CAPTURE_COMMON_H
#define CAPTURE_COMMON_H

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "recording.h"
#include "util/thread.h"
#include "util/util.h"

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
