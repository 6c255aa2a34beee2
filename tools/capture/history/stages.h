/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A history has a task for each stage of a process: each name, program and cgroup
 * that it had. This keeps those of the live processes, with what they have gained.
 */
#ifndef CAPTURE_HISTORY_STAGES_H
#define CAPTURE_HISTORY_STAGES_H

#include <sys/queue.h>

#include "capture/write/write.h"
#include "source/source.h"

/* Zero it to begin. */
struct stages {
	/* Tasks that were written since stages_forget(). */
	unsigned int nr_written;

	/* private: */
	LIST_HEAD(, staged_process) all;
	struct staged_process *changed;
};

void stages_gain(struct stages *stages, struct task *task, const struct counts *gain);
/*
 * Gives the gains to @writer's current interval, or drops them if that is NULL. The
 * recording began at the monotonic time @origin_ns, and the interval ends at @end_ns.
 */
void stages_write(struct stages *stages, struct writer *writer, uint64_t origin_ns, uint64_t end_ns);
/* The next writer knows none of the tasks. Call it straight after stages_write(). */
void stages_forget(struct stages *stages);
void stages_free(struct stages *stages);

#endif
