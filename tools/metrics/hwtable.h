/* SPDX-License-Identifier: GPL-2.0 */
/* A hardware table names the events of a core (NAME.core) or a GPU (NAME.gpu). */
#ifndef METRICS_HWTABLE_H
#define METRICS_HWTABLE_H

#include "datafile.h"
#include "formula.h"
#include "plan.h"

#define HWTABLE_MAX_ENTRIES	2048

enum hw_kind { HW_CORE, HW_GPU, NR_HW_KINDS };

enum entry_kind {
	/* Something that the hardware counts, by @code. */
	ENTRY_EVENT,
	/* Hides an entry of the table that this one is like. */
	ENTRY_DROP,
	/* @text names events; the first that the core has stands for @name. */
	ENTRY_GENERIC,
	/* @text tells apart the things that cores mean by event @name. */
	ENTRY_MEANING,
	/* @text says how the core miscounts event @name. If @code is not 0, that revision mends it. */
	ENTRY_ERRATUM,
	/* @text and @label describe the GPU counter @name, wherever it is. */
	ENTRY_DESCRIPTION,
	/* Only the jobs of queue @code add to the GPU counter @name. */
	ENTRY_QUEUE,
	/* gpu.@name stands for @formula. */
	ENTRY_DEFINE,
};

struct hw_entry {
	enum entry_kind kind;
	const char *name;
	/* A core's code for the event, or the index of a GPU's counter in @block. */
	unsigned int code;
	enum gpu_block block;
	const char *text, *label;
	const struct formula *formula;
};

struct hw_model {
	const char *name, *title;
	/* MIDR's implementer << 12 | part, or a GPU's product id. */
	unsigned int id;
};

struct hw_range {
	unsigned int first, last;
};

struct hwtable {
	const char *name, *path;
	const char *like_name;
	unsigned int like_line;
	/* What this table leaves unsaid is taken from that one. */
	const struct hwtable *like;
	struct hw_model *models;
	struct hw_entry *entries;
	/* The codes that a core has, beside its entries. The base table names most of them. */
	struct hw_range *common;
	/* The counters in each block of a GPU. */
	unsigned int block_size;
	unsigned int nr_models, nr_entries, nr_common;
};

struct hwtables {
	struct hwtable *tables;
	unsigned int nr;
	/* "armv8" or "mali": the names that all the others share. */
	const struct hwtable *base;
};

int hwtable_parse(struct arena **arena, const struct datafile *file, enum hw_kind kind,
		  struct hwtable *table);

/* Every table of a kind. They are read once, on first use. */
const struct hwtables *hwtables_get(enum hw_kind kind);

/* These return NULL if there is none, and also if the tables are faulty. */
const struct hw_model *hwtables_by_name(enum hw_kind kind, const char *name,
					const struct hwtable **table);
const struct hw_model *hwtables_by_id(enum hw_kind kind, unsigned int id,
				      const struct hwtable **table);

/* Look in @table, which may be NULL, and then in those that it is like. */
const struct hw_entry *hwtable_find(const struct hwtable *table, enum entry_kind kind,
				    const char *name);
const struct hw_entry *hwtable_find_code(const struct hwtable *table, unsigned int code);
const struct hw_entry *hwtable_find_counter(const struct hwtable *table, enum gpu_block block,
					    unsigned int index);
unsigned int hwtable_block_size(const struct hwtable *table);
bool hwtable_has_common(const struct hwtable *table, unsigned int code);

#endif
