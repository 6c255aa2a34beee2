// SPDX-License-Identifier: GPL-2.0
/* Sizes the index's hash table, and adds and removes its entries. */
#include <linux/mm.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "index.h"

struct invpkg_index invpkg_index __read_mostly;

void invpkg_index_add(struct invpkg_entry *entry, void *key)
{
	struct invpkg_entry __rcu **bucket = invpkg_index_bucket(&invpkg_index, key);

	WRITE_ONCE(entry->key, key);
	RCU_INIT_POINTER(entry->next, rcu_dereference_raw(*bucket));
	rcu_assign_pointer(*bucket, entry);
}

void invpkg_index_remove(struct invpkg_entry *entry)
{
	struct invpkg_entry __rcu **link = invpkg_index_bucket(&invpkg_index, entry->key);

	while (rcu_access_pointer(*link) != entry)
		link = &rcu_dereference_raw(*link)->next;
	rcu_assign_pointer(*link, rcu_dereference_raw(entry->next));
	WRITE_ONCE(entry->key, NULL);
}

int invpkg_index_init(void)
{
	/* A thread takes some 32 KiB, so memory bounds the length of a chain. */
	unsigned int bits = clamp(order_base_2(totalram_pages()) + PAGE_SHIFT - 16, 12, 20);

	invpkg_index.shift = 32 - bits;
	invpkg_index.buckets = kvcalloc(BIT(bits), sizeof(*invpkg_index.buckets), GFP_KERNEL);
	return invpkg_index.buckets ? 0 : -ENOMEM;
}

void invpkg_index_exit(void)
{
	kvfree(invpkg_index.buckets);
}
