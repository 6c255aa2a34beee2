/* SPDX-License-Identifier: GPL-2.0 */
/* Remembers what each process has mapped to execute. A zeroed struct spaces is empty. */
#ifndef CAPTURE_SPACES_H
#define CAPTURE_SPACES_H

#include <sys/types.h>

#include "util/index.h"

struct area {
	uint64_t start, end, offset;
	unsigned int module;
};

struct spaces {
	struct space *list;
	unsigned int count;
	struct index index;
};

/* An area whose module is 0 only removes what was there. */
void spaces_map(struct spaces *spaces, pid_t pid, const struct area *area);
void spaces_fork(struct spaces *spaces, pid_t parent, pid_t child);
void spaces_forget(struct spaces *spaces, pid_t pid);
/* This leaves an empty set. */
void spaces_free(struct spaces *spaces);

/* The area that holds @address, or NULL. */
const struct area *spaces_find(struct spaces *spaces, pid_t pid, uint64_t address);

#endif
