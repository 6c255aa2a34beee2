/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The thread that writes a recording. Commits, symbols and slow sensors happen
 * there, so that the thread that takes the readings keeps its millisecond.
 */
#ifndef CAPTURE_WRITER_THREAD_H
#define CAPTURE_WRITER_THREAD_H

#include "capture/sample/sampler.h"
#include "regions.h"
#include "sensors.h"
#include "source/source.h"

/*
 * Only the writer thread may use these between writer_thread_start() and
 * writer_thread_finish(). The one exception is sampler_hold_files().
 */
struct writer_thread_parts {
	const struct plan *plan;
	struct writer *writer;
	struct task_table *tasks;
	struct regions *regions;
	struct sensors *sensors;
	/* This is NULL if no samples are taken. */
	struct sampler *sampler;
};

struct writer_thread *writer_thread_start(const struct writer_thread_parts *parts);

/* Takes what a task has gained in the reading that is under way. */
void writer_thread_task(struct writer_thread *thread, const struct task *task,
			const struct counts *gain);

/*
 * Ends the reading, which is the next interval. @gpu_off_ns is the GPU's total so
 * far. Returns false once the file can take no more.
 */
bool writer_thread_interval(struct writer_thread *thread, uint64_t monotonic_ns, uint64_t gpu_off_ns);

/* Writes what is left, all but the last commit, and frees @thread. */
void writer_thread_finish(struct writer_thread *thread);

#endif
