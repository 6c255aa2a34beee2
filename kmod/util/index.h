/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds a package by the address of the kernel's own structure. The links are
 * single, and the table never grows, so that a lookup in the context switch is
 * a dozen instructions and an insertion needs no memory.
 */
#ifndef INVPKG_UTIL_INDEX_H
#define INVPKG_UTIL_INDEX_H

#include <linux/hash.h>
#include <linux/rcupdate.h>

struct invpkg_entry {
	void *key;
	struct invpkg_entry __rcu *next;
};

struct invpkg_index {
	struct invpkg_entry __rcu **buckets;
	unsigned long shift;
};

/* This does not change while the module is loaded, so a copy of it serves as well. */
extern struct invpkg_index invpkg_index;

static inline struct invpkg_entry __rcu **invpkg_index_bucket(const struct invpkg_index *index,
							      const void *key)
{
	return &index->buckets[__hash_32((unsigned long)key) >> index->shift];
}

/* Under RCU, or with interrupts off. */
static __always_inline struct invpkg_entry *invpkg_index_find(const struct invpkg_index *index,
							      const void *key)
{
	struct invpkg_entry *entry = rcu_dereference_raw(*invpkg_index_bucket(index, key));

	while (entry && READ_ONCE(entry->key) != key)
		entry = rcu_dereference_raw(entry->next);
	return entry;
}

/* Under invpkg_store_lock. A removed entry has no key, and must outlast a grace period. */
void invpkg_index_add(struct invpkg_entry *entry, void *key);
void invpkg_index_remove(struct invpkg_entry *entry);

int invpkg_index_init(void);
void invpkg_index_exit(void);

#endif /* INVPKG_UTIL_INDEX_H */
