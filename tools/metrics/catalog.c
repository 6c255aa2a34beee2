// SPDX-License-Identifier: GPL-2.0
/* Lists the events, reports and hardware that the tables know. */
#include <string.h>

#include "catalog.h"
#include "event.h"
#include "recipe.h"

static struct catalog_item *add_item(struct catalog *catalog, const char *name,
				     const char *description)
{
	struct catalog_item *item = arena_push(&catalog->arena, catalog->items, catalog->nr);

	item->name = name;
	item->description = description;
	return item;
}

static void add_generic(struct catalog *catalog, const struct core_type *type,
			const struct generic_event *generic)
{
	const struct hw_entry *entry;
	struct catalog_item *item;

	if (type->arch != CORE_ARCH_ARM64 || !arm_is_known(type)) {
		add_item(catalog, generic->name, generic->description);
		return;
	}
	entry = arm_find_generic(type, generic->name, NULL);
	if (!entry)
		return;
	item = add_item(catalog, generic->name, entry->text);
	item->same_as = entry->name;
	item->has_code = true;
	item->code = entry->code;
}

static void add_arm_events(struct catalog *catalog, const struct core_type *type,
			   const struct hwtable *table)
{
	for (unsigned int i = 0; i < table->nr_entries; i++) {
		const struct hw_entry *entry = &table->entries[i];
		struct catalog_item *item;

		if (arm_find(type, entry->name) != entry || !arm_has(type, entry->code))
			continue;
		item = add_item(catalog, entry->name, entry->text);
		item->has_code = true;
		item->code = entry->code;
	}
}

struct x86_listing {
	struct catalog *catalog;
	const char *model;
};

static void add_x86_event(void *context, const char *name, const char *description)
{
	const struct x86_listing *listing = context;
	struct catalog_item *item;
	struct event_code code;

	if (x86_encode(listing->model, name, &code))
		return;
	item = add_item(listing->catalog, arena_strdup(&listing->catalog->arena, name),
			description);
	item->has_code = true;
	item->code = code.config;
}

int catalog_add_core_events(struct catalog *catalog, const struct core_type *type)
{
	const struct hwtables *all = hwtables_get(HW_CORE);

	if (!all)
		return -EINVAL;
	for (const struct generic_event *generic = generic_events; generic->name; generic++)
		if (generic->kind == EVENT_CPU)
			add_generic(catalog, type, generic);
	if (type->arch == CORE_ARCH_X86)
		x86_each_event(type->model, add_x86_event,
			       &(struct x86_listing){ catalog, type->model });
	if (type->arch != CORE_ARCH_ARM64)
		return 0;
	add_arm_events(catalog, type, all->base);
	for (const struct hwtable *table = arm_table(type); table && table != all->base;
	     table = table->like)
		add_arm_events(catalog, type, table);
	return 0;
}

int catalog_add_software_events(struct catalog *catalog)
{
	for (const struct generic_event *generic = generic_events; generic->name; generic++)
		if (generic->kind != EVENT_CPU)
			add_item(catalog, generic->name, generic->description);
	return 0;
}

int catalog_add_gpu_counters(struct catalog *catalog, const struct gpu_type *gpu)
{
	const struct hwtable *table;
	unsigned int size;

	if (!hwtables_get(HW_GPU))
		return -EINVAL;
	mali_model(gpu, &table);
	size = hwtable_block_size(table);
	for (unsigned int i = 0; i < NR_GPU_BLOCKS * size; i++) {
		const struct hw_entry *entry = hwtable_find_counter(table, i / size, i % size), *about;
		struct catalog_item *item;

		if (!entry)
			continue;
		about = mali_find(gpu, ENTRY_DESCRIPTION, entry->name);
		item = add_item(catalog, entry->name, about ? about->text : "");
		item->label = about ? about->label : "";
		item->block = gpu_block_name(entry->block);
		item->index = entry->code;
	}
	return 0;
}

int catalog_add_reports(struct catalog *catalog)
{
	struct datafile *files;
	int nr = datafile_list(&catalog->arena, ".report", &files);

	for (int i = 0; i < nr; i++) {
		const struct recipe *recipe;

		if (datafile_read(&catalog->arena, &files[i]))
			return -EINVAL;
		recipe = recipe_parse(&catalog->arena, &files[i]);
		if (!recipe)
			return -EINVAL;
		add_item(catalog, recipe->name, recipe->title);
	}
	return nr < 0 ? nr : 0;
}

static int add_models(struct catalog *catalog, enum hw_kind kind)
{
	const struct hwtables *all = hwtables_get(kind);
	const struct hwtable *table;

	if (!all)
		return -EINVAL;
	for (unsigned int i = 0; i < all->nr; i++) {
		for (unsigned int j = 0; j < all->tables[i].nr_models; j++) {
			const struct hw_model *model = &all->tables[i].models[j];

			if (hwtables_by_name(kind, model->name, &table) == model)
				add_item(catalog, model->name, model->title);
		}
	}
	return 0;
}

int catalog_add_cores(struct catalog *catalog)
{
	return add_models(catalog, HW_CORE);
}

int catalog_add_gpus(struct catalog *catalog)
{
	return add_models(catalog, HW_GPU);
}

void catalog_free(struct catalog *catalog)
{
	arena_free(&catalog->arena);
	*catalog = (struct catalog){};
}

static void offer_x86(void *context, const char *name,
		      const char *description __attribute__((unused)))
{
	nearest_offer(context, "", name);
}

static void offer_tables(struct nearest *nearest, enum hw_kind kind, const char *prefix)
{
	const struct hwtables *all = hwtables_get(kind);

	for (unsigned int i = 0; all && i < all->nr; i++)
		for (unsigned int j = 0; j < all->tables[i].nr_entries; j++)
			if (all->tables[i].entries[j].kind == ENTRY_EVENT)
				nearest_offer(nearest, prefix, all->tables[i].entries[j].name);
}

void event_offer_names(const struct machine *machine, struct nearest *nearest)
{
	for (const struct generic_event *generic = generic_events; generic->name; generic++)
		nearest_offer(nearest, "", generic->name);
	for (unsigned int core = 0; core < machine->nr_core_types; core++)
		if (machine->core_types[core].arch == CORE_ARCH_X86)
			x86_each_event(machine->core_types[core].model, offer_x86, nearest);
	offer_tables(nearest, HW_CORE, "");
	offer_tables(nearest, HW_GPU, GPU_PREFIX);
}
