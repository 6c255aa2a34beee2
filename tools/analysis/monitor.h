/* SPDX-License-Identifier: GPL-2.0 */
/* A monitor holds what every task did in the last interval, which "invpkg top" shows. */
#ifndef ANALYSIS_MONITOR_H
#define ANALYSIS_MONITOR_H

#include "source/notes.h"
#include "ended.h"
#include "source/source.h"

struct monitor_task {
	/* A copy of the source's, as a task is still shown after the source has dropped it. */
	struct invpkg_row row;
	/* What it gained in the last interval. */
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
	/* This is 0 until an interval has ended. */
	uint64_t interval_ns;
	/* This stays empty unless every process is watched. */
	struct ended ended;
	/* The whole GPU's counts in that interval if little could be told apart, or else NULL. */
	struct counts *whole_gpu;

	/* private: */
	struct host *host;
	struct target target;
	struct source_config config;
	struct source *source;
	struct counts *nothing, *last_total;
	struct monitor_task *newcomers;
	uint64_t time_ns;
};

/* @config gives the plan, gpu_exclusive and threads. @target has no command. */
void monitor_open(struct monitor *monitor, struct host *host, const struct source_config *config,
		  const struct target *target);
void monitor_close(struct monitor *monitor);

/* Waits as source_wait() does. */
enum target_event monitor_wait(struct monitor *monitor, struct pollfd *fds, unsigned int nr_fds,
			       uint64_t deadline_ns);

/* Ends an interval. Returns whether the plan was replaced, which leaves no tasks. */
bool monitor_refresh(struct monitor *monitor);

/* Returns whether that began a new interval, and so left no figures to show. */
bool monitor_follow_threads(struct monitor *monitor, bool threads);

static inline bool monitor_sees_thread_exits(const struct monitor *monitor)
{
	return !monitor->source->misses_thread_exits;
}

static inline void monitor_notes(const struct monitor *monitor, source_note_fn *fn, void *data)
{
	source_notes(monitor->source, fn, data);
}

/* Says what the figures leave out, or returns NULL. */
const char *monitor_caveat(const struct monitor *monitor);

#endif
