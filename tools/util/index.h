/* SPDX-License-Identifier: GPL-2.0 */
/* Hash tables that give ids. An id is never 0; all zeroes is an empty table. */
#ifndef UTIL_INDEX_H
#define UTIL_INDEX_H

#include <stddef.h>
#include <stdint.h>

struct index_entry {
	uint64_t key;
	uint32_t scope;
	unsigned int id;
};

struct index {
	struct index_entry *entries;
	size_t used, room;
};

/* Returns the id of a key within a scope, or 0. */
unsigned int index_get(const struct index *index, uint32_t scope, uint64_t key);
void index_set(struct index *index, uint32_t scope, uint64_t key, unsigned int id);
void index_free(struct index *index);

/* Numbers distinct strings from 1, in the order in which they are first seen. */
struct names {
	struct index index;
	char **texts;
	unsigned int count;
};

unsigned int names_add(struct names *names, const char *text);
void names_free(struct names *names);

static inline const char *names_text(const struct names *names, unsigned int id)
{
	return names->texts[id - 1];
}

#endif
