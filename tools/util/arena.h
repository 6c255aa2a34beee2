/* SPDX-License-Identifier: GPL-2.0 */
/* Memory that is released all at once. An empty arena is a NULL pointer. */
#ifndef UTIL_ARENA_H
#define UTIL_ARENA_H

#include <stddef.h>

struct arena;

void *arena_alloc(struct arena **arena, size_t size);
char *arena_strndup(struct arena **arena, const char *text, size_t len);
char *arena_strdup(struct arena **arena, const char *text);
char *arena_printf(struct arena **arena, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
void *arena_grow(struct arena **arena, void *array, unsigned int nr, size_t size);
void arena_free(struct arena **arena);

/* Append a zeroed element and return its address. The array may move. */
#define arena_push(arena, array, nr) ({						\
	(array) = arena_grow(arena, array, nr, sizeof(__typeof__(*(array))));	\
	&(array)[(nr)++];							\
})

#endif
