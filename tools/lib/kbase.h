/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Counts a Mali GPU for each process beside kbase, Arm's own driver. kbase gives
 * samples of the whole GPU, and a stream that tells who had work on it when. A
 * sample goes to a process only if no other can have run in it; the rest is shared.
 *
 * The invpkg command uses this, but the shared library does not export it.
 */
#ifndef INVPKG_KBASE_H
#define INVPKG_KBASE_H

#include <stdbool.h>

#include "invpkg.h"

/* The first is all of a process's time, and the others that of the fragment queue and the rest. */
#define KBASE_TIMES	3

/* Why time on the GPU went uncounted. */
enum kbase_loss {
	KBASE_LOST_POWER,	/* one nanosecond for each sample, as kbase does not say how much */
	KBASE_LOST_RESET,
	KBASE_LOST_SAMPLE,
	KBASE_LOST_PROTECTED,
	KBASE_LOST_STREAM,
	KBASE_LOST_STALE,
	KBASE_LOST_EARLIER_JOB,
	KBASE_LOSSES,
};

struct kbase_counter {
	enum invpkg_gpu_unit unit;
	unsigned int index;
};

struct kbase_usage {
	struct invpkg_gpu_queue times[KBASE_TIMES];
	uint64_t lost_ns[KBASE_LOSSES];
	/* The busy time in which the GPU is known to have worked for the process. */
	uint64_t worked_ns;
	/* The part of that with a known clock, and the clock's cycles in it. */
	uint64_t clocked_ns, clock_cycles;
	/* How long the GPU worked in the samples that were shared, as far as its clock is known. */
	uint64_t overlap_ns;
};

struct kbase_process {
	/* This is 0 if the process could not be found out. */
	pid_t pid;
	char comm[INVPKG_COMM_LEN];
	/* When it was found out, on CLOCK_MONOTONIC. */
	uint64_t seen_ns;
	/* These are the gains since invpkg_kbase_forget(), with an entry for each counter. */
	struct kbase_usage usage;
	uint64_t *own, *shared;
	struct kbase_process *next;
	/* These belong to the user, and are false at first. */
	bool met, measured, missed, timed;

	/* private: */
	unsigned int nr_contexts, running[KBASE_TIMES];
	uint64_t active_ns, window_ns[KBASE_TIMES];
	bool present;
};

/* What was counted while the same processes shared the GPU. */
struct kbase_overlap {
	struct kbase_overlap *next;
	struct kbase_process **processes;
	unsigned int nr_processes;
	/* This is as &kbase_usage.overlap_ns. */
	uint64_t ns;
	/* The processes' &kbase_usage.worked_ns less the time for which any of them worked. */
	uint64_t repeated_ns;
	/* The part of that with a known clock, and the clock's cycles in it. */
	uint64_t repeated_clocked_ns, repeated_cycles;
	uint64_t counts[];
};

/* Users read these. */
struct kbase_state {
	struct kbase_process *processes;
	/* This is the last of @processes. It has all the work while there is no stream. */
	struct kbase_process *unknown;
	struct kbase_overlap *overlaps;
	/* How long the active cycles since invpkg_kbase_forget() took, as far as the clock is known. */
	uint64_t cycles_ns;
	/* If this is not 0, it is the errno for which there is no stream. */
	int stream_error;
	/* The GPU's power policy that was replaced, or "" if none was. */
	char old_policy[32];
	bool csf, stays_on, serialized;
};

struct invpkg_kbase;

/* Returns -ENODEV if there is no kbase. If it cannot count, @info->absent and @info->reason say why. */
int invpkg_kbase_info(struct invpkg_gpu_info *info);

/*
 * Starts counting, and changes kbase's settings until invpkg_kbase_close() or the
 * caller's death. With @exclusive, it fails unless processes can be told apart.
 */
int invpkg_kbase_open(const struct kbase_counter *counters, unsigned int nr_counters,
		      bool exclusive, struct invpkg_kbase **kbase);
void invpkg_kbase_close(struct invpkg_kbase *kbase);
const struct kbase_state *invpkg_kbase_state(const struct invpkg_kbase *kbase);

/* Poll both of these. The second may be -1. */
int invpkg_kbase_timer_fd(const struct invpkg_kbase *kbase);
int invpkg_kbase_notice_fd(const struct invpkg_kbase *kbase);
/* Answers them, with @noticed for the second. Returns 1 if there may be new processes. */
int invpkg_kbase_wake(struct invpkg_kbase *kbase, bool noticed);

/*
 * Brings the state up to now. From it or a wake, -ESTALE says that no count can be
 * trusted, and -ENOLINK that the stream broke and could not be opened again.
 */
int invpkg_kbase_update(struct invpkg_kbase *kbase);
/* Empties the gains and the overlaps, and frees the processes that have left the GPU for good. */
void invpkg_kbase_forget(struct invpkg_kbase *kbase);

/* Calls @fn with each process that has the device open, of those that the caller may inspect. */
void invpkg_kbase_each_client(void (*fn)(pid_t pid, void *data), void *data);

const char *invpkg_kbase_loss_text(enum kbase_loss loss);

#endif
