// SPDX-License-Identifier: LGPL-2.1-or-later
/* Matches rows to the tasks that they describe, and keeps the latest row of each. */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "table.h"

#define MIN_BUCKETS	64
/* This is 2^64 over the golden ratio, the usual multiplier for hashing. */
#define GOLDEN		0x9e3779b97f4a7c15ULL

/* A row is allocated apart from its entry, as it grows when its process starts to use the GPU. */
struct copy {
	struct invpkg_entry *entry;
	struct invpkg_row row;
};

static struct copy *copy_of(const struct invpkg_row *row)
{
	return (struct copy *)((char *)row - offsetof(struct copy, row));
}

struct invpkg_entry *invpkg_entry_of(const struct invpkg_row *row)
{
	return copy_of(row)->entry;
}

/*
 * The sums have no id, and differ by their kind. Neither have the idle threads or
 * the base set's, which differ by their tid and, as tids are reused, their birth.
 */
static void set_key(struct invpkg_entry *entry, struct invpkg_entry *process,
		    const struct invpkg_row *row)
{
	entry->process = process;
	entry->id = row->id;
	entry->tag = (uint64_t)row->kind << 32 | (row->id ? 0 : (uint32_t)row->tid);
	entry->start_ns = process && !row->id ? row->start_ns : 0;
}

static bool same_key(const struct invpkg_entry *a, const struct invpkg_entry *b)
{
	return a->id == b->id && a->process == b->process && a->tag == b->tag &&
	       a->start_ns == b->start_ns;
}

static struct invpkg_entry **bucket_of(const struct invpkg_table *table, const struct invpkg_entry *key)
{
	return &table->buckets[(key->id + key->tag) * GOLDEN >> 32 & (table->nr_buckets - 1)];
}

inline struct invpkg_entry *invpkg_table_find(const struct invpkg_table *table,
				       struct invpkg_entry *process, const struct invpkg_row *row)
{
	struct invpkg_entry key, *entry;

	set_key(&key, process, row);
	entry = table->nr_buckets ? *bucket_of(table, &key) : NULL;
	while (entry && !same_key(entry, &key))
		entry = entry->next;
	return entry;
}

static void add_to_bucket(struct invpkg_table *table, struct invpkg_entry *entry)
{
	struct invpkg_entry **bucket = bucket_of(table, entry);

	entry->next = *bucket;
	*bucket = entry;
}

static bool grow(struct invpkg_table *table)
{
	size_t nr_old = table->nr_buckets, nr_new = nr_old ? 2 * nr_old : MIN_BUCKETS;
	struct invpkg_entry **old = table->buckets, **new = calloc(nr_new, sizeof(struct invpkg_entry *));

	if (!new)
		return false;
	table->buckets = new;
	table->nr_buckets = nr_new;
	for (size_t i = 0; i < nr_old; i++) {
		for (struct invpkg_entry *entry = old[i], *next; entry; entry = next) {
			next = entry->next;
			add_to_bucket(table, entry);
		}
	}
	free(old);
	return true;
}

static struct invpkg_entries *list_of(struct invpkg_table *table, const struct invpkg_entry *entry)
{
	return entry->process ? &entry->process->threads : &table->processes;
}

static struct invpkg_entry *add_entry(struct invpkg_table *table, struct invpkg_entry *process,
				      const struct invpkg_row *row)
{
	bool has_room = table->nr_entries < table->nr_buckets || grow(table);
	struct invpkg_entry *entry = has_room ? calloc(1, sizeof(*entry)) : NULL;

	if (!entry)
		return NULL;
	set_key(entry, process, row);
	add_to_bucket(table, entry);
	table->nr_entries++;
	TAILQ_INIT(&entry->threads);
	TAILQ_INSERT_TAIL(list_of(table, entry), entry, link);
	return entry;
}

struct invpkg_entry *invpkg_table_store(struct invpkg_table *table, struct invpkg_entry *process,
					const struct invpkg_row *row, invpkg_change_fn *changed,
					void *data)
{
	struct invpkg_entry *entry = invpkg_table_find(table, process, row);
	struct copy *old = entry ? copy_of(entry->row) : NULL, *copy = old;

	if (!old || old->row.size < row->size)
		copy = malloc(offsetof(struct copy, row) + row->size);
	if (!copy)
		return NULL;
	if (!entry)
		entry = add_entry(table, process, row);
	if (!entry) {
		free(copy);
		return NULL;
	}

	if (changed)
		changed(entry->row, row, &entry->cookie, data);
	if (copy != old)
		free(old);
	copy->entry = entry;
	entry->row = memcpy(&copy->row, row, row->size);
	return entry;
}

static void remove_entry(struct invpkg_table *table, struct invpkg_entry *entry)
{
	struct invpkg_entry **link = bucket_of(table, entry);

	while (*link != entry)
		link = &(*link)->next;
	*link = entry->next;
	table->nr_entries--;
	TAILQ_REMOVE(list_of(table, entry), entry, link);
	if (table->release)
		table->release(entry->cookie);
	free(copy_of(entry->row));
	free(entry);
}

void invpkg_table_remove(struct invpkg_table *table, struct invpkg_entry *entry)
{
	for (struct invpkg_entry *thread = TAILQ_FIRST(&entry->threads), *next; thread; thread = next) {
		next = TAILQ_NEXT(thread, link);
		remove_entry(table, thread);
	}
	remove_entry(table, entry);
}

void invpkg_table_init(struct invpkg_table *table)
{
	*table = (struct invpkg_table){};
	TAILQ_INIT(&table->processes);
}

void invpkg_table_clear(struct invpkg_table *table)
{
	for (struct invpkg_entry *entry = TAILQ_FIRST(&table->processes), *next; entry; entry = next) {
		next = TAILQ_NEXT(entry, link);
		invpkg_table_remove(table, entry);
	}
	free(table->buckets);
	table->buckets = NULL;
	table->nr_buckets = 0;
}
