// SPDX-License-Identifier: GPL-2.0
/* The keywords of NAME.core and NAME.gpu. */
#include <string.h>

#include "catalog.h"
#include "failure.h"
#include "hwtable.h"
#include "reader.h"

#define MAX_EVENT_CODE		0xffff
#define MAX_MODEL_ID		0xfffff
#define MAX_GPU_QUEUE		255
/* The words before it are the block's header. */
#define FIRST_GPU_COUNTER	4

struct table_reader {
	struct reader reader;
	struct hwtable *table;
};

static struct hwtable *table_of(struct reader *reader)
{
	return ((struct table_reader *)reader)->table;
}

static int add_entry(struct reader *reader, struct hw_entry entry)
{
	struct hwtable *table = table_of(reader);

	if (table->nr_entries == HWTABLE_MAX_ENTRIES)
		return failure("a table has at most %d entries", HWTABLE_MAX_ENTRIES);
	/* Our own tables are checked by a test, and not at every start. */
	if (!reader->builtin && hwtable_find(table, entry.kind, entry.name))
		return failure("'%s' is given twice", entry.name);
	*arena_push(reader->arena, table->entries, table->nr_entries) = entry;
	return 0;
}

static int add_each_name(struct reader *reader, struct hw_entry entry)
{
	do {
		if (reader_name(reader, &entry.name) || add_entry(reader, entry))
			return -EINVAL;
	} while (*reader->rest);
	return 0;
}

static int parse_model(struct reader *reader)
{
	struct hwtable *table = table_of(reader);
	struct hw_model model = { .name = lower_case(reader_word(reader)) };

	if (strlen(model.name) >= MACHINE_NAME_LEN)
		return failure("a model's name has at most %d characters", MACHINE_NAME_LEN - 1);
	if (word_to_number(reader_word(reader), 16, MAX_MODEL_ID, &model.id))
		return -EINVAL;
	model.title = *reader->rest ? reader_text(reader) : model.name;
	*arena_push(reader->arena, table->models, table->nr_models) = model;
	return 0;
}

static int parse_like(struct reader *reader)
{
	struct hwtable *table = table_of(reader);

	if (table->like_name)
		return failure("a table is like only one other");
	table->like_name = lower_case(reader_word(reader));
	table->like_line = reader->line;
	return 0;
}

static int parse_drop(struct reader *reader)
{
	return add_each_name(reader, (struct hw_entry){ .kind = ENTRY_DROP });
}

static int parse_common(struct reader *reader)
{
	struct hwtable *table = table_of(reader);
	char *last;

	while ((last = reader_word(reader))) {
		const char *first = strsep(&last, "-");
		struct hw_range range;

		if (word_to_number(first, 16, MAX_EVENT_CODE, &range.first) ||
		    word_to_number(last ?: first, 16, MAX_EVENT_CODE, &range.last))
			return -EINVAL;
		if (range.first > range.last)
			return failure("the range %s-%s runs backwards", first, last);
		*arena_push(reader->arena, table->common, table->nr_common) = range;
	}
	return 0;
}

static int parse_event(struct reader *reader)
{
	struct hw_entry entry = { .kind = ENTRY_EVENT };

	if (word_to_number(reader_word(reader), 16, MAX_EVENT_CODE, &entry.code) ||
	    reader_name(reader, &entry.name))
		return -EINVAL;
	entry.text = reader_text(reader);
	return add_entry(reader, entry);
}

static int parse_generic(struct reader *reader)
{
	struct hw_entry entry = { .kind = ENTRY_GENERIC, .name = lower_case(reader_word(reader)) };

	entry.text = lower_case(reader_text(reader));
	return *entry.text ? add_entry(reader, entry) : failure("an event is missing");
}

static int parse_meaning(struct reader *reader)
{
	const char *tag = lower_case(reader_word(reader));

	return add_each_name(reader, (struct hw_entry){ .kind = ENTRY_MEANING, .text = tag });
}

static int parse_counter(struct reader *reader, enum gpu_block block, char *word)
{
	struct hw_entry entry = { .kind = ENTRY_EVENT };
	const char *index = strsep(&word, "=");

	if (!word)
		return failure("expected INDEX=NAME, not '%.80s'", index);
	if (word_to_number(index, 10, GPU_BLOCK_WORDS - 1, &entry.code) ||
	    word_to_name(word, &entry.name))
		return -EINVAL;
	if (entry.code < FIRST_GPU_COUNTER)
		return failure("counters start at index %d", FIRST_GPU_COUNTER);
	entry.code += block * GPU_BLOCK_WORDS;
	return add_entry(reader, entry);
}

static int parse_block(struct reader *reader)
{
	const char *name = reader_word(reader);
	enum gpu_block block = 0;

	while (strcasecmp(name, gpu_block_name(block)))
		if (++block == NR_GPU_BLOCKS)
			return failure("the blocks are front-end, tiler, memory and shader, not '%.80s'",
				       name);
	while (*reader->rest)
		if (parse_counter(reader, block, reader_word(reader)))
			return -EINVAL;
	return 0;
}

static int parse_describe(struct reader *reader)
{
	static const char *const labels[][2] = {
		{ "running", "something was running" },
		{ "use", "a unit's use" },
		{ "waiting", "something was waiting" },
		{ "count", "a count of work" },
	};
	struct hw_entry entry = { .kind = ENTRY_DESCRIPTION };
	const char *class;

	if (reader_name(reader, &entry.name))
		return -EINVAL;
	class = reader_word(reader) ?: "";
	for (size_t i = 0; i < ARRAY_SIZE(labels); i++)
		if (!strcasecmp(class, labels[i][0]))
			entry.label = labels[i][1];
	if (!entry.label)
		return failure("expected running, use, waiting or count after the name");
	entry.text = reader_text(reader);
	return add_entry(reader, entry);
}

static int parse_queue(struct reader *reader)
{
	struct hw_entry entry = { .kind = ENTRY_QUEUE };

	if (word_to_number(reader_word(reader), 10, MAX_GPU_QUEUE, &entry.code))
		return -EINVAL;
	return add_each_name(reader, entry);
}

static int parse_define(struct reader *reader)
{
	struct hw_entry entry = { .kind = ENTRY_DEFINE };
	char *name;

	if (reader_assignment(reader, &name) || word_to_name(name, &entry.name))
		return -EINVAL;
	entry.formula = formula_parse(reader->arena, reader_text(reader));
	return entry.formula ? add_entry(reader, entry) : -EINVAL;
}

static const struct keyword core_keywords[] = {
	{ .name = "event",	.parse = parse_event },
	{ .name = "common",	.parse = parse_common },
	{ .name = "generic",	.parse = parse_generic },
	{ .name = "meaning",	.parse = parse_meaning },
	{ .name = "model",	.parse = parse_model },
	{ .name = "like",	.parse = parse_like },
	{ .name = "drop",	.parse = parse_drop },
	{}
};

static const struct keyword gpu_keywords[] = {
	{ .name = "describe",	.parse = parse_describe },
	{ .name = "block",	.parse = parse_block },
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
	struct table_reader reader = { .reader.arena = arena, .table = table };

	*table = (struct hwtable){ .name = datafile_name(arena, file->path), .path = file->path };
	if (reader_run(&reader.reader, file, kind == HW_CORE ? core_keywords : gpu_keywords))
		return -EINVAL;
	if (!table->nr_models && !table->nr_entries)
		return failure("%s: there is no 'model' line", file->path);
	return 0;
}
