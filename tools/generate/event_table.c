// SPDX-License-Identifier: GPL-2.0
/*
 * Prints the library's table of events (lib/event_table.h). It runs on the build machine and asks
 * the command's own code, so that the library knows the same names without that code's weight.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "metrics/catalog.h"
#include "metrics/event.h"
#include "util/index.h"
#include "util/util.h"

static struct names names, meanings;

static void check(int result)
{
	if (result < 0)
		fatal("%s", error_message());
}

static void print_core(struct core_type type, unsigned int id)
{
	struct machine machine = { .nr_core_types = 1, .core_types = { type } };
	struct plan *plan = plan_new(&machine);
	struct catalog catalog = {};

	check(catalog_add_core_events(&catalog, &type));
	for (unsigned int i = 0; i < catalog.nr; i++) {
		struct event *event;
		const char *tag;

		check(event_resolve(plan, catalog.items[i].name, &event));
		if (event->absent)
			continue;
		/* A meaning that ends in the core's own name is shared with no other core. */
		tag = strrchr(event->meaning[0], ' ');
		printf("\t{ %#x, %u, %#x, %u },\n", id, names_add(&names, event->key) - 1,
		       (unsigned int)event->code[0].config,
		       tag && !strcmp(tag + 1, type.name) ? 0 : names_add(&meanings, event->meaning[0]));
	}
	catalog_free(&catalog);
	plan_free(plan);
}

int main(void)
{
	const struct hwtables *all = hwtables_get(HW_CORE);

	check(all ? 0 : -1);
	puts("#include \"event_table.h\"\nconst struct table_event invpkg_table_events[] = {");
	/* A core with no table has whichever of the architecture's events it advertises. */
	print_core((struct core_type){
		.name = "unknown", .arch = CORE_ARCH_ARM64, .pmceid = { UINT64_MAX, UINT64_MAX },
	}, 0);
	for (const struct hwtable *table = all->tables; table < all->tables + all->nr; table++) {
		for (unsigned int i = 0; i < table->nr_models; i++) {
			struct machine machine = {};

			check(machine_add_core(&machine, table->models[i].name));
			print_core(machine.core_types[0], table->models[i].id);
		}
	}
	puts("\t{ TABLE_END, 0, 0, 0 },\n};\nconst struct table_name invpkg_table_names[] = {");
	for (unsigned int id = 1; id <= names.count; id++)
		printf("\t{ \"%s\", %d },\n", names_text(&names, id), !!generic_find(names_text(&names, id)));
	puts("\t{ \"\", 0 },\n};");
	return fclose(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
