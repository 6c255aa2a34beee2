/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The walk that turns a process and its threads into rows. A snapshot walks the
 * threads' packages, and a session read walks their members; each says through
 * its operations how to read one thread, and what the counts mean.
 */
#ifndef INVPKG_ABI_WALK_H
#define INVPKG_ABI_WALK_H

#include "count/member.h"
#include "count/stage.h"
#include "rows.h"

/* The counts of a thread, or the sum of several. It is added up as an array of 64-bit words. */
struct invpkg_sums {
	struct invpkg_soft soft;
	union {
		/* A snapshot has the base set, and the ticks of run time that it left out. */
		struct {
			u64 withheld;
			struct invpkg_tally tally[INVPKG_MAX_CORE_TYPES];
		};
		/* A session read has a member's words. */
		u64 words[INVPKG_MAX_CORE_TYPES * INVPKG_TYPE_WORDS(INVPKG_MAX_ROUNDS)];
	};
};

/* One look at a thread. The fields after @has_row matter only if that is set. */
struct invpkg_walk_thread {
	bool has_row;
	bool alive;
	u16 flags;
	pid_t tid;
	u64 id;
	u64 start_ns;
	char comm[INVPKG_COMM_LEN];
};

struct invpkg_walk {
	/*
	 * Under RCU: reads the counts of the thread whose list entry is @node into
	 * @sums, and describes it in @thread. Returns its task, or NULL if it has ended.
	 */
	struct task_struct *(*read_thread)(struct invpkg_walk *walk, struct list_head *node,
					   struct invpkg_walk_thread *thread,
					   struct invpkg_sums *sums);
	/* Turns @sums into the row's counts, and adds the flags that go with them. */
	void (*fill_counts)(struct invpkg_walk *walk, struct invpkg_row *row,
			    const struct invpkg_sums *sums);
	struct invpkg_rows *rows;
	const struct invpkg_viewer *viewer;
	unsigned int nr_events;
	/* How many bytes of a struct invpkg_sums are in use. */
	size_t sums_size;
	/* Whether the reader asked for threads' rows too. */
	bool threads;
	/* Whether this is a snapshot, whose processes have their cgroups from the probe. */
	bool base_set;
	/* If this is set, the row describes the process as it was in that stage. */
	const struct invpkg_stage *stage;
};

static inline void invpkg_walk_fill_sums(struct invpkg_walk *walk, struct invpkg_row *row,
					 const struct invpkg_sums *sums)
{
	row->switches = sums->soft.switches;
	row->migrations = sums->soft.migrations;
	row->faults = sums->soft.faults;
	walk->fill_counts(walk, row, sums);
}

/*
 * Returns the running total of the next process. The caller sets it to the counts
 * of the threads that are no longer on the list, and then calls invpkg_walk_process().
 */
struct invpkg_sums *invpkg_walk_total(void);
/* Writes @identity and @sums into @row. */
void invpkg_walk_fill_row(struct invpkg_walk *walk, struct invpkg_row *row,
			  const struct invpkg_identity *identity, const struct invpkg_sums *sums);
/*
 * Appends the row of @process, with room for @gpu, and then the rows of @threads.
 * Returns the process's row, or NULL if there is no memory. The caller adds the
 * process's flags, number of threads and GPU block. Under invpkg_lock.
 */
struct invpkg_row *invpkg_walk_process(struct invpkg_walk *walk,
				       const struct invpkg_process *process,
				       const struct invpkg_identity *identity,
				       const struct list_head *threads,
				       const struct invpkg_gpu_package *gpu);

#endif /* INVPKG_ABI_WALK_H */
