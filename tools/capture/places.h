/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From an address in a process to a location in a file. Functions are looked up
 * as they are met, so that a recorder that is killed leaves them behind. Source
 * lines and the kernel's functions cost more, and can wait for the end.
 */
#ifndef CAPTURE_PLACES_H
#define CAPTURE_PLACES_H

#include <sys/types.h>

#include "write.h"

struct places;

/* Executable memory, as the kernel describes it. */
struct mapping {
	uint64_t start, end, offset;
	const char *path;
	/* In hex. Where it is "", the inode identifies the file. */
	const char *build_id;
	uint64_t inode;
};

struct places *places_new(struct writer *writer);
/* Do a few milliseconds of the work of naming the kernel's functions. */
void places_catch_up(struct places *places);
/* Look up what is still missing, and free. */
void places_finish(struct places *places);

void places_map(struct places *places, pid_t pid, const struct mapping *mapping);
/* For a process that was there before us. */
void places_read_maps(struct places *places, pid_t pid);
void places_fork(struct places *places, pid_t parent, pid_t child);
/* At an exec or an exit. */
void places_forget(struct places *places, pid_t pid);

/* As symfile_is_frameless(). */
bool places_is_frameless(struct places *places, pid_t pid, uint64_t address);

/* The stack that is @address called from @caller. @pid is 0 for the kernel. */
unsigned int places_stack(struct places *places, unsigned int caller, pid_t pid, uint64_t address);

#endif
