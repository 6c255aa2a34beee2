/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The keeper writes a history: it takes each task's gains, and adds a step at a time.
 * It is told the time, and needs no module. A fault of the disk is told to the user
 * once and waited out, and the history then has a gap.
 *
 *	keeper_open()
 *	keeper_start(), keeper_gain() and keeper_step() ..., keeper_stop()
 *	keeper_close()
 */
#ifndef CAPTURE_HISTORY_KEEPER_H
#define CAPTURE_HISTORY_KEEPER_H

#include "clock.h"
#include "source/source.h"

#define HISTORY_STEP_NS		SECOND_NS
/* This much is written at once, which spares flash memory. A crash loses no more. */
#define HISTORY_COMMIT_NS	(30 * SECOND_NS)

struct keeper;

struct keeper_config {
	const char *path;
	/* The most that all of the history's files may take, in bytes. */
	uint64_t max_size;
	/* As for sensors_open(). */
	const char *sysfs, *gpu;
};

/* Fails if another keeper has this history, or if the file is something else. */
struct keeper *keeper_open(const struct keeper_config *config, const struct history_clock *now);
void keeper_close(struct keeper *keeper);

/* @plan must last until keeper_stop(), after which the source's tasks must not be used again. */
void keeper_start(struct keeper *keeper, const struct plan *plan, const struct history_clock *now);
void keeper_stop(struct keeper *keeper);

/* This is a source_task_fn, whose data is the keeper. */
void keeper_gain(struct task *task, const struct counts *gain, void *keeper);
/*
 * Ends a step, and returns the monotonic time at which the next one should end.
 * @lost_exits is the source's running total.
 */
int64_t keeper_step(struct keeper *keeper, const struct history_clock *now, uint64_t lost_exits);
/* Puts all steps so far where a reader finds them. */
void keeper_flush(struct keeper *keeper);

#endif
