/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writes a source's intervals to a recording. Once it has caught up with the source
 * it adds the samples, regions and sensors. All that may take its time, since the
 * module keeps the intervals meanwhile.
 */
#ifndef CAPTURE_INTERVAL_WRITER_H
#define CAPTURE_INTERVAL_WRITER_H

#include "capture/sample/sampler.h"
#include "regions.h"
#include "sensors.h"
#include "source/source.h"

struct interval_writer_parts {
	/* The interval writer decides how often it wakes. */
	struct source *source;
	struct writer *writer;
	struct task_table *tasks;
	struct regions *regions;
	struct sensors *sensors;
	/* This is NULL if no samples are taken. */
	struct sampler *sampler;
};

struct interval_writer *interval_writer_start(const struct interval_writer_parts *parts);

/* These take what a task has gained, and a job that has ended, in the interval under way. */
void interval_writer_task(struct interval_writer *intervals, struct task *task,
			  const struct counts *gain);
void interval_writer_job(struct interval_writer *intervals, const struct invpkg_gpu_job *job);

/* Call it after source_read_interval(). Returns false once the file can take no more. */
bool interval_writer_end_interval(struct interval_writer *intervals);

/* Writes what is left, all but the last commit, and frees @intervals. */
void interval_writer_finish(struct interval_writer *intervals);

#endif
