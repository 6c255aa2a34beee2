// SPDX-License-Identifier: GPL-2.0
/* Sorts and searches arrays that are keyed by an address or a time. */
#include "common.h"

size_t count_up_to(const void *array, size_t count, size_t size, uint64_t key)
{
	size_t low = 0;

	while (low < count) {
		size_t middle = (low + count) / 2;

		if (*(const uint64_t *)((const char *)array + middle * size) <= key)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

static int compare_keys(const void *a, const void *b)
{
	return compare_u64(*(const uint64_t *)a, *(const uint64_t *)b);
}

void sort_by_key(void *array, size_t count, size_t size)
{
	if (count)
		qsort(array, count, size, compare_keys);
}
