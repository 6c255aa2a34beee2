/* SPDX-License-Identifier: GPL-2.0 */
/* The private parts of a row map, which row_map.c fills in and rows.c follows. */
#ifndef SOURCE_ROW_MAP_H
#define SOURCE_ROW_MAP_H

#include "rows.h"

#define NO_EVENT	(-1)

struct slot_mapping {
	/*
	 * The index among a row's counts. For the task-clock of a rotating
	 * group, that of an event whose windows it shares.
	 */
	int event;
	bool left_out;
	/* A mask of the core types on which that count is of another event than the slot's. */
	unsigned int other_cores;
};

/* Where a slot's count on one core type is, among the 64-bit words of a row's block. */
struct core_mapping {
	unsigned int slot;
	/* The offset of its cell among the counts, in bytes. */
	unsigned int cell;
	/* @counted is UINT_MAX if no row has the count. */
	unsigned int value, counted;
};

/* A block has the run time, and then each event's value and time counted. */
#define RUN_WORD		0
#define COUNTED_WORD(event)	(2 * (event) + 2)

#endif
