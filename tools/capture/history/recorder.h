/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The recorder writes a history: it takes each task's gains, and adds a step at a time.
 * It is told the time, and needs no module. A fault of the disk is told to the user
 * once and waited out, and the history then has a gap.
 *
 *	recorder_open()
 *	recorder_start(), recorder_gain() and recorder_step() ..., recorder_stop()
 *	recorder_close()
 */
#ifndef CAPTURE_HISTORY_RECORDER_H
#define CAPTURE_HISTORY_RECORDER_H

#include "clock.h"
#include "source/source.h"

#define HISTORY_STEP_NS		SECOND_NS
/* This much is written at once, which spares flash memory. A crash loses no more. */
#define HISTORY_COMMIT_NS	(30 * SECOND_NS)

struct history_recorder;

struct recorder_config {
	const char *path;
	/* The most that all of the history's files may take, in bytes. */
	uint64_t max_size;
	/* As for sensors_open(). */
	const char *sysfs, *gpu;
};

/* Fails if another recorder has this history, or if the file is something else. */
struct history_recorder *recorder_open(const struct recorder_config *config,
				       const struct history_clock *now);
void recorder_close(struct history_recorder *recorder);

/* @plan must last until recorder_stop(), after which the source's tasks must not be used again. */
void recorder_start(struct history_recorder *recorder, const struct plan *plan,
		    const struct history_clock *now);
void recorder_stop(struct history_recorder *recorder);

/* This is a source_task_fn, whose data is the recorder. */
void recorder_gain(struct task *task, const struct counts *gain, void *recorder);
/*
 * Ends a step, and returns the monotonic time at which the next one should end.
 * @lost_exits is the source's running total.
 */
int64_t recorder_step(struct history_recorder *recorder, const struct history_clock *now,
		      uint64_t lost_exits);
/* Puts all steps so far where a reader finds them. */
void recorder_flush(struct history_recorder *recorder);

#endif
