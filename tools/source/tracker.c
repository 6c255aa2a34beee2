// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "tracker.h"

/* A process leaves the readings a moment before its final row arrives, unless that is lost. */
#define FINAL_ROW_DUE_NS	(5 * NSEC_PER_SEC)

struct tracked {
	/* A thread has no id of its own, so it goes by its process's, its tid and its birth. */
	uint64_t id, start_ns;
	int kind, tid;

	struct invpkg_row *row;
	uint64_t seen_ns;
	/* It stays for one more reading, which may have been taken before it ended. */
	bool ended;
	void *cookie;
	struct tracked *next;
};

struct tracker {
	struct tracker_config config;
	struct host *host;
	const struct row_map *map;
	struct invpkg_watch *watch;
	int blindness;
	struct invpkg_rows *rows;
	struct counts *gain, *earlier;
	void *tree;
	struct tracked *entries;
	uint64_t time_ns;
	/* What an older process, or thread, had done when first seen is no gain. */
	uint64_t processes_since_ns, threads_since_ns;
};

static int compare_entries(const void *left, const void *right)
{
	const struct tracked *a = left, *b = right;

	if (a->id != b->id)
		return a->id < b->id ? -1 : 1;
	if (a->start_ns != b->start_ns)
		return a->start_ns < b->start_ns ? -1 : 1;
	return a->kind != b->kind ? a->kind - b->kind : a->tid - b->tid;
}

static struct tracked *find_entry(struct tracker *tracker, const struct invpkg_row *row, uint64_t id)
{
	struct tracked key = {
		.id = id, .kind = row->kind, .tid = row->tid,
		.start_ns = row->kind == INVPKG_ROW_THREAD ? row->start_ns : 0,
	};
	struct tracked **found = tfind(&key, &tracker->tree, compare_entries), *entry;

	if (found)
		return *found;
	entry = xcalloc(1, sizeof(*entry));
	*entry = key;
	entry->next = tracker->entries;
	tracker->entries = entry;
	if (!tsearch(entry, &tracker->tree, compare_entries))
		fatal("out of memory");
	return entry;
}

static void find_gain(struct tracker *tracker, const struct invpkg_row *before,
		      const struct invpkg_row *row)
{
	uint64_t since_ns = row->kind == INVPKG_ROW_THREAD ? tracker->threads_since_ns :
							     tracker->processes_since_ns;

	if (!before && row->start_ns < since_ns) {
		counts_init(tracker->gain, tracker->map->plan);
		return;
	}
	row_to_counts(tracker->map, row, tracker->gain);
	/* The counts of a process that has been privileged meanwhile start again. */
	if (before && !(row->flags & INVPKG_ROW_WITHHELD && row->withheld_ns != before->withheld_ns)) {
		row_to_counts(tracker->map, before, tracker->earlier);
		counts_subtract(tracker->gain, tracker->earlier);
	}
}

static void take_row(struct tracker *tracker, const struct invpkg_row *row, uint64_t id)
{
	struct tracked *entry = find_entry(tracker, row, id);

	entry->seen_ns = tracker->time_ns;
	if (entry->ended ||
	    (entry->row && entry->row->size == row->size && memcmp(entry->row, row, row->size) == 0))
		return;
	find_gain(tracker, entry->row, row);
	entry->row = memcpy(xreallocarray(entry->row, row->size, 1), row, row->size);
	entry->ended = row->flags & INVPKG_ROW_FINAL;
	tracker->config.changed(row, tracker->gain, &entry->cookie, tracker->config.data);
}

static void take_exits(struct tracker *tracker)
{
	const struct invpkg_row *row;
	int err;

	if (!tracker->watch)
		return;
	while (!(err = invpkg_watch_next(tracker->watch, &row)))
		if (!tracker->config.pid || row->pid == tracker->config.pid)
			take_row(tracker, row, row->id);
	if (err != -EAGAIN)
		fatal("cannot follow the processes that exit: %s", strerror(-err));
}

/* Ends the row of a task that has vanished. Returns whether @entry can go. */
static bool expire(struct tracker *tracker, struct tracked *entry)
{
	bool awaited = tracker->watch && entry->kind == INVPKG_ROW_PROCESS;

	if (entry->seen_ns == tracker->time_ns)
		return false;
	if (entry->ended)
		return true;
	if (awaited && tracker->time_ns - entry->seen_ns < FINAL_ROW_DUE_NS)
		return false;
	entry->row->flags |= INVPKG_ROW_FINAL;
	counts_init(tracker->gain, tracker->map->plan);
	tracker->config.changed(entry->row, tracker->gain, &entry->cookie, tracker->config.data);
	/* If its final row is only late, it must not pass for a new process. */
	entry->ended = true;
	return !awaited;
}

static void drop_first(struct tracker *tracker, struct tracked **link)
{
	struct tracked *entry = *link;

	*link = entry->next;
	tdelete(entry, &tracker->tree, compare_entries);
	free(entry->row);
	free(entry);
}

/* The sum of exited processes would count again those whose own rows we take. */
static bool is_followed(const struct tracker *tracker, const struct invpkg_row *row)
{
	if (row->kind == INVPKG_ROW_EXITED)
		return tracker->config.from_load;
	return row->kind == INVPKG_ROW_PROCESS || row->kind == INVPKG_ROW_UNTRACKED;
}

static void take_reading(struct tracker *tracker)
{
	const struct invpkg_row *row = NULL, *process = NULL;

	while ((row = invpkg_rows_next(tracker->rows, row))) {
		if (row->kind != INVPKG_ROW_THREAD)
			process = is_followed(tracker, row) ? row : NULL;
		if (process)
			take_row(tracker, row, process->id);
	}
}

uint64_t tracker_update(struct tracker *tracker, unsigned int flags)
{
	uint64_t start_ns = now_ns();
	int err = invpkg_read(tracker->host->device, tracker->config.pid, flags, &tracker->rows);

	if (err && (err != -ESRCH || !tracker->time_ns))
		fatal("cannot read the counters: %s", strerror(-err));
	if (!tracker->time_ns && !tracker->config.from_load)
		tracker->processes_since_ns = start_ns;
	if (!(flags & INVPKG_READ_THREADS))
		tracker->threads_since_ns = 0;
	else if (!tracker->threads_since_ns)
		tracker->threads_since_ns = start_ns;

	tracker->time_ns = err ? start_ns : invpkg_rows_time_ns(tracker->rows);
	if (!err)
		take_reading(tracker);
	take_exits(tracker);
	for (struct tracked **link = &tracker->entries; *link;) {
		if (expire(tracker, *link))
			drop_first(tracker, link);
		else
			link = &(*link)->next;
	}
	return tracker->time_ns;
}

enum target_event tracker_wait(struct tracker *tracker, struct target *target, struct pollfd *fds,
			       unsigned int nr_fds, uint64_t deadline_ns)
{
	struct pollfd all[3] = {
		{ .fd = tracker->watch ? invpkg_watch_fd(tracker->watch) : -1, .events = POLLIN },
	};

	for (unsigned int i = 0; i < nr_fds; i++)
		all[1 + i] = fds[i];
	for (;;) {
		enum target_event event = target_wait(target, all, 1 + nr_fds, deadline_ns);
		bool ready = false;

		take_exits(tracker);
		for (unsigned int i = 0; i < nr_fds; i++) {
			fds[i].revents = all[1 + i].revents;
			ready |= !!fds[i].revents;
		}
		if (event != TARGET_READY || ready)
			return event;
		if (now_ns() >= deadline_ns)
			return TARGET_DEADLINE;
	}
}

struct tracker *tracker_open(struct host *host, const struct row_map *map,
			     const struct tracker_config *config)
{
	struct tracker *tracker = xcalloc(1, sizeof(*tracker));

	tracker->config = *config;
	tracker->host = host;
	tracker->map = map;
	tracker->gain = counts_new(map->plan);
	tracker->earlier = counts_new(map->plan);
	if (!config->from_load)
		tracker->blindness = -invpkg_watch_open(&tracker->watch);
	return tracker;
}

void tracker_close(struct tracker *tracker)
{
	while (tracker->entries)
		drop_first(tracker, &tracker->entries);
	invpkg_watch_close(tracker->watch);
	invpkg_rows_free(tracker->rows);
	free(tracker->gain);
	free(tracker->earlier);
	free(tracker);
}

int tracker_blindness(const struct tracker *tracker)
{
	return tracker->blindness;
}

uint64_t tracker_lost(const struct tracker *tracker)
{
	return tracker->watch ? invpkg_watch_lost(tracker->watch) : 0;
}
