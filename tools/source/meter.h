/* SPDX-License-Identifier: GPL-2.0 */
/* Counts a plan on a target: the sessions behind stat, record and top -M. */
#ifndef SOURCE_METER_H
#define SOURCE_METER_H

#include "rows.h"
#include "target.h"

/*
 * @counts is valid only during the call. @cookie is the caller's own word for
 * this row, NULL at first. A thread's counts are also in its process's.
 */
typedef void meter_row_fn(const struct invpkg_row *row, const struct counts *counts,
			  void **cookie, void *data);

struct meter_config {
	struct plan *plan;
	/* Not 0: count only this one of the plan's rotating groups. */
	unsigned int group;
	/* Counters to leave to perf if rotating makes that possible. */
	unsigned int spare_counters;
	bool gpu_exclusive;
	bool threads;
	/* Drop a row once @changed has seen it final. The total keeps its counts. */
	bool forget;
	/* Or NULL. Called with what each row has gained since the last call. */
	meter_row_fn *changed;
	void *data;
};

struct meter;

/* Call it between target_prepare() and target_start(). */
struct meter *meter_open(const struct host *host, struct target *target,
			 const struct meter_config *config);
void meter_close(struct meter *meter);

/* Takes a reading, at a cost that follows what changed. Returns its time. */
uint64_t meter_update(struct meter *meter);

/*
 * Waits for @deadline_ns or the target's end, and takes a reading. Returns
 * false at the end, when the reading is the last. Any of the caller's @fds
 * that is ready ends the wait too; they may be NULL.
 */
bool meter_wait(struct meter *meter, struct pollfd *fds, unsigned int nr_fds,
		uint64_t deadline_ns);

/* Forgets all that was counted up to the last reading. */
void meter_rebase(struct meter *meter);

/* The flags of every row so far, such as INVPKG_ROW_INCOMPLETE. */
unsigned int meter_flags(const struct meter *meter);

/* Whether others hold counters that the plan reckoned with. */
bool meter_is_cramped(const struct meter *meter);

/* As of the last reading. The total has duration_time. */
uint64_t meter_start_ns(const struct meter *meter);
uint64_t meter_time_ns(const struct meter *meter);
uint64_t meter_elapsed_ns(const struct meter *meter);
const struct counts *meter_total(const struct meter *meter);

/* Each process with its whole counts, oldest first, and after each its threads. */
void meter_for_each(struct meter *meter, meter_row_fn *fn, void *data);

/*
 * The times of the whole GPU, as in the header of an INVPKG_ROW_GPU_SHARED
 * block, or all 0. Without CAP_PERFMON they cover the target alone.
 */
const struct invpkg_gpu_block *meter_gpu(const struct meter *meter);

#endif
