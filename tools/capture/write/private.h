/* SPDX-License-Identifier: GPL-2.0 */
/*
 * This is the writer's state, shared by write.c for the plain tables and batches.c for
 * the packed ones.
 */
#ifndef CAPTURE_WRITE_PRIVATE_H
#define CAPTURE_WRITE_PRIVATE_H

#include "capture/format/format.h"
#include "commit.h"
#include "earlier.h"
#include "util/index.h"
#include "write.h"

struct batch {
	struct buffer data;
	uint64_t count;
	/* The earliest and the latest start among its items, and that of the last added. */
	uint64_t first_ns, last_ns, previous_ns;
};

struct written_task {
	bool thread, exited;
	/* The id of a thread's process. */
	unsigned int process;
	/* What a process did in earlier batches. */
	struct counts *total;
	/* What it has done in the timeline's batch, or NULL. */
	struct counts *sum;
	/* The same for the points that a thread shares with its process, which neither's @sum has yet. */
	struct counts *sole_sum;
};

struct writer {
	struct committer *file;
	struct earlier earlier;
	struct writer_plans plans;
	struct names names;
	/* The ids of cells' reasons, by address. */
	struct index reasons;
	struct written_task *tasks;
	unsigned int nr_tasks, nr_sensors, nr_modules, nr_functions, nr_locations, nr_stacks;

	struct batch timeline, samples, spans, jobs;
	uint64_t end_ns, batch_ns;
	bool no_totals;
	/* Where the length of the interval under way belongs in the timeline's batch, and its room. */
	size_t length_offset, length_size;
	/* The packed cells of the point being added, at @next_cells, and those of this interval's last. */
	struct buffer cells[2];
	bool next_cells;
	/* The tasks that have a sum in the timeline's batch, and the threads that have a @sole_sum. */
	unsigned int *summed, nr_summed, *sole, nr_sole;
};

unsigned int writer_name(struct writer *writer, const char *text);
void writer_add_total(struct writer *writer, unsigned int id, const struct counts *more);
void writer_flush_totals(struct writer *writer);
void writer_flush_batches(struct writer *writer);
void writer_free_batches(struct writer *writer);

#endif
