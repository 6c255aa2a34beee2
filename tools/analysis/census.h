/* SPDX-License-Identifier: GPL-2.0 */
/* What every task did in the last interval: the data behind "invpkg top". */
#ifndef ANALYSIS_CENSUS_H
#define ANALYSIS_CENSUS_H

#include "cmd/options.h"
#include "source/tracker.h"

struct census_task {
	/* The header alone. */
	struct invpkg_row row;
	/* In the last interval. */
	const struct counts *counts;
	bool active, exited;

	/* private: */
	struct counts *gaining, *gained;
	struct census_task *next;
};

struct census {
	const struct plan *plan;
	struct census_task **tasks;
	size_t nr_tasks;
	/* 0 until an interval has ended. */
	uint64_t interval_ns;

	/* private: */
	bool threads;
	struct host host;
	struct target target;
	const struct selection *selection;
	/* The base set needs a tracker, and other events a meter. */
	struct row_map *map;
	struct tracker *tracker;
	struct meter *meter;
	struct counts *nothing;
	struct census_task *newcomers;
	uint64_t time_ns;
};

/* @pid is 0 for every process. */
void census_open(struct census *census, const struct selection *selection, pid_t pid, bool threads);
void census_close(struct census *census);

/* As tracker_wait(). */
enum target_event census_wait(struct census *census, struct pollfd *fds, unsigned int nr_fds,
			      uint64_t deadline_ns);

/* Ends an interval. Returns whether the plan was replaced, which leaves no tasks. */
bool census_turn(struct census *census);

/* Returns whether that began a new interval, and so left no figures to show. */
bool census_follow_threads(struct census *census, bool threads);

static inline bool census_sees_thread_exits(const struct census *census)
{
	return census->meter;
}

/* What the figures leave out, or NULL. */
const char *census_caveat(const struct census *census);

#endif
