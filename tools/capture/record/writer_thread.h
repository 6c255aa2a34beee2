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

/* They are the writer thread's from writer_thread_start() until writer_thread_finish(), but for sampler_hold_files(). */
struct writer_thread_parts {
	const struct plan *plan;
	struct writer *writer;
	struct task_table *tasks;
	struct regions *regions;
	struct sensors *sensors;
	/* Or NULL. */
	struct sampler *sampler;
};

struct writer_thread *writer_thread_start(const struct writer_thread_parts *tools);

/* Take what a row of the reading in progress has gained. */
void writer_thread_row(struct writer_thread *thread, const struct invpkg_row *row, const struct counts *change);

/*
 * End the reading, which is the next interval. @gpu_off_ns is the GPU's total so
 * far. Returns false once the file can take no more.
 */
bool writer_thread_interval(struct writer_thread *thread, uint64_t monotonic_ns, uint64_t gpu_off_ns);

/* Write what is left, all but the last commit, and free the writer thread. */
void writer_thread_finish(struct writer_thread *thread);

#endif
