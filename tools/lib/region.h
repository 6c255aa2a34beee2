/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the region_*.c files share. None of it is exported. */
#ifndef INVPKG_REGION_PRIVATE_H
#define INVPKG_REGION_PRIVATE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "invpkg.h"

#pragma GCC visibility push(hidden)

/* The events asked for, then the two that a thread can fall back to. */
#define REGION_MAX_COLUMNS	(INVPKG_MAX_COUNTERS + 2)
#define REGION_BUCKETS		256

/* A thread's counters. Threads of one process may have got different events. */
struct region_counter {
	struct invpkg_self *self;		/* NULL if nothing is counted */
	int error;				/* from opening the events asked for */
	unsigned int nr_events;
	uint8_t column[INVPKG_MAX_COUNTERS];	/* of each event */
};

struct region_reading {
	uint64_t ns;
	uint64_t missed_ns;
	uint64_t value[INVPKG_MAX_COUNTERS];
	bool failed;
};

void invpkg_region_columns_init(void);
unsigned int invpkg_region_nr_columns(void);
const char *invpkg_region_column_name(unsigned int column);
void invpkg_region_counter_open(struct region_counter *counter);
void invpkg_region_counter_close(struct region_counter *counter);
void invpkg_region_counter_read(const struct region_counter *counter,
				struct region_reading *reading);
void invpkg_region_explain(FILE *file, int error, bool fell_back);

/* The sums of one name. It stays at one address until its table is freed. */
struct region {
	struct region *next;		/* in order of first use */
	struct region *chain;		/* in its bucket */
	uint64_t calls;
	uint64_t ns;
	uint64_t value[REGION_MAX_COLUMNS];
	unsigned int counted;		/* a bit for each column that has a value */
	unsigned int partial;		/* likewise, if the value is too low */
	unsigned int depth;		/* at its first use */
	unsigned int open;		/* begins that have not ended */
	char name[INVPKG_REGION_MAX_NAME + 1];
};

/* All zeros is an empty table. */
struct region_table {
	struct region *first, *last;
	unsigned int count;
	struct region *bucket[REGION_BUCKETS];
};

struct region *invpkg_region_find(const struct region_table *table, const char *name);
struct region *invpkg_region_add(struct region_table *table, const char *name,
				 unsigned int depth);
int invpkg_region_merge(struct region_table *sum, const struct region_table *table);
void invpkg_region_clear(struct region_table *table);

/* Prints the regions that have ended. @merged decides the columns and their widths. */
void invpkg_region_print_table(FILE *file, const char *title, const struct region_table *table,
			       const struct region_table *merged);
void invpkg_region_print_notes(FILE *file, const struct region_table *merged);

#pragma GCC visibility pop

#endif /* INVPKG_REGION_PRIVATE_H */
