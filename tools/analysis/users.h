/* SPDX-License-Identifier: GPL-2.0 */
/* Says who used the CPU, the caches and the GPU in a time, and how that differs from another time. */
#ifndef ANALYSIS_USERS_H
#define ANALYSIS_USERS_H

#include "capture/read/read.h"

#define MAX_USERS	3
#define MAX_SHIFTS	5

enum resource { RESOURCE_CPU, RESOURCE_CACHES, RESOURCE_GPU, NR_RESOURCES };

/* Amounts are per second of recorded time, and the CPU's is in CPUs. */
struct resource_use {
	/* The event that measures it, or NULL if the table has none. */
	const struct event *event;
	double rate;
	bool estimate;
	/* Those that used most come first, and a NULL @row ends the list. */
	struct user {
		const struct capture_row *row;
		double rate;
	} users[MAX_USERS];
};

struct shift {
	const char *name;
	enum resource resource;
	/* The key of the event that measures it. */
	const char *event;
	double before, after;
	bool estimate;
	/* The change, as a share of the greater of the two times' whole use. */
	double weight;
};

/* A table, and how much of its time was recorded. */
struct recorded_table {
	struct capture_table *table;
	uint64_t recorded_ns;
};

struct resource_use resource_use(const struct recorded_table *time, enum resource resource);

/* Both tables have a row for each name. Fills in the greatest changes, and returns their number. */
unsigned int find_shifts(const struct recorded_table *before, const struct recorded_table *after,
			 struct shift shifts[MAX_SHIFTS]);

#endif
