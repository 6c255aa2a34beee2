/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Follows the base set of every process that the caller may see, and says what
 * each has gained. It does for the always-on packages what a meter does for a
 * session, and so adds nothing to a context switch.
 */
#ifndef SOURCE_TRACKER_H
#define SOURCE_TRACKER_H

#include "meter.h"

struct tracker_config {
	/* One process, or 0 for all. */
	pid_t pid;
	/* The first reading gains all since the module was loaded, and not nothing. */
	bool from_load;
	/* Called for a row that is new or has changed. Its last call has INVPKG_ROW_FINAL. */
	meter_row_fn *changed;
	void *data;
};

struct tracker;

/* @map is from row_map_base(). */
struct tracker *tracker_open(struct host *host, const struct row_map *map,
			     const struct tracker_config *config);
void tracker_close(struct tracker *tracker);

/* Takes a reading and returns its time. @flags is 0 or INVPKG_READ_THREADS. */
uint64_t tracker_update(struct tracker *tracker, unsigned int flags);

/* As target_wait(), while it takes in the processes that exit. @nr_fds is at most 2. */
enum target_event tracker_wait(struct tracker *tracker, struct target *target, struct pollfd *fds,
			       unsigned int nr_fds, uint64_t deadline_ns);

/* 0, or the errno for which what a process did after its last reading is never seen. */
int tracker_blindness(const struct tracker *tracker);
/* Processes whose last row was dropped because we were too slow. */
uint64_t tracker_lost(const struct tracker *tracker);

#endif
