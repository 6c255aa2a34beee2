// SPDX-License-Identifier: LGPL-2.1-or-later
/* Matches rows to the tasks that they describe, and keeps the latest row of each. */
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "table.h"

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

static int compare_keys(const void *left, const void *right)
{
	const struct invpkg_entry *a = left, *b = right;

	if (a->id != b->id)
		return a->id < b->id ? -1 : 1;
	if (a->process != b->process)
		return (uintptr_t)a->process < (uintptr_t)b->process ? -1 : 1;
	if (a->tag != b->tag)
		return a->tag < b->tag ? -1 : 1;
	return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

struct invpkg_entry *invpkg_table_find(const struct invpkg_table *table,
				       struct invpkg_entry *process, const struct invpkg_row *row)
{
	struct invpkg_entry key, **found;

	set_key(&key, process, row);
	found = tfind(&key, &table->tree, compare_keys);
	return found ? *found : NULL;
}

static struct invpkg_entries *list_of(struct invpkg_table *table, const struct invpkg_entry *entry)
{
	return entry->process ? &entry->process->threads : &table->processes;
}

static struct invpkg_entry *add_entry(struct invpkg_table *table, struct invpkg_entry *process,
				      const struct invpkg_row *row)
{
	struct invpkg_entry *entry = calloc(1, sizeof(*entry));

	if (!entry)
		return NULL;
	set_key(entry, process, row);
	if (!tsearch(entry, &table->tree, compare_keys)) {
		free(entry);
		return NULL;
	}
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
	TAILQ_REMOVE(list_of(table, entry), entry, link);
	tdelete(entry, &table->tree, compare_keys);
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
}
