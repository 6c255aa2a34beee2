// SPDX-License-Identifier: GPL-2.0
/*
 * The back end for the module's base set. Each reading is a snapshot of all live
 * tasks, and a row comes over netlink when a process exits or takes another name.
 * The snapshot also has the processes that ended since the last one. They make up for
 * rows that netlink dropped, and serve a caller who may not listen there.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "backend.h"

/* A process leaves the snapshots a moment before its final row arrives, unless that is lost. */
#define FINAL_ROW_DUE_NS	(5 * NSEC_PER_SEC)

struct base_set {
	struct backend backend;
	struct invpkg *device;
	/* The one process to follow, or 0 for all. */
	pid_t pid;
	struct row_map *map;
	struct invpkg_watch *watch;
	struct invpkg_rows *snapshot;
	struct invpkg_table rows;
	uint64_t time_ns;
	/* If a process or a thread is older than this, what it had done when first seen is no gain. */
	uint64_t processes_since_ns, threads_since_ns;
	/* How many final rows a snapshot gave that had not come over netlink. */
	uint64_t nr_recovered;
};

static void report(const struct invpkg_row *before, const struct invpkg_row *row, void **cookie,
		   void *data)
{
	struct base_set *set = data;
	uint64_t since_ns = row->kind == INVPKG_ROW_THREAD ? set->threads_since_ns :
							     set->processes_since_ns;

	if (!before && row->start_ns < since_ns)
		before = row;
	/* The counts of a process that has been privileged meanwhile start again. */
	else if (before && row->flags & INVPKG_ROW_WITHHELD && row->withheld_ns != before->withheld_ns)
		before = NULL;
	backend_report(before, row, cookie, &set->backend);
}

/*
 * Whether a snapshot's row is newer than what we have. The row that ends a process or a
 * stage can reach us before a snapshot that was taken earlier.
 */
static bool is_news(const struct base_set *set, const struct invpkg_row *before,
		    const struct invpkg_row *row)
{
	return !(before->flags & INVPKG_ROW_FINAL) && (row->end_ns || before->end_ns < set->time_ns) &&
	       (before->size != row->size || memcmp(before, row, row->size) != 0);
}

static struct invpkg_entry *take_row(struct base_set *set, struct invpkg_entry *process,
				     const struct invpkg_row *row)
{
	struct invpkg_entry *entry = invpkg_table_find(&set->rows, process, row);

	if (!entry || is_news(set, entry->row, row))
		entry = invpkg_table_store(&set->rows, process, row, report, set);
	if (!entry)
		fatal("out of memory");
	entry->seen_ns = set->time_ns;
	return entry;
}

static void take_exits(struct backend *backend, unsigned int flags)
{
	struct base_set *set = (struct base_set *)backend;
	const struct invpkg_row *row;
	int err;

	if (!set->watch)
		return;
	while (!(err = invpkg_watch_next(set->watch, &row)))
		if (!set->pid || row->pid == set->pid)
			take_row(set, NULL, row);
	if (err != -EAGAIN)
		fatal("cannot follow the processes that exit: %s", strerror(-err));
}

/* Ends a task that has vanished, and removes one that had ended by the reading before. */
static void expire(struct base_set *set, struct invpkg_entry *entry)
{
	bool awaited = set->watch && entry->row->kind == INVPKG_ROW_PROCESS;

	if (entry->seen_ns == set->time_ns)
		return;
	if (!(entry->row->flags & INVPKG_ROW_FINAL)) {
		if (awaited && set->time_ns - entry->seen_ns < FINAL_ROW_DUE_NS)
			return;
		entry->row->flags |= INVPKG_ROW_FINAL;
		backend_report(entry->row, entry->row, &entry->cookie, &set->backend);
		/* If its final row is only late, that must not pass for a new process. */
		if (awaited)
			return;
	}
	invpkg_table_remove(&set->rows, entry);
}

static void expire_all(struct base_set *set)
{
	struct invpkg_entry *process, *next_process, *thread, *next_thread;

	for (process = TAILQ_FIRST(&set->rows.processes); process; process = next_process) {
		next_process = TAILQ_NEXT(process, link);
		for (thread = TAILQ_FIRST(&process->threads); thread; thread = next_thread) {
			next_thread = TAILQ_NEXT(thread, link);
			expire(set, thread);
		}
		expire(set, process);
	}
}

/* The sum of exited processes would count again those whose own rows we take. */
static bool is_followed(const struct base_set *set, const struct invpkg_row *row)
{
	if (row->kind == INVPKG_ROW_EXITED)
		return set->backend.source->config.from_load;
	return row->kind == INVPKG_ROW_PROCESS || row->kind == INVPKG_ROW_UNTRACKED;
}

static bool was_dropped(const struct base_set *set, const struct invpkg_row *row)
{
	const struct invpkg_entry *entry;

	if (!(row->flags & INVPKG_ROW_FINAL))
		return false;
	entry = invpkg_table_find(&set->rows, NULL, row);
	return !entry || !(entry->row->flags & INVPKG_ROW_FINAL);
}

static void take_snapshot(struct base_set *set)
{
	const struct invpkg_row *row = NULL;
	struct invpkg_entry *process = NULL;

	while ((row = invpkg_rows_next(set->snapshot, row))) {
		set->nr_recovered += was_dropped(set, row);
		if (row->kind != INVPKG_ROW_THREAD)
			process = is_followed(set, row) ? take_row(set, NULL, row) : NULL;
		else if (process)
			take_row(set, process, row);
	}
}

static uint64_t base_set_read(struct backend *backend, unsigned int flags)
{
	struct base_set *set = (struct base_set *)backend;
	/* The rows that were dropped by now are in this snapshot, or else are lost. */
	uint64_t nr_dropped = set->watch ? invpkg_watch_lost(set->watch) : 0;
	unsigned int exited = set->time_ns && !backend->source->config.from_load ?
			      INVPKG_READ_EXITED | INVPKG_READ_SINCE : 0;
	uint64_t start_ns = now_ns();
	int err = invpkg_read(set->device, set->pid, (flags & INVPKG_READ_THREADS) | exited, &set->snapshot);

	if (err && (err != -ESRCH || !set->time_ns))
		fatal("cannot read the counters: %s", strerror(-err));
	if (!set->time_ns && !backend->source->config.from_load)
		set->processes_since_ns = start_ns;
	if (!(flags & INVPKG_READ_THREADS))
		set->threads_since_ns = 0;
	else if (!set->threads_since_ns)
		set->threads_since_ns = start_ns;

	set->time_ns = err ? start_ns : invpkg_rows_time_ns(set->snapshot);
	/* The counts of a stage that has ended must not go to the name in the snapshot. */
	take_exits(backend, flags);
	if (!err)
		take_snapshot(set);
	expire_all(set);
	if (nr_dropped > set->nr_recovered + backend->source->lost_exits)
		backend->source->lost_exits = nr_dropped - set->nr_recovered;
	return set->time_ns;
}

static void base_set_gain(const struct backend *backend, const struct invpkg_row *before,
			  const struct invpkg_row *row, struct counts *gain)
{
	row_gain(((const struct base_set *)backend)->map, before, row, gain);
}

static void base_set_close(struct backend *backend)
{
	struct base_set *set = (struct base_set *)backend;

	invpkg_table_clear(&set->rows);
	invpkg_watch_close(set->watch);
	invpkg_rows_free(set->snapshot);
	row_map_free(set->map);
	free(set);
}

static const struct backend_ops base_set_ops = {
	.read = base_set_read,
	.wake = take_exits,
	.gain = base_set_gain,
	.close = base_set_close,
};

struct backend *base_set_open(struct source *source, const struct host *host)
{
	struct base_set *set = xcalloc(1, sizeof(*set));

	set->device = host->device;
	set->pid = source->target->ids[0];
	set->map = row_map_base(host, NULL);
	invpkg_table_init(&set->rows);
	source->plan = set->map->plan;
	source->misses_thread_exits = true;
	if (!source->config.from_load)
		source->exits_error = -invpkg_watch_open_stages(&set->watch);
	set->backend = (struct backend){
		.ops = &base_set_ops,
		.rows = &set->rows,
		.fds = { { set->watch ? invpkg_watch_fd(set->watch) : -1, POLLIN, 0 }, { -1, 0, 0 } },
	};
	return &set->backend;
}
