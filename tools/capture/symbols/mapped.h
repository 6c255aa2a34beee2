/* SPDX-License-Identifier: GPL-2.0 */
/* Opens the very file that a process mapped, although its path may no longer lead to it. */
#ifndef CAPTURE_MAPPED_H
#define CAPTURE_MAPPED_H

#include <pthread.h>

#include "symfile.h"
#include "util/index.h"

/* Executable memory, as the kernel describes it. */
struct mapping {
	uint64_t start, end, offset;
	const char *path;
	/* The build id in hex. If it is "", the inode identifies the file. */
	const char *build_id;
	uint64_t inode;
	/* A thread that had the mapping, and when, on CLOCK_MONOTONIC. */
	pid_t tid;
	uint64_t time_ns;
};

/* Descriptors that keep mapped files within reach after their processes or paths are gone. */
struct held_files {
	/* The lock covers all other fields. */
	pthread_mutex_t lock;
	/* For each key, a descriptor or one of the states in mapped.c. */
	struct names keys;
	int *fds;
	unsigned int count;
};

void held_files_init(struct held_files *held);
void held_files_free(struct held_files *held);

/* Returns a string, to be freed, that tells this mapping's file from any other. */
char *mapping_key(const struct mapping *mapping);

/* Keep the file within reach until mapping_open(). It is quick, and any thread may call it. */
void mapping_hold(struct held_files *held, const struct mapping *mapping);
/* NULL if the mapping has no file, or none that is provably the same can be read. */
struct symfile *mapping_open(struct held_files *held, const struct mapping *mapping);

#endif
