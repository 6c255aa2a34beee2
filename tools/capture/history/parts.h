/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A history is a row of parts, each of which is a whole recording. The newest has
 * the history's own name, and the others have that name and a rising number, as in
 * history.db.000012. A part with a number is only ever replaced or removed whole.
 */
#ifndef CAPTURE_HISTORY_PARTS_H
#define CAPTURE_HISTORY_PARTS_H

#include <sys/types.h>

#include "capture/write/write.h"
#include "clock.h"

struct part {
	char *path;
	/* The newest part's number is one above all others. A merged part stands for @first too. */
	unsigned int number, first;
	bool newest;
	/* 0, or why it cannot be read. -EINVAL is for a file that is no part of a history. */
	int error;
	/* A merged part has its contents, and it is yet to be removed. */
	bool superseded;
	uint64_t size;
	ino_t inode;

	/* Its start by its recorder's clocks. */
	struct history_clock clock;
	/* Its dates by the best clock known. No two parts overlap. */
	int64_t start_ns, end_ns;
	int64_t step_ns;
};

/* The oldest comes first. */
struct parts {
	struct part *list;
	unsigned int count;
};

/* Fails only if the directory cannot be read. */
int parts_load(struct parts *parts, const char *path, const struct history_clock *now);
/* Whether the same files still have the same names. */
bool parts_are_current(const struct parts *parts, const char *path);
void parts_free(struct parts *parts);

static inline bool part_is_usable(const struct part *part)
{
	return !part->error && !part->superseded;
}

/* The name that a part has once it is no longer the newest. The caller frees it. */
char *part_path(const char *path, unsigned int number);
/* Marks a recording as a part that began at @clock, and stands for the numbers from @first. */
void part_describe(struct writer *writer, const struct history_clock *clock, unsigned int first);

#endif
