/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sampling through perf_event_open(). Each event is sampled on its own
 * overflow, on whichever counters the module leaves free; perf rotates the
 * events over those.
 */
#ifndef CAPTURE_SAMPLER_H
#define CAPTURE_SAMPLER_H

#include "capture/write/task_table.h"
#include "capture/write/write.h"
#include "source/host.h"
#include "source/target.h"

/* Of a Cortex-A's six counters instructions take one, so this leaves three for the timeline. */
#define SAMPLING_COUNTERS	2

#if defined(HAVE_LIBDW) && (defined(__aarch64__) || defined(__x86_64__))
#define SAMPLER_CAN_UNWIND	true
#else
#define SAMPLER_CAN_UNWIND	false
#endif

/* A member that is 0 has its usual value. */
struct sampler_config {
	/* Events for each sample, rather than a period that suits each event. */
	uint64_t period;
	/* Samples of a busy CPU's cycles in a second. The other events keep in proportion. */
	unsigned int frequency;
	/* The size of each CPU's ring buffer, which must be a power of two. */
	unsigned int pages;
	bool stacks;
	/* With @stacks, the bytes of each stack to unwind by DWARF's rules, rather than by frame pointers. */
	unsigned int stack_bytes;
	/* Events that do not fit the counters wait for sampler_next_run(), and take no turns. */
	bool rerun;
};

struct sampler;

/*
 * Sample every slot of @plan on a prepared target. On failure error_message()
 * is a clause that says why.
 */
struct sampler *sampler_open(const struct host *host, const struct target *target,
			     const struct plan *plan, const struct sampler_config *config);
void sampler_attach(struct sampler *sampler, struct writer *writer, const struct task_table *tasks);
void sampler_start(struct sampler *sampler);
void sampler_stop(struct sampler *sampler);
void sampler_close(struct sampler *sampler);

bool sampler_takes_stacks(const struct sampler *sampler);
/* Whether some events have yet to be sampled. */
bool sampler_wants_run(const struct sampler *sampler);
/* Sample as many of those as fit, in the command that has just been prepared again. */
void sampler_next_run(struct sampler *sampler);

/*
 * Catch the files that have just been mapped, before their processes or their
 * paths are gone. One other thread may call this, and should do so often.
 */
void sampler_hold_files(struct sampler *sampler);
/* Write the samples up to a time by which the task table knows every thread. */
void sampler_drain(struct sampler *sampler, uint64_t until_ns);
/* After a drain: sample whole CPUs from now on, if the target's threads are too short. */
void sampler_widen(struct sampler *sampler, uint64_t until_ns);
/* A process has ended, and its samples have been drained. */
void sampler_forget(struct sampler *sampler, pid_t pid);
/* Write for how long each event has been sampled since the last call, and the losses. */
void sampler_write_coverage(struct sampler *sampler, uint64_t until_ns);

#endif
