// SPDX-License-Identifier: GPL-2.0
/* invpkg list: what can be counted. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "metrics/catalog.h"
#include "options.h"
#include "output/json.h"
#include "output/table.h"

struct list {
	struct output output;
	struct subject subject;
	const char *word;
	struct json_stream json;
	/* CSV is one table; people get one for each section. */
	struct table *table;
	const char *json_key;
	unsigned int sections;
};

struct section {
	/* Its array in JSON, its rows' kind in CSV, and its heading for people. */
	const char *key, *kind, *heading;
	/* The core type or GPU that its items belong to, or NULL. */
	const char *hardware;
	struct catalog catalog;
};

static char *item_code(const struct catalog_item *item)
{
	return item->has_code ? xasprintf("r%" PRIx64, item->code) : NULL;
}

static char *item_event(const struct catalog_item *item)
{
	return xasprintf("%s%s", item->block ? "gpu." : "", item->name);
}

static void write_json(struct list *list, const struct section *section,
		       const struct catalog_item *item)
{
	struct json_object *object = json_dict();
	char *event = item_event(item);

	json_set_text(object, "name", item->name);
	if (item->block) {
		json_set_text(object, "block", item->block);
		json_set_int(object, "index", item->index);
		json_set_text(object, "event", event);
		json_set_text(object, "label", item->label);
	} else if (section->hardware) {
		json_set_text(object, "core_type", section->hardware);
	}
	if (item->has_code)
		json_set_u64(object, "code", item->code);
	if (item->same_as)
		json_set_text(object, "same_as", item->same_as);
	json_set_text(object, "description", item->description);
	json_stream_item(&list->json, object);
	free(event);
}

static struct table *new_table(struct output *output)
{
	static const char *const columns[] = {
		"name", "code", "same_as", "block", "index", "label",
	};
	struct table *table = table_new(output);

	if (output->format == OUTPUT_CSV) {
		table_column(table, "kind", 0);
		table_column(table, "hardware", 0);
	}
	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		table_column(table, columns[i], COLUMN_OPTIONAL);
	table_column(table, "description", COLUMN_WRAP);
	table_hide_headings(table);
	return table;
}

static void write_row(struct list *list, const struct section *section,
		      const struct catalog_item *item)
{
	char *event = item_event(item), *code = item_code(item);

	if (!list->table) {
		fprintf(list->output.file, "%s%s\n", list->sections++ ? "\n" : "",
			section->heading);
		list->table = new_table(&list->output);
	}
	table_row(list->table);
	if (list->output.format == OUTPUT_CSV) {
		table_text(list->table, section->kind);
		table_text(list->table, section->hardware);
		table_text(list->table, event);
	} else {
		table_printf(list->table, "  %s", event);
	}
	table_text(list->table, code);
	table_text(list->table, item->same_as);
	table_text(list->table, item->block);
	if (item->block)
		table_count(list->table, item->index);
	else
		table_text(list->table, NULL);
	table_text(list->table, item->label);
	table_text(list->table, item->description);
	free(event);
	free(code);
}

static void write_section(struct list *list, struct section *section)
{
	bool json = list->output.format == OUTPUT_JSON;

	if (json && strcmp(section->key, list->json_key))
		json_stream_array(&list->json, section->key);
	list->json_key = section->key;
	for (unsigned int i = 0; i < section->catalog.nr; i++) {
		const struct catalog_item *item = &section->catalog.items[i];
		char *event = item_event(item);

		if (strcasestr(event, list->word) || strcasestr(item->description, list->word))
			(json ? write_json : write_row)(list, section, item);
		free(event);
	}
	if (list->table && list->output.format == OUTPUT_TABLE) {
		table_end(list->table);
		list->table = NULL;
	}
	catalog_free(&section->catalog);
}

static void list_core(struct list *list, const struct core_type *type)
{
	char *heading = xasprintf("Events of %s", core_type_title(type));
	struct section section = {
		.key = "events", .kind = "event", .heading = heading, .hardware = type->name
	};

	subject_check(catalog_add_core_events(&section.catalog, type));
	write_section(list, &section);
	free(heading);
}

static void list_gpu(struct list *list, const struct gpu_type *gpu)
{
	const char *title = gpu_type_title(gpu);
	char *heading = xasprintf("Counters of %s", title ?: "the GPU");
	struct section section = {
		.key = "counters", .kind = "counter", .heading = heading, .hardware = title
	};

	if (!gpu->absent[0])
		subject_check(catalog_add_gpu_counters(&section.catalog, gpu));
	else if (list->output.format == OUTPUT_JSON)
		json_stream_member(&list->json, "counters_absent", json_text(gpu->absent));
	else if (!list->word[0])
		notice("no GPU unit counters: %s", gpu->absent);
	write_section(list, &section);
	free(heading);
}

static void list_plain(struct list *list, const char *key, const char *kind, const char *heading,
		       int (*fill)(struct catalog *catalog))
{
	struct section section = { .key = key, .kind = kind, .heading = heading };

	subject_check(fill(&section.catalog));
	write_section(list, &section);
}

static void list_all(struct list *list)
{
	const struct subject *subject = &list->subject;
	bool all = !subject->cpu_named && !subject->gpu_named;

	for (unsigned int i = 0; (all || subject->cpu_named) &&
	     i < subject->machine.nr_core_types; i++)
		list_core(list, &subject->machine.core_types[i]);
	if (all)
		list_plain(list, "events", "event", "Software events", catalog_add_software_events);
	if (all || subject->gpu_named)
		list_gpu(list, &subject->machine.gpu);
	if (!all)
		return;
	list_plain(list, "reports", "report", "Reports, for -M", catalog_add_reports);
	list_plain(list, "cores", "core", "Cores with a table, for --cpu", catalog_add_cores);
	list_plain(list, "gpus", "gpu", "GPUs with a table, for --gpu", catalog_add_gpus);
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct list *list = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &list->subject;
		state->child_inputs[1] = &list->output;
		return 0;
	case ARGP_KEY_ARG:
		if (state->arg_num)
			usage_error("list takes one word to search for");
		list->word = arg;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

int cmd_list(int argc, char **argv)
{
	static const struct argp_child children[] = {
		{ .argp = &subject_argp }, { .argp = &output_argp }, {}
	};
	static const struct argp argp = {
		.parser = parse_option, .args_doc = "[WORD]", .children = children,
		.doc = "List events, GPU counters and reports, or those that mention WORD.",
	};
	struct list list = { .word = "", .json_key = "" };

	parse_options(&argp, argc, argv, &list);
	output_open_paged(&list.output);
	if (list.output.format == OUTPUT_JSON)
		json_stream_begin(&list.json, list.output.file);
	if (list.output.format == OUTPUT_CSV)
		list.table = new_table(&list.output);
	list_all(&list);
	if (list.output.format == OUTPUT_JSON)
		json_stream_end(&list.json);
	if (list.table)
		table_end(list.table);
	if (list.output.format == OUTPUT_TABLE && !list.sections)
		notice("nothing mentions '%s'", list.word);
	output_close(&list.output);
	return 0;
}
