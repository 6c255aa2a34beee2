/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A source gives each task's counts since the last reading. It is all that stat,
 * record, top and the exporter know of where counts come from: the back ends
 * that feed it (backend.h) are chosen here, and are hidden from them.
 */
#ifndef SOURCE_SOURCE_H
#define SOURCE_SOURCE_H

#include "rows.h"
#include "target.h"

/* A process, a thread, or a sum such as that of the exited processes. */
struct task {
	/*
	 * A source numbers its tasks from 1, and never reuses a number. @process_id
	 * is the number of a thread's process, and for any other task its own.
	 */
	uint64_t id, process_id;
	/* The header of its latest row. INVPKG_ROW_FINAL is set in its last change. */
	struct invpkg_row row;
	/* Its command line or NULL, during a call of a source_task_fn. It is untrusted. */
	const char *command;
	/* During such a call too: the process's only thread if the change is also that one's, or NULL. */
	struct task *sole_thread;
	/* This belongs to the source's user, and is NULL at first. */
	void *data;
};

/* @counts is valid only during the call. A thread's counts are also in its process's. */
typedef void source_task_fn(struct task *task, const struct counts *counts, void *data);

struct source_config {
	/*
	 * The events to count. NULL asks for those that are always counted, which
	 * adds nothing to a context switch; the target is then one process or all.
	 */
	struct plan *plan;
	/* If this is not 0, only this one of the plan's rotating groups is counted. */
	unsigned int group;
	/* Counters to leave to perf if rotating makes that possible. */
	unsigned int spare_counters;
	bool gpu_exclusive;
	/* With a plan, whether to keep the source's @cpus. Its intervals are then polled. */
	bool per_cpu;
	/* With no plan, the first reading gives all that was counted since the module's load. */
	bool from_load;
	/* Whether to report threads too. It may be changed between readings. */
	bool threads;
	/* The user looks at each task's @sole_thread, and so needs fewer changes of threads. */
	bool sole_threads;
	/* The user has no need of @source.total. */
	bool no_total;
	/* With a plan, whether to keep the tasks that have ended, for source_for_each(). */
	bool keep_ended;
	/* If this is set, it is called with what a new or changed task has gained. */
	source_task_fn *changed;
	/* For source_read_interval(): the grid's step, and the least time between two wake-ups. */
	uint64_t step_ns, wake_ns;
	/* If this is set, it is given the GPU jobs that end in each interval, after its changes. */
	void (*job_ended)(const struct invpkg_gpu_job *job, void *data);
	void *data;
};

/* Users read the public members, which are as of the last reading. */
struct source {
	struct source_config config;
	const struct plan *plan;
	uint64_t time_ns;
	/* The sum over all tasks, with duration_time. */
	struct counts *total;
	/* With @config.per_cpu, the part of it on each CPU that has been online; NULL for others. */
	struct counts *cpus[INVPKG_MAX_CPUS];
	/* The times of the whole GPU. Without CAP_PERFMON they cover the target alone. */
	struct invpkg_gpu_block gpu;
	/* The flags of every task so far, such as INVPKG_ROW_INCOMPLETE. */
	unsigned int flags;
	/* Others hold counters that the plan reckoned with. */
	bool cramped;
	/* What a thread did after its last reading shows only in its process's counts. */
	bool misses_thread_exits;
	/* If this is not 0, it is the errno for which processes' last counts are never seen. */
	int exits_error;
	/* The number of processes whose last counts were dropped because we were too slow. */
	uint64_t lost_exits;
	/* Why the last interval is several in one: INVPKG_INTERVAL_FULL, _LATE or 0. */
	unsigned int merged;
	/* The number of GPU jobs that @config.job_ended was not given, as a buffer was full. */
	uint64_t lost_jobs;

	/* private: */
	/* Every back end keeps a timeline; and one of them cannot wait for the next wake-up. */
	bool has_timeline, urgent;
	/* The next boundary, and the last wake-up. */
	uint64_t due_ns, woke_ns;
	struct target *target;
	struct backend *backends;
	struct counts *gain, *earlier;
	/* No counts, with the reason of each event that no back end counts. */
	struct counts *blank;
	/* A back end that knows processes by pid counts the GPU, and the module must not. */
	bool gpu_by_pid;
	/* If this is set, it is why no process's GPU work can be told from another's. */
	const char *gpu_unknown;
	/* The last mark that backend_doubt() was given, and when. */
	struct cell gpu_doubt;
	uint64_t gpu_doubt_ns;
	/* The sums of the processes' GPU busy time and cycles, in which each overlap repeats. */
	uint64_t gpu_sum_ns, gpu_sum_cycles;
	/* The id of the last task that may have overlapped on the GPU, and whether it is the only one. */
	uint64_t overlapper;
	bool several_overlap;
	/* The processes that such a back end may still credit, and the sum for unknown ones. */
	struct shared_task *open_processes, *untracked;
	uint64_t start_ns, last_id;
};

/* Call this between target_prepare() and target_start(). It exits with the cause on failure. */
struct source *source_open(const struct host *host, struct target *target,
			   const struct source_config *config);
/* Tries @plan on the calling thread, and returns what a source's @cramped would be. */
bool source_would_be_cramped(struct plan *plan);
void source_close(struct source *source);

/* Takes a reading, and returns its time. Once the target has ended, the reading is complete. */
uint64_t source_read(struct source *source);

/*
 * Waits as target_wait() does, and also ends when all that -p or -t named has.
 * Tasks that end meanwhile may be reported before the next reading.
 */
enum target_event source_wait(struct source *source, struct pollfd *fds, unsigned int nr_fds,
			      uint64_t deadline_ns);

/* Takes a reading at @deadline_ns. If the target ends first it does so then, and returns false. */
bool source_read_at(struct source *source, uint64_t deadline_ns);

/*
 * Starts a grid whose first boundary is @delay_ns from now. Call it before
 * target_start(), and from then on take readings only with source_read_interval().
 * The first of those has all that was counted before the grid began.
 */
void source_start_timeline(struct source *source, uint64_t delay_ns);
/*
 * Takes the reading for the grid's next boundary, and waits only if that is still to
 * come. Returns false for the last, which is taken when the target has ended.
 */
bool source_read_interval(struct source *source);
/* Whether that was the last reading of a wake-up, which is the time to pass them on. */
bool source_is_current(const struct source *source);
/* Passes over the next steps that are known to be empty, if any, and returns their number. */
uint64_t source_skip_quiet(struct source *source);

/* Forgets all that was counted up to the last reading. */
void source_rebase(struct source *source);

uint64_t source_start_ns(const struct source *source);
uint64_t source_elapsed_ns(const struct source *source);

/* Gives each process with its whole counts, oldest first, and after each its threads. */
void source_for_each(struct source *source, source_task_fn *fn, void *data);

#endif
