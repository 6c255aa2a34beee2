/* SPDX-License-Identifier: GPL-2.0 */
/* This is the sampler's state, shared by the files that open, drain and rotate its events. */
#ifndef CAPTURE_SAMPLE_PRIVATE_H
#define CAPTURE_SAMPLE_PRIVATE_H

#include <linux/perf_event.h>

#include "locator.h"
#include "sampler.h"

#define SAMPLE_TYPE	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME)
#define READ_FORMAT	(PERF_FORMAT_TOTAL_TIME_RUNNING | PERF_FORMAT_LOST)
/*
 * A tracker has this for its slot. It is a software event that reports the target's
 * mappings, forks and exits, and measures its run time.
 */
#define TRACKER		UINT32_MAX

struct ring {
	int cpu, fd;
	unsigned int core, perf_type;
	struct perf_event_mmap_page *page;
	uint64_t head, tail;
	/* The time of the record at @tail, or UINT64_MAX if there is none. */
	uint64_t next_ns;
	/* The time of the record before it, and where @tail was when the last drain began. */
	uint64_t taken_ns, old_tail;
	/* It has been so full that records may be missing after the last one that it holds. */
	bool was_full;
	/* The position up to which sampler_hold_files() has read. */
	uint64_t held;
	/* How long the target has run on this CPU since coverage was last written. */
	uint64_t run_ns;
};

/* One perf event: it samples a slot on one CPU, for a thread and its later children. */
struct sampled_fd {
	int fd;
	/* An event that is not kept by core type has the core type 0. */
	unsigned int slot, core;
	struct ring *ring;
	/* Its totals when coverage was last written. */
	uint64_t running_ns, lost;
	/* If it samples a whole CPU for a narrower target, when it was last read. Otherwise 0. */
	uint64_t wide_ns;
};

/* What read() gives for any of our perf events. */
struct perf_totals {
	uint64_t value, running_ns, lost;
};

/* What a slot's events did on one core type since coverage was last written. */
struct usage {
	uint64_t running_ns, samples, lost;
};

/* Events that count nothing, and report code that others than the target load. */
struct watchers {
	int *fds;
	unsigned int count;
	/* The records that they had lost at the last check. */
	uint64_t lost;
};

struct sampler {
	struct invpkg *device;
	const struct target *target;
	const struct plan *plan;
	struct sampler_config config;
	uint64_t *periods;
	/* The slots that this run of the target samples. Only --rerun leaves any out. */
	unsigned int first_slot, end_slot;
	/* The slot that keeps its counter while the others take turns, or TRACKER for none. */
	unsigned int pinned_slot;
	/* The runs so far, and the command's pid in the first and in a later one. */
	unsigned int nr_runs;
	pid_t first_child, child;
	size_t ring_size;
	bool user_only;
	/* Samples end with the user's link register. */
	bool link_register;

	struct ring *rings;
	struct sampled_fd *fds;
	unsigned int nr_rings, nr_fds;
	/* From perf's id of an event to its index in @fds, plus one. */
	struct index fd_by_id;

	struct writer *writer;
	const struct task_table *tasks;
	struct locator *locator;
	struct watchers kernel_watchers, thread_watchers;
	/* NULL if no event counts in the kernel. */
	struct kernel_code *kernel;
	uint64_t drained_ns;
	struct sampler_turns *turns;
	struct usage *usage;
	uint64_t covered_ns, throttles;
	/* Records that each core type's rings have lost, where the events cannot tell. */
	uint64_t ring_losses[MACHINE_MAX_CORE_TYPES];
	/* The target's samples and ended threads so far, for sampler_widen(). */
	uint64_t nr_samples, nr_exits;
	/*
	 * This keeps sampler_stop(), in another thread, away from @fds while
	 * sampler_widen() changes them.
	 */
	pthread_mutex_t widen_lock;
	bool may_widen;
	/* When we last found that records of mappings, or of BPF programs, had been lost; or 0. */
	uint64_t mappings_lost_ns, bpf_lost_ns;
	/* Loads of BPF programs before this time are ignored, as their unloading may be lost. */
	uint64_t bpf_gap_end_ns;
	/* A record that wraps around its ring is copied here. */
	uint64_t record[65536 / sizeof(uint64_t)];
};

static inline struct usage *sampler_usage_of(struct sampler *sampler, const struct sampled_fd *sfd)
{
	return &sampler->usage[sfd->slot * sampler->plan->machine.nr_core_types + sfd->core];
}

/* Open every slot on a ring's CPU, for a thread or, with -1, for whatever runs there. */
int sampler_open_slots(struct sampler *sampler, pid_t tid, struct ring *ring);
/* Whether a sample that the task table gives to @task, which may be 0, is the target's. */
bool sampler_is_target(const struct sampler *sampler, unsigned int task, uint64_t time_ns);

/* What all of a sampler's events have in common. */
struct perf_event_attr sampler_attr(const struct sampler *sampler);
/* The same for an event that counts nothing, but can report @mappings. */
struct perf_event_attr sampler_dummy_attr(const struct sampler *sampler, bool mappings);
/* Open an event on the ring's CPU. Returns its descriptor, or -1 with errno set. */
int ring_open_event(const struct ring *ring, struct perf_event_attr *attr, pid_t tid);
/*
 * Whether the kernel lacks build ids in mappings (5.12), inheritance by threads alone (5.13)
 * or each event's count of lost records (6.0). Events then go without all three, and only a
 * ring tells what it has lost.
 */
bool perf_is_old(void);
bool perf_read_totals(int fd, struct perf_totals *totals);
/* Call @visit for each thread of @pid, or for each process if @pid is 0, until it fails. */
int sampler_visit_tasks(struct sampler *sampler, pid_t pid,
			int (*visit)(struct sampler *sampler, pid_t id));

/* Follow BPF programs, and read the kernel's symbols into @sampler->kernel unless they are there. */
void sampler_watch_kernel(struct sampler *sampler);
/* Follow what the target's unsampled threads map. On failure, samples could be misnamed. */
int sampler_watch_threads(struct sampler *sampler);
void sampler_unwatch(struct sampler *sampler);
/* Learn what a process, or with -t a thread's process, has mapped already. Returns 0. */
int sampler_read_maps(struct sampler *sampler, pid_t id);
/* A ring may have overflowed. Update @mappings_lost_ns and @bpf_lost_ns. */
void sampler_check_losses(struct sampler *sampler);

/* Leave the time up to now out of the coverage. */
void sampler_skip_time(struct sampler *sampler);

/* A sampling period for each slot of @plan, on CPUs that run at up to @hz, or 0 if unknown. */
uint64_t *choose_periods(const struct plan *plan, const struct sampler_config *config, uint64_t hz);
/* The present clock of the CPU that we run on, or 0. */
uint64_t measure_hz(void);

#endif
