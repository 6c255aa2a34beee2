/* SPDX-License-Identifier: GPL-2.0 */
/* Arrays of a fixed size, and arrays that grow at their end. */
#ifndef UTIL_ARRAY_H
#define UTIL_ARRAY_H

#include <stddef.h>

#ifndef ARRAY_SIZE
#define ARRAY_SIZE(a)	(sizeof(a) / sizeof((a)[0]))
#endif

/* Makes room for a zeroed element after the @count that there are. */
void *xgrow(void *array, size_t count, size_t size);

/*
 * Appends a zeroed element, adds one to @count and gives the element's address.
 * The array may move. It must be NULL or come from this macro; free() releases it.
 */
#define ARRAY_APPEND(array, count) ({					\
	__auto_type array_ = &(array);					\
	size_t at_ = (count)++;						\
									\
	*array_ = xgrow(*array_, at_, sizeof(__typeof__(**array_)));	\
	*array_ + at_;							\
})

#endif
