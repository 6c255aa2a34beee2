/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a source asks of the back ends that feed it. A back end keeps rows of
 * running totals in a table, and passes each change to backend_report(). Rows of
 * several back ends belong to one task if they have the same process id.
 *
 * A back end that knows processes only by their pids has no rows. It is read
 * after the others, and credits its counts to the tasks that they have reported.
 */
#ifndef SOURCE_BACKEND_H
#define SOURCE_BACKEND_H

#include "lib/table.h"
#include "notes.h"
#include "source.h"

#define BACKEND_NR_FDS	2

struct backend_ops {
	/* This is called once every back end of the source is open. It may be NULL. */
	void (*start)(struct backend *backend);
	/*
	 * Reports the rows that have changed. @flags holds INVPKG_READ_THREADS and
	 * INVPKG_READ_SETTLE. Returns the time of the counts, which may be past.
	 */
	uint64_t (*read)(struct backend *backend, unsigned int flags);
	/*
	 * A back end that keeps a timeline has these two. The first starts it with a
	 * boundary at @origin_ns, or if that is 0 after @delay_ns, and returns that time.
	 */
	uint64_t (*start_timeline)(struct backend *backend, uint64_t origin_ns, uint64_t delay_ns);
	/*
	 * This is @read as of the end of the next interval, and returns false if that has
	 * yet to come. @flags may also hold INVPKG_READ_PARTIAL. A quiet interval may be
	 * of any number of steps.
	 */
	bool (*read_interval)(struct backend *backend, unsigned int flags,
			      struct invpkg_interval *interval);
	/*
	 * A back end with no timeline may have this. It ends an interval of @length_ns at its
	 * last reading, or, unless it @must, returns false if its counts would not be true of that.
	 */
	bool (*cut)(struct backend *backend, uint64_t length_ns, bool must);
	/* Answers the events in @backend->fds. */
	void (*wake)(struct backend *backend, unsigned int flags);
	/* This is for backend_meet(), and NULL if the back end misses no process anyway. */
	bool (*meet)(struct backend *backend, pid_t pid);
	/* This tells a back end without rows of each change to a process's row. It may be NULL. */
	void (*saw_row)(struct backend *backend, struct task *task, const struct invpkg_row *before,
			const struct invpkg_row *row);
	/* This is row_gain() for the back end's rows. */
	void (*gain)(const struct backend *backend, const struct invpkg_row *before,
		     const struct invpkg_row *row, struct counts *gain);
	/* This is for source_notes(), and may be NULL. */
	void (*notes)(struct backend *backend, source_note_fn *fn, void *data);
	void (*close)(struct backend *backend);
};

/* This is the first member of each back end's own structure. */
struct backend {
	const struct backend_ops *ops;
	struct source *source;
	struct invpkg_table *rows;
	/* It has no @rows and no @ops->gain, and never ends. */
	bool by_pid;
	/* The source polls these while it waits. A negative descriptor is passed over. */
	struct pollfd fds[BACKEND_NR_FDS];
	/* The process or thread that it was opened for has ended. */
	bool ended;
	/* Its INVPKG_ROW_GPU_SHARED row covers the whole of the source's GPU work. */
	bool sees_whole_gpu;
	/* The end of the last interval that it gave. */
	uint64_t reached_ns;
	struct backend *next;
};

#define for_each_backend(source, each) \
	for (struct backend *each = (source)->backends; each; each = each->next)

/* A session of the module, on the target's id number @index or else on the whole target. */
struct backend *session_open(struct source *source, const struct host *host, unsigned int index);
/* The target's processes, with no counts, where there is no module. */
struct backend *procs_open(struct source *source);
/* The GPU's counters, where its driver is kbase. */
struct backend *kbase_open(struct source *source);
/* The GPU's busy time and cycles, where its units cannot be counted. */
struct backend *fdinfo_open(struct source *source);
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

/* The flags for a reading that is taken now. */
static inline unsigned int source_read_flags(const struct source *source)
{
	return (source->config.threads ? INVPKG_READ_THREADS : 0) |
	       (source->target->end_ns ? INVPKG_READ_SETTLE : 0);
}

/* When the target ended if it is a command and has, and else NO_DEADLINE. */
static inline uint64_t source_command_end_ns(const struct source *source)
{
	const struct target *target = source->target;

	return target->end_ns && target_is_command(target) ? target->end_ns : NO_DEADLINE;
}

/* The rest is for the back ends that know processes by pid, and for the source itself. */

/*
 * Call it as soon as a process is seen, so that it can be placed while it lives.
 * Returns false if it is too late to tell whether the process is the target's.
 */
bool backend_meet(struct source *source, pid_t pid);
/* Returns the process that had @pid at @seen_ns, or NULL if that is not one of the target's. */
struct task *backend_find_process(struct source *source, pid_t pid, uint64_t seen_ns);
/* Returns the sum for work whose process is unknown. */
struct task *backend_untracked(struct source *source);
/* Returns empty counts to fill in, which last until the next call of any function here. */
struct counts *backend_blank(struct source *source);
/* Adds @gain to @task and the total. Its shared amounts are the caller's to add to the total. */
void backend_credit(struct source *source, struct task *task, struct counts *gain);
/*
 * Work may have gone unseen, by any process that exists now and whose jobs the module does
 * not count. Each of those that ends with no GPU time is given @mark in place of a 0.
 */
void backend_doubt(struct source *source, struct cell mark);
/* Marks the total's busy time if @gain, which is in it, may overlap with another task's. */
void backend_mark_overlap(struct source *source, const struct task *task, const struct counts *gain);

/* For @ops->cut: whether an interval may end, given for how long it has the GPU working. */
bool backend_time_fits(uint64_t busy_ns, uint64_t length_ns);

/* Ends the processes that were kept open for these back ends, or with @all lets go of all. */
void source_end_processes(struct source *source, bool all);

#endif
