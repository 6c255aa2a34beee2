/* SPDX-License-Identifier: GPL-2.0 */
/* These are the constants of the file format. A number that was released never changes. */
#ifndef CAPTURE_FORMAT_H
#define CAPTURE_FORMAT_H

#include "pack.h"

#define FORMAT_APPLICATION_ID	0x696e7670	/* "invp" */
#define FORMAT_VERSION		1

enum plan_id {
	PLAN_COUNTED,
	PLAN_SAMPLED,
	PLAN_REGIONS,
	NR_PLANS
};

/*
 * A point is what one task did in one interval. This bit, below the task's id, says that
 * the point stores no cells because they equal those of the point before it.
 */
#define POINT_REPEATS		1
#define POINT_FLAG_BITS		1

/* A span stores these flags in the bits below its depth. */
#define SPAN_COUNTED		(1 << 0)
#define SPAN_UNFINISHED		(1 << 1)
#define SPAN_RECURSIVE		(1 << 2)
#define SPAN_FLAG_BITS		3

#define STACK_MAX_DEPTH		1024

extern const char format_schema[];

/* Append the cells of @counts that are not empty. @name_id numbers their reasons. */
void cells_pack(struct buffer *buffer, const struct counts *counts,
		unsigned int (*name_id)(void *data, const char *text), void *data);

/*
 * Add packed cells to @sum. Unless @shared is set, leave out what repeats in processes that
 * overlap: shared counts and the GPU's times. Returns false if the cells are damaged.
 */
bool cells_add(struct counts *sum, struct cursor cells, bool shared, char *const *names,
	       size_t nr_names);

#endif
