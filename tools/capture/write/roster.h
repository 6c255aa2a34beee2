/* SPDX-License-Identifier: GPL-2.0 */
/* The tasks of a recording being made, and its clock. */
#ifndef CAPTURE_ROSTER_H
#define CAPTURE_ROSTER_H

#include <invpkg.h>

#include "capture/format/common.h"
#include "util/index.h"
#include "write.h"

struct roster {
	/* CLOCK_MONOTONIC at the start of the recording. */
	uint64_t start_ns;

	/* private: */
	struct roster_entry *entries;
	unsigned int nr_entries;
	/* From the module's id, and from a pid and a tid. */
	struct index by_row, by_thread;
	/* The last process seen: threads' rows follow theirs. */
	unsigned int process;
	/* The task that stands for all outside our pid namespace, or 0. */
	unsigned int outside;
	pid_t *ended;
	unsigned int nr_ended;
};

/* Write the row's task if it is new or has changed. Returns its id, or 0 to skip it. */
unsigned int roster_update(struct roster *roster, struct writer *writer,
			   const struct invpkg_row *row, uint64_t time_ns);
void roster_free(struct roster *roster);

/* The latest thread with these numbers, or failing that its process, or 0. */
unsigned int roster_find(const struct roster *roster, pid_t pid, pid_t tid);
/* When a task ended, or 0. */
uint64_t roster_end(const struct roster *roster, unsigned int task);
/* A pid that has ended since it was last asked, or 0. */
pid_t roster_take_ended(struct roster *roster);

static inline uint64_t roster_time(const struct roster *roster, uint64_t monotonic_ns)
{
	return monotonic_ns > roster->start_ns ? monotonic_ns - roster->start_ns : 0;
}

#endif
