// SPDX-License-Identifier: GPL-2.0
/* Grows the arrays of ARRAY_APPEND(). */
#include <string.h>

#include "alloc.h"
#include "array.h"

/* The capacity is not stored: it is @count rounded up to a power of two. */
void *xgrow(void *array, size_t count, size_t size)
{
	if (!(count & (count - 1)))
		array = xreallocarray(array, count ? 2 * count : 1, size);
	memset((char *)array + count * size, 0, size);
	return array;
}
