// SPDX-License-Identifier: GPL-2.0
/* Implements the hash tables of index.h, by open addressing. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "alloc.h"
#include "array.h"
#include "index.h"

static struct index_entry *probe(const struct index *index, uint32_t scope, uint64_t key)
{
	const uint64_t golden = 0x9e3779b97f4a7c15ULL;
	uint64_t hash = (key + scope * golden) * golden;

	for (size_t at = (hash ^ hash >> 32) * golden >> 32;; at++) {
		struct index_entry *entry = &index->entries[at & (index->room - 1)];

		if (!entry->id || (entry->key == key && entry->scope == scope))
			return entry;
	}
}

unsigned int index_get(const struct index *index, uint32_t scope, uint64_t key)
{
	return index->room ? probe(index, scope, key)->id : 0;
}

static void grow(struct index *index)
{
	struct index old = *index;

	index->room = MAX(2 * old.room, 64);
	index->entries = xcalloc(index->room, sizeof(*index->entries));
	for (size_t i = 0; i < old.room; i++)
		if (old.entries[i].id)
			*probe(index, old.entries[i].scope, old.entries[i].key) = old.entries[i];
	free(old.entries);
}

void index_set(struct index *index, uint32_t scope, uint64_t key, unsigned int id)
{
	struct index_entry *entry;

	if (4 * index->used >= 3 * index->room)
		grow(index);
	entry = probe(index, scope, key);
	index->used += !entry->id;
	*entry = (struct index_entry){ .key = key, .scope = scope, .id = id };
}

void index_free(struct index *index)
{
	free(index->entries);
	*index = (struct index){};
}

unsigned int names_add(struct names *names, const char *text)
{
	uint64_t hash = 0xcbf29ce484222325ULL;	/* FNV-1a */
	uint32_t clashes = 0;
	unsigned int id;

	for (const char *c = text; *c; c++)
		hash = (hash ^ (uint8_t)*c) * 0x100000001b3ULL;
	for (; (id = index_get(&names->index, clashes, hash)); clashes++)
		if (!strcmp(names_text(names, id), text))
			return id;
	*ARRAY_APPEND(names->texts, names->count) = xstrdup(text);
	index_set(&names->index, clashes, hash, names->count);
	return names->count;
}

void names_free(struct names *names)
{
	for (unsigned int i = 0; i < names->count; i++)
		free(names->texts[i]);
	free(names->texts);
	index_free(&names->index);
}
