/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps the greatest few of many items, in an array of a fixed size. */
#ifndef UTIL_RANK_H
#define UTIL_RANK_H

#include "array.h"

/*
 * Puts @item among the @count elements of @array, which fall in order of their member
 * @key. It comes after its equals. If the array is full, the least of them all is dropped.
 */
#define RANK_INSERT(array, count, item, key) do {				\
	__auto_type item_ = (item);						\
	size_t at_ = (count);							\
										\
	(count) += at_ < ARRAY_SIZE(array);					\
	for (; at_ && (array)[at_ - 1].key < item_.key; at_--)			\
		if (at_ < ARRAY_SIZE(array))					\
			(array)[at_] = (array)[at_ - 1];			\
	if (at_ < ARRAY_SIZE(array))						\
		(array)[at_] = item_;						\
} while (0)

#endif
