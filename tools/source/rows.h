/* SPDX-License-Identifier: GPL-2.0 */
/* A row map turns the module's rows into the counts of a plan. */
#ifndef SOURCE_ROWS_H
#define SOURCE_ROWS_H

#include "host.h"

struct row_map {
	struct plan *plan;
	/* The events that rows follow, as the module confirmed them. */
	struct invpkg_event events[INVPKG_MAX_EVENTS];
	unsigned int nr_events;
	/* The turns in a session's rotation on each core type, as the module gave them. */
	uint8_t rounds[INVPKG_MAX_CORE_TYPES];

	/* private: */
	struct slot_mapping *slots;
	/* The slots that are counted for each core type, and those that are not. */
	struct {
		struct core_mapping *slots;
		unsigned int count;
	} cores[MACHINE_MAX_CORE_TYPES];
	unsigned int *single, nr_single;
	unsigned int generation;
	bool owns_plan;
};

/*
 * Makes a map for rows of the base set: those of invpkg_read() and of netlink. The plan has
 * the base events, task-clock, context-switches, cpu-migrations, page-faults,
 * GPU jobs where there is a GPU, and @reports (as for -M; NULL is "default").
 */
struct row_map *row_map_base(const struct host *host, const char *reports);

/* Makes a map for a session on a packed plan, or only on its rotating @group if that is not 0. */
struct row_map *row_map_session(struct plan *plan, unsigned int group);

void row_map_free(struct row_map *map);

/*
 * Overwrites @gain, which belongs to @map's plan, with what a task counted from its row
 * @before, which may be NULL, to @row. duration_time is left 0.
 */
void row_gain(const struct row_map *map, const struct invpkg_row *before,
	      const struct invpkg_row *row, struct counts *gain);

static inline void row_to_counts(const struct row_map *map, const struct invpkg_row *row,
				 struct counts *counts)
{
	row_gain(map, NULL, row, counts);
}

/* Returns the name of a row's process, thread or sum. The name is untrusted text. */
const char *row_name(const struct invpkg_row *row);

/* "process", "thread", "idle", ... or NULL for a row that holds no task's counts. */
const char *row_kind_name(const struct invpkg_row *row);

/* If @gpu says only that nothing is known of its process, returns why; and else NULL. */
const char *gpu_hidden_reason(const struct invpkg_gpu_block *gpu);

/* Whether a session on @plan counts the units of the GPU. */
bool plan_counts_gpu(const struct plan *plan);

/* Sets duration_time, which no row knows. */
void counts_set_duration(struct counts *counts, uint64_t ns);

#endif
