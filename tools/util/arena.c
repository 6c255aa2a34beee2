// SPDX-License-Identifier: GPL-2.0
/* Implements an arena as a list of blocks. */
#include <stdlib.h>
#include <string.h>

#include "alloc.h"
#include "arena.h"

#define FIRST_CAPACITY	8

/* Each object is a block of its own, so that sanitizers see its bounds. */
struct arena {
	struct arena *next;
	max_align_t data[];
};

void *arena_alloc(struct arena **arena, size_t size)
{
	struct arena *block = xcalloc(1, sizeof(*block) + size);

	block->next = *arena;
	*arena = block;
	return block->data;
}

char *arena_strndup(struct arena **arena, const char *text, size_t len)
{
	return memcpy(arena_alloc(arena, len + 1), text, len);
}

char *arena_strdup(struct arena **arena, const char *text)
{
	return arena_strndup(arena, text, strlen(text));
}

char *arena_printf(struct arena **arena, const char *format, ...)
{
	char *text, *copy;
	va_list args;

	va_start(args, format);
	text = xvasprintf(format, args);
	va_end(args);
	copy = arena_strdup(arena, text);
	free(text);
	return copy;
}

/* The capacity is not stored: it is @nr rounded up to a power of two. */
void *arena_grow(struct arena **arena, void *array, unsigned int nr, size_t size)
{
	if (!nr)
		return arena_alloc(arena, FIRST_CAPACITY * size);
	if (nr >= FIRST_CAPACITY && !(nr & (nr - 1)))
		return memcpy(arena_alloc(arena, 2 * size * nr), array, nr * size);
	memset((char *)array + nr * size, 0, size);
	return array;
}

void arena_free(struct arena **arena)
{
	while (*arena) {
		struct arena *block = *arena;

		*arena = block->next;
		free(block);
	}
}
