/* SPDX-License-Identifier: GPL-2.0 */
/* From the library's rows to the counts of a plan. */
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
	struct slot_source *sources;
	unsigned int generation;
	bool owns_plan;
};

/*
 * For rows of the base set: those of invpkg_read() and of netlink. The plan has
 * the base events, task-clock, context-switches, cpu-migrations, page-faults,
 * GPU jobs where there is a GPU, and @reports (as for -M; NULL is "default").
 */
struct row_map *row_map_base(const struct host *host, const char *reports);

/* For a session on a packed plan: all of it, or if not 0 only rotating @group. */
struct row_map *row_map_session(struct plan *plan, unsigned int group);

void row_map_free(struct row_map *map);

/* Overwrites @counts, which belongs to @map's plan. duration_time is left 0. */
void row_to_counts(const struct row_map *map, const struct invpkg_row *row,
		   struct counts *counts);

/* The name of a row's process or thread, or of the sum that it is. Untrusted. */
const char *row_name(const struct invpkg_row *row);

/* "process", "thread", "idle", ... or NULL for a row that holds no task's counts. */
const char *row_kind_name(const struct invpkg_row *row);

/* Whether a session on @plan counts the units of the GPU. */
bool plan_counts_gpu(const struct plan *plan);

/* Sets duration_time, which no row knows. */
void counts_set_duration(struct counts *counts, uint64_t ns);

#endif
