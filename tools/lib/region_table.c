// SPDX-License-Identifier: LGPL-2.1-or-later
/* A hash table that finds a thread's regions by name. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "region.h"

static unsigned int bucket_of(const char *name)
{
	unsigned int hash = 0;

	while (*name)
		hash = hash * 31 + (unsigned char)*name++;
	return hash % REGION_BUCKETS;
}

struct region *invpkg_region_find(const struct region_table *table, const char *name)
{
	struct region *region = table->bucket[bucket_of(name)];

	while (region && strcmp(region->name, name))
		region = region->chain;
	return region;
}

struct region *invpkg_region_add(struct region_table *table, const char *name,
				 unsigned int depth)
{
	struct region **bucket = &table->bucket[bucket_of(name)];
	struct region *region = calloc(1, sizeof(*region));

	if (!region)
		return NULL;
	snprintf(region->name, sizeof(region->name), "%s", name);
	region->depth = depth;
	region->chain = *bucket;
	*bucket = region;

	if (table->last)
		table->last->next = region;
	else
		table->first = region;
	table->last = region;
	table->count++;
	return region;
}

static void add_sums(struct region *sum, const struct region *region)
{
	sum->calls += region->calls;
	sum->ns += region->ns;
	sum->open += region->open;
	sum->counted |= region->counted;
	sum->partial |= region->partial;
	for (unsigned int i = 0; i < REGION_MAX_COLUMNS; i++)
		sum->value[i] += region->value[i];
}

int invpkg_region_merge(struct region_table *sum, const struct region_table *table)
{
	for (const struct region *region = table->first; region; region = region->next) {
		struct region *same = invpkg_region_find(sum, region->name);

		if (!same)
			same = invpkg_region_add(sum, region->name, region->depth);
		if (!same)
			return -ENOMEM;
		add_sums(same, region);
	}
	return 0;
}

void invpkg_region_clear(struct region_table *table)
{
	struct region *region, *next;

	for (region = table->first; region; region = next) {
		next = region->next;
		free(region);
	}
	memset(table, 0, sizeof(*table));
}
