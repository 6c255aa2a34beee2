/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writing a recording. Nothing here needs the module, so tests and benchmarks
 * can make recordings on any host.
 *
 * What is added reaches the file at the next writer_commit(), all or nothing.
 * The first error sticks: later calls do nothing, and writer_commit() and
 * writer_close() return it.
 */
#ifndef CAPTURE_WRITE_H
#define CAPTURE_WRITE_H

#include "capture/format/recording.h"

struct segment;
struct writer;

/* The intervals of a batch start in one multiple of this, or of writer_batch_length(). */
#define WRITER_BATCH_NS		250000000ULL

struct writer_plans {
	const struct plan *counted;
	/* Either plan may be NULL. All their slots are in group 0. */
	const struct plan *sampled, *regions;
};

/*
 * Fails with an existing file, unless told to @overwrite. Even then that file is
 * kept until writer_close() succeeds, and gets its name back after a failure.
 */
struct writer *writer_create(const char *path, bool overwrite, const struct capture_header *header,
			     const struct writer_plans *plans);
/* The same, but the file stays empty until the caller's first commit. */
struct writer *writer_prepare(const char *path, bool overwrite, const struct capture_header *header,
			      const struct writer_plans *plans);
/* Call these before the first interval. A long recording is smaller with longer batches. */
void writer_batch_length(struct writer *writer, uint64_t ns);
void writer_omit_totals(struct writer *writer);
int writer_commit(struct writer *writer);
/* This does not wait for the disk or a reader. An error comes from a later call. */
int writer_begin_commit(struct writer *writer);
/* Remove the recording, and free. */
void writer_abandon(struct writer *writer);
/* Commit and free. @cut_short says why it ends early, or is NULL. */
int writer_close(struct writer *writer, const char *cut_short);

/* Store a named fact, for the reader or for people who query with SQL. */
void writer_meta(struct writer *writer, const char *key, const char *value);
void writer_note(struct writer *writer, const char *sentence);
void writer_no_samples(struct writer *writer, const char *why);
void writer_gap(struct writer *writer, const struct capture_gap *gap);

/*
 * Add a task whose @id is 0, which sets its @id and, unless it is a thread, its
 * @process. Call again whenever it changes.
 */
void writer_task(struct writer *writer, struct capture_task *task);

/*
 * Begin the next interval, which runs from the end of the last one, or from 0.
 * Then give what each task did in it. A process's point includes its threads',
 * which may follow it.
 */
void writer_interval(struct writer *writer, uint64_t end_ns);
void writer_point(struct writer *writer, unsigned int task, const struct counts *change);
/* Gives the same point to the process of @thread, and then to @thread. */
void writer_sole_point(struct writer *writer, unsigned int thread, const struct counts *change);
/* These are writer_interval() in two halves, with points between them but no commit. */
void writer_begin_interval(struct writer *writer);
void writer_end_interval(struct writer *writer, uint64_t end_ns);

/* Returns the sensor's index. */
unsigned int writer_sensor(struct writer *writer, const struct capture_sensor *sensor);
void writer_reading(struct writer *writer, unsigned int sensor, uint64_t time_ns, double value);

void writer_span(struct writer *writer, const struct capture_span *span);
void writer_job(struct writer *writer, const struct capture_job *job);

/* These return ids, from 1. Each call makes a new one. @build_id is hex, or "". */
unsigned int writer_module(struct writer *writer, const char *path, const char *build_id);
unsigned int writer_function(struct writer *writer, unsigned int module, const char *name);
unsigned int writer_location(struct writer *writer, unsigned int module, uint64_t offset,
			     unsigned int function);
void writer_segment(struct writer *writer, unsigned int module, const struct segment *segment);
void writer_relocate(struct writer *writer, unsigned int location, unsigned int module,
		     unsigned int function);
void writer_line(struct writer *writer, unsigned int location, const char *file, unsigned int line);
/* Give each function that is inlined at a location. The outermost has the @depth 0. */
void writer_inlined(struct writer *writer, unsigned int location, unsigned int depth, const char *name);
/* A stack is a location, called from another stack or from 0. */
unsigned int writer_stack(struct writer *writer, unsigned int caller, unsigned int location);

struct sample {
	uint64_t time_ns;
	unsigned int thread;
	/* A slot of the sampled plan, and a core type. */
	unsigned int slot, core;
	unsigned int stack;
};

/* How many events each sample of a slot stands for. Set it before the first. */
void writer_period(struct writer *writer, unsigned int slot, uint64_t period);
void writer_sample(struct writer *writer, const struct sample *sample);

/* For how much of the targets' run time on a core type a slot was sampled. */
struct sample_coverage {
	uint64_t start_ns, end_ns;
	unsigned int slot, core;
	uint64_t sampled_ns, run_ns;
};

void writer_coverage(struct writer *writer, const struct sample_coverage *coverage);

#endif
