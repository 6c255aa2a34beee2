/* SPDX-License-Identifier: GPL-2.0 */
/* What every task did in the last interval: the data behind "invpkg top". */
#ifndef ANALYSIS_MONITOR_H
#define ANALYSIS_MONITOR_H

#include "cmd/options.h"
#include "source/tracker.h"

struct monitor_task {
	/* The header alone. */
	struct invpkg_row row;
	/* In the last interval. */
	const struct counts *counts;
	bool active, exited;

	/* private: */
	struct counts *gaining, *gained;
	struct monitor_task *next;
};

struct monitor {
	const struct plan *plan;
	struct monitor_task **tasks;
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
	struct monitor_task *newcomers;
	uint64_t time_ns;
};

/* @pid is 0 for every process. */
void monitor_open(struct monitor *monitor, const struct selection *selection, pid_t pid, bool threads);
void monitor_close(struct monitor *monitor);

/* As tracker_wait(). */
enum target_event monitor_wait(struct monitor *monitor, struct pollfd *fds, unsigned int nr_fds,
			      uint64_t deadline_ns);

/* Ends an interval. Returns whether the plan was replaced, which leaves no tasks. */
bool monitor_turn(struct monitor *monitor);

/* Returns whether that began a new interval, and so left no figures to show. */
bool monitor_follow_threads(struct monitor *monitor, bool threads);

static inline bool monitor_sees_thread_exits(const struct monitor *monitor)
{
	return monitor->meter;
}

/* What the figures leave out, or NULL. */
const char *monitor_caveat(const struct monitor *monitor);

#endif
