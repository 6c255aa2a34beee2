/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A table of the latest row of each task. It is the one place where a row is
 * matched with the same task's earlier row. The invpkg command uses it too, but
 * the shared library does not export it.
 */
#ifndef INVPKG_TABLE_H
#define INVPKG_TABLE_H

#include <sys/queue.h>

#include "invpkg.h"

TAILQ_HEAD(invpkg_entries, invpkg_entry);

struct invpkg_entry {
	/* These four are the key. @process is NULL unless this is a thread's entry. */
	struct invpkg_entry *process;
	uint64_t id, tag, start_ns;

	/* The next in its bucket of the hash table. */
	struct invpkg_entry *next;

	struct invpkg_row *row;
	/* These two belong to the table's user, and are zero at first. */
	void *cookie;
	uint64_t seen_ns;

	/* @link is in the table's list of processes, or in the process's @threads. */
	TAILQ_ENTRY(invpkg_entry) link;
	struct invpkg_entries threads;
};

struct invpkg_table {
	/* The number of buckets is 0 or a power of two, and no less than that of entries. */
	struct invpkg_entry **buckets;
	size_t nr_buckets, nr_entries;
	struct invpkg_entries processes;
	/* If this is set, it is called with the cookie of each entry that is removed. */
	void (*release)(void *cookie);
};

void invpkg_table_init(struct invpkg_table *table);
void invpkg_table_clear(struct invpkg_table *table);

/* @process is the entry of a thread's process, and NULL for any other row. */
struct invpkg_entry *invpkg_table_find(const struct invpkg_table *table,
				       struct invpkg_entry *process, const struct invpkg_row *row);

/*
 * Calls @changed, if it is set, and keeps a copy of @row in place of the task's
 * earlier one. For lack of memory it does neither, and returns NULL.
 */
struct invpkg_entry *invpkg_table_store(struct invpkg_table *table, struct invpkg_entry *process,
					const struct invpkg_row *row, invpkg_change_fn *changed,
					void *data);

/* Removing a process removes its threads too. */
void invpkg_table_remove(struct invpkg_table *table, struct invpkg_entry *entry);

/* Returns the entry that holds @row. */
struct invpkg_entry *invpkg_entry_of(const struct invpkg_row *row);

/* Returns the entry whose cookie an invpkg_change_fn was given. */
static inline struct invpkg_entry *invpkg_entry_of_cookie(void **cookie)
{
	return (struct invpkg_entry *)((char *)cookie - offsetof(struct invpkg_entry, cookie));
}

struct invpkg_table *invpkg_session_table(struct invpkg_session *session);
/* Makes a quiet interval take in the quiet ones that follow it. */
void invpkg_session_pass_quiet(struct invpkg_session *session);

#endif
