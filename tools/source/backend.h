/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a source asks of the back ends that feed it. A back end keeps rows of
 * running totals in a table, and passes each change to backend_report(). Rows of
 * several back ends belong to one task if they have the same process id.
 */
#ifndef SOURCE_BACKEND_H
#define SOURCE_BACKEND_H

#include "lib/table.h"
#include "source.h"

#define BACKEND_NR_FDS	2

struct backend_ops {
	/*
	 * Reports the rows that have changed. @flags holds INVPKG_READ_THREADS and
	 * INVPKG_READ_SETTLE. Returns the time of the counts, which may be past.
	 */
	uint64_t (*read)(struct backend *backend, unsigned int flags);
	/* Answers the events in @backend->fds. */
	void (*wake)(struct backend *backend, unsigned int flags);
	/* Overwrites @counts with those of one of the back end's rows. */
	void (*to_counts)(const struct backend *backend, const struct invpkg_row *row,
			  struct counts *counts);
	void (*close)(struct backend *backend);
};

/* This is the first member of each back end's own structure. */
struct backend {
	const struct backend_ops *ops;
	struct source *source;
	struct invpkg_table *rows;
	/* The source polls these while it waits. A negative descriptor is passed over. */
	struct pollfd fds[BACKEND_NR_FDS];
	/* The process or thread that it was opened for has ended. */
	bool ended;
	/* Its INVPKG_ROW_GPU_SHARED row covers the whole of the source's GPU work. */
	bool sees_whole_gpu;
	struct backend *next;
};

#define for_each_backend(source, each) \
	for (struct backend *each = (source)->backends; each; each = each->next)

/* A session of the module, on the target's id number @index or else on the whole target. */
struct backend *session_open(struct source *source, const struct host *host, unsigned int index);
/* The module's base set. It makes the source's plan. */
struct backend *base_set_open(struct source *source, const struct host *host);

/*
 * Gives a task, and the total, what was counted from @before to @row. @before is
 * NULL if that is all of @row's counts, and @row itself if it is none of them.
 * This is an invpkg_change_fn, whose data is the back end.
 */
void backend_report(const struct invpkg_row *before, const struct invpkg_row *row, void **cookie,
		    void *backend);
/* Lets go of the task that backend_report() put in a cookie. */
void backend_release(void *cookie);

#endif
