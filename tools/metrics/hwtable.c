// SPDX-License-Identifier: GPL-2.0
/* Loads the tables of cores and GPUs, and looks things up in them. */
#include <string.h>

#include "failure.h"
#include "hwtable.h"

static const struct {
	const char *suffix, *base;
} kinds[NR_HW_KINDS] = {
	[HW_CORE] = { ".core", "armv8" },
	[HW_GPU] = { ".gpu", "mali" },
};

static const struct hwtable *find_table(const struct hwtables *all, const char *name)
{
	for (unsigned int i = 0; i < all->nr; i++)
		if (!strcmp(all->tables[i].name, name))
			return &all->tables[i];
	return NULL;
}

static int link_table(const struct hwtables *all, struct hwtable *table)
{
	if (!table->like_name)
		return 0;
	table->like = find_table(all, table->like_name);
	if (!table->like)
		return failure("%s:%u: there is no table '%.80s'", table->path, table->like_line,
			       table->like_name);
	for (const struct hwtable *t = table->like; t; t = t->like)
		if (t == table)
			return failure("%s:%u: 'like' leads back to this table", table->path,
				       table->like_line);
	return 0;
}

static int load(struct arena **arena, enum hw_kind kind, struct hwtables *all)
{
	struct datafile *files;
	int nr = datafile_list(arena, kinds[kind].suffix, &files);

	if (nr < 0)
		return nr;
	all->nr = nr;
	all->tables = arena_alloc(arena, nr * sizeof(*all->tables));
	for (int i = 0; i < nr; i++)
		if (datafile_read(arena, &files[i]) ||
		    hwtable_parse(arena, &files[i], kind, &all->tables[i]))
			return -EINVAL;
	for (int i = 0; i < nr; i++)
		if (link_table(all, &all->tables[i]))
			return -EINVAL;
	all->base = find_table(all, kinds[kind].base);
	return 0;
}

const struct hwtables *hwtables_get(enum hw_kind kind)
{
	static struct hwtables all[NR_HW_KINDS];
	static struct arena *arenas[NR_HW_KINDS];

	if (!all[kind].base && load(&arenas[kind], kind, &all[kind])) {
		arena_free(&arenas[kind]);
		return NULL;
	}
	return &all[kind];
}

static const struct hw_model *find_model(enum hw_kind kind, const char *name, unsigned int id,
					 const struct hwtable **table)
{
	const struct hwtables *all = hwtables_get(kind);

	*table = NULL;
	for (unsigned int i = 0; all && i < all->nr; i++) {
		for (unsigned int j = 0; j < all->tables[i].nr_models; j++) {
			const struct hw_model *model = &all->tables[i].models[j];

			if (name ? strcasecmp(model->name, name) != 0 : model->id != id)
				continue;
			*table = &all->tables[i];
			return model;
		}
	}
	return NULL;
}

const struct hw_model *hwtables_by_name(enum hw_kind kind, const char *name,
					const struct hwtable **table)
{
	return find_model(kind, name, 0, table);
}

const struct hw_model *hwtables_by_id(enum hw_kind kind, unsigned int id,
				      const struct hwtable **table)
{
	return find_model(kind, NULL, id, table);
}

const struct hw_entry *hwtable_find(const struct hwtable *table, enum entry_kind kind,
				    const char *name)
{
	for (; table; table = table->like) {
		bool dropped = false;

		for (unsigned int i = 0; i < table->nr_entries; i++) {
			const struct hw_entry *entry = &table->entries[i];

			if (entry->name[0] != name[0] ||
			    (entry->kind != kind && entry->kind != ENTRY_DROP) ||
			    strcmp(entry->name, name))
				continue;
			if (entry->kind == kind)
				return entry;
			dropped = true;
		}
		if (dropped)
			break;
	}
	return NULL;
}

const struct hw_entry *hwtable_find_counter(const struct hwtable *table, enum gpu_block block,
					    unsigned int index)
{
	for (const struct hwtable *t = table; t; t = t->like) {
		for (unsigned int i = 0; i < t->nr_entries; i++) {
			const struct hw_entry *entry = &t->entries[i];

			if (entry->kind == ENTRY_EVENT && entry->block == block && entry->code == index &&
			    hwtable_find(table, ENTRY_EVENT, entry->name) == entry)
				return entry;
		}
	}
	return NULL;
}

/* A core has no blocks, so all its events are in the first. */
const struct hw_entry *hwtable_find_code(const struct hwtable *table, unsigned int code)
{
	return hwtable_find_counter(table, 0, code);
}

unsigned int hwtable_block_size(const struct hwtable *table)
{
	unsigned int size = 0;

	for (; table; table = table->like)
		if (table->block_size > size)
			size = table->block_size;
	return size;
}

/* A table's own list replaces that of the table that it is like. */
bool hwtable_has_common(const struct hwtable *table, unsigned int code)
{
	while (table && !table->nr_common)
		table = table->like;
	for (unsigned int i = 0; table && i < table->nr_common; i++)
		if (code >= table->common[i].first && code <= table->common[i].last)
			return true;
	return false;
}
