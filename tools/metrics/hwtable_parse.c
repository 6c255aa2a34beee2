// SPDX-License-Identifier: GPL-2.0
/* Parses the keywords of the files NAME.core and NAME.gpu. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "catalog.h"
#include "failure.h"
#include "hwtable.h"
#include "scanner.h"

#define MAX_EVENT_CODE		0xffff
#define MAX_MODEL_ID		0xfffff
#define MAX_GPU_QUEUE		255
#define DEFAULT_BLOCK_SIZE	64
#define MAX_BLOCK_SIZE		1024
/* A block of GPU counters starts with a header of this many words. */
#define FIRST_GPU_COUNTER	4

struct table_scanner {
	struct scanner scanner;
	struct hwtable *table;
};

static struct hwtable *table_of(struct scanner *scanner)
{
	return ((struct table_scanner *)scanner)->table;
}

static int add_entry(struct scanner *scanner, struct hw_entry entry)
{
	struct hwtable *table = table_of(scanner);

	if (table->nr_entries == HWTABLE_MAX_ENTRIES)
		return failure("a table has at most %d entries", HWTABLE_MAX_ENTRIES);
	/* Our own tables are checked by a test, and not at every start. */
	if (!scanner->builtin && hwtable_find(table, entry.kind, entry.name))
		return failure("'%s' is given twice", entry.name);
	*arena_push(scanner->arena, table->entries, table->nr_entries) = entry;
	return 0;
}

static int add_each_name(struct scanner *scanner, struct hw_entry entry)
{
	do {
		if (scanner_name(scanner, &entry.name) || add_entry(scanner, entry))
			return -EINVAL;
	} while (*scanner->rest);
	return 0;
}

static int parse_model(struct scanner *scanner)
{
	struct hwtable *table = table_of(scanner);
	struct hw_model model = { .name = lower_case(scanner_word(scanner)) };

	if (strlen(model.name) >= MACHINE_NAME_LEN)
		return failure("a model's name has at most %d characters", MACHINE_NAME_LEN - 1);
	if (word_to_number(scanner_word(scanner), 16, MAX_MODEL_ID, &model.id))
		return -EINVAL;
	model.title = *scanner->rest ? scanner_text(scanner) : model.name;
	*arena_push(scanner->arena, table->models, table->nr_models) = model;
	return 0;
}

static int parse_like(struct scanner *scanner)
{
	struct hwtable *table = table_of(scanner);

	if (table->like_name)
		return failure("a table is like only one other");
	table->like_name = lower_case(scanner_word(scanner));
	table->like_line = scanner->line;
	return 0;
}

static int parse_drop(struct scanner *scanner)
{
	return add_each_name(scanner, (struct hw_entry){ .kind = ENTRY_DROP });
}

static int parse_common(struct scanner *scanner)
{
	struct hwtable *table = table_of(scanner);
	char *last;

	while ((last = scanner_word(scanner))) {
		const char *first = strsep(&last, "-");
		struct hw_range range;

		if (word_to_number(first, 16, MAX_EVENT_CODE, &range.first) ||
		    word_to_number(last ?: first, 16, MAX_EVENT_CODE, &range.last))
			return -EINVAL;
		if (range.first > range.last)
			return failure("the range %s-%s runs backwards", first, last);
		*arena_push(scanner->arena, table->common, table->nr_common) = range;
	}
	return 0;
}

static int parse_event(struct scanner *scanner)
{
	struct hw_entry entry = { .kind = ENTRY_EVENT };

	if (word_to_number(scanner_word(scanner), 16, MAX_EVENT_CODE, &entry.code) ||
	    scanner_name(scanner, &entry.name))
		return -EINVAL;
	entry.text = scanner_text(scanner);
	return add_entry(scanner, entry);
}

static int parse_generic(struct scanner *scanner)
{
	struct hw_entry entry = { .kind = ENTRY_GENERIC, .name = lower_case(scanner_word(scanner)) };

	entry.text = lower_case(scanner_text(scanner));
	return *entry.text ? add_entry(scanner, entry) : failure("an event is missing");
}

static int parse_meaning(struct scanner *scanner)
{
	const char *tag = lower_case(scanner_word(scanner));

	return add_each_name(scanner, (struct hw_entry){ .kind = ENTRY_MEANING, .text = tag });
}

static int parse_erratum(struct scanner *scanner)
{
	struct hw_entry entry = { .kind = ENTRY_ERRATUM };
	char major[3], minor[3];

	if (scanner_name(scanner, &entry.name))
		return -EINVAL;
	entry.text = scanner_text(scanner);
	if (sscanf(entry.text, "before r%2[0-9]p%2[0-9]", major, minor) == 2)
		entry.code = core_revision(strtoul(major, NULL, 10) << 20 | strtoul(minor, NULL, 10));
	return *entry.text ? add_entry(scanner, entry) : failure("say what the erratum does");
}

const char *gpu_block_name(enum gpu_block block)
{
	static const char *const names[NR_GPU_BLOCKS] = {
		[GPU_BLOCK_FRONT_END] = "front-end", [GPU_BLOCK_TILER] = "tiler",
		[GPU_BLOCK_MEMORY] = "memory", [GPU_BLOCK_SHADER] = "shader",
	};

	return names[block];
}

static int parse_counter(struct scanner *scanner, enum gpu_block block, char *word)
{
	struct hw_entry entry = { .kind = ENTRY_EVENT, .block = block };
	const char *index = strsep(&word, "=");

	if (!word)
		return failure("expected INDEX=NAME, not '%.80s'", index);
	if (word_to_number(index, 10, table_of(scanner)->block_size - 1, &entry.code) ||
	    word_to_name(word, &entry.name))
		return -EINVAL;
	if (entry.code < FIRST_GPU_COUNTER)
		return failure("counters start at index %d", FIRST_GPU_COUNTER);
	return add_entry(scanner, entry);
}

static int parse_block(struct scanner *scanner)
{
	const char *name = scanner_word(scanner);
	enum gpu_block block = 0;

	while (strcasecmp(name, gpu_block_name(block)))
		if (++block == NR_GPU_BLOCKS)
			return failure("the blocks are front-end, tiler, memory and shader, not '%.80s'",
				       name);
	while (*scanner->rest)
		if (parse_counter(scanner, block, scanner_word(scanner)))
			return -EINVAL;
	return 0;
}

static int parse_block_size(struct scanner *scanner)
{
	struct hwtable *table = table_of(scanner);
	unsigned int size;

	if (word_to_number(scanner_text(scanner), 10, MAX_BLOCK_SIZE, &size))
		return -EINVAL;
	/* A smaller size would hide counters that earlier lines have named. */
	if (size < table->block_size)
		return failure("a block has at least %u counters", table->block_size);
	table->block_size = size;
	return 0;
}

static int parse_describe(struct scanner *scanner)
{
	static const char *const labels[][2] = {
		{ "running", "something was running" },
		{ "use", "a unit's use" },
		{ "waiting", "something was waiting" },
		{ "count", "a count of work" },
	};
	struct hw_entry entry = { .kind = ENTRY_DESCRIPTION };
	const char *class;

	if (scanner_name(scanner, &entry.name))
		return -EINVAL;
	class = scanner_word(scanner) ?: "";
	for (size_t i = 0; i < ARRAY_SIZE(labels); i++)
		if (!strcasecmp(class, labels[i][0]))
			entry.label = labels[i][1];
	if (!entry.label)
		return failure("expected running, use, waiting or count after the name");
	entry.text = scanner_text(scanner);
	return add_entry(scanner, entry);
}

static int parse_queue(struct scanner *scanner)
{
	struct hw_entry entry = { .kind = ENTRY_QUEUE };

	if (word_to_number(scanner_word(scanner), 10, MAX_GPU_QUEUE, &entry.code))
		return -EINVAL;
	return add_each_name(scanner, entry);
}

static int parse_define(struct scanner *scanner)
{
	struct hw_entry entry = { .kind = ENTRY_DEFINE };
	char *name;

	if (scanner_assignment(scanner, &name) || word_to_name(name, &entry.name))
		return -EINVAL;
	entry.formula = formula_parse(scanner->arena, scanner_text(scanner));
	return entry.formula ? add_entry(scanner, entry) : -EINVAL;
}

static const struct keyword core_keywords[] = {
	{ .name = "event",	.parse = parse_event },
	{ .name = "common",	.parse = parse_common },
	{ .name = "generic",	.parse = parse_generic },
	{ .name = "meaning",	.parse = parse_meaning },
	{ .name = "erratum",	.parse = parse_erratum },
	{ .name = "model",	.parse = parse_model },
	{ .name = "like",	.parse = parse_like },
	{ .name = "drop",	.parse = parse_drop },
	{}
};

static const struct keyword gpu_keywords[] = {
	{ .name = "describe",	.parse = parse_describe },
	{ .name = "block",	.parse = parse_block },
	{ .name = "counters",	.parse = parse_block_size },
	{ .name = "queue",	.parse = parse_queue },
	{ .name = "define",	.parse = parse_define },
	{ .name = "model",	.parse = parse_model },
	{ .name = "like",	.parse = parse_like },
	{ .name = "drop",	.parse = parse_drop },
	{}
};

int hwtable_parse(struct arena **arena, const struct datafile *file, enum hw_kind kind,
		  struct hwtable *table)
{
	struct table_scanner scanner = { .scanner.arena = arena, .table = table };

	*table = (struct hwtable){ .name = datafile_name(arena, file->path), .path = file->path };
	table->block_size = DEFAULT_BLOCK_SIZE;
	if (scanner_run(&scanner.scanner, file, kind == HW_CORE ? core_keywords : gpu_keywords))
		return -EINVAL;
	if (!table->nr_models && !table->nr_entries)
		return failure("%s: there is no 'model' line", file->path);
	return 0;
}
