/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Books samples to processes, by the stream's events. It does no I/O.
 *
 * Here a slot is Arm's word for a queue of the hardware: a job slot on a job-manager GPU,
 * or a place for one group of command streams on a CSF one.
 */
#ifndef INVPKG_KBASE_BOOKING_H
#define INVPKG_KBASE_BOOKING_H

#include "kbase_device.h"
#include "kbase_stream.h"

/* A job slot holds the job that runs, and one that waits. */
#define KBASE_SLOT_DEPTH	2

/* This gives a context's process, as invpkg_kbase_name() does. */
typedef pid_t kbase_name_fn(uint32_t id, pid_t told, void *data);

struct kbase_context {
	uint64_t address;
	uint32_t id;
	/* The stream has told of its making, and no more is to be learnt of whose it is. */
	bool made, named;
	struct kbase_process *process;
	struct kbase_context *next;
};

struct kbase_change {
	enum kbase_event_type type;
	unsigned int slot;
	uint64_t time_ns, job;
	struct kbase_context *context;
};

struct kbase_slot {
	struct kbase_change stays[KBASE_SLOT_DEPTH];
	unsigned int depth;
	/* The latest time that a sample with work in this slot, or one that failed, can cover. */
	uint64_t worked_until_ns;
};

/* The latest stretch of samples in which the GPU's clock kept one rate. */
struct kbase_clock {
	/* These are 0 until the cycle counter has moved, which that of kbase's dummy never does. */
	uint64_t ns, cycles;
	/* How far the samples' cycles have run ahead of that rate, as a time. */
	int64_t lead_ns;
};

struct kbase_booking {
	struct kbase_state state;
	unsigned int nr_counters;
	kbase_name_fn *name;
	void *data;

	/* private: */
	/* Those that the stream has told of, and those of them whose end is not yet booked. */
	struct kbase_context *contexts, *ending;
	/* The events that are newer than the last sample, from index @first on. */
	struct kbase_change *changes;
	size_t first, nr_changes, room;
	struct kbase_slot slots[KBASE_MAX_SLOTS];
	/* A bit for each job slot that may still hold a job from before the stream began. */
	unsigned int doubtful_slots;
	uint64_t stream_start_ns, time_ns;
	/* The processes that the sample under way may cover. */
	struct kbase_process **present;
	unsigned int nr_present, nr_processes;
	/* A bit for each slot that may have had work in that sample. */
	unsigned int held_slots;
	/* In that sample, the sum of their times less the time for which any of them ran. */
	uint64_t repeated_ns;
	struct kbase_clock clock;
	/* A job has left its slot in that sample, and no sample has shown it at work. */
	bool job_unseen;
	unsigned int nr_stale;
	/* This many more samples are spoilt by a reset. */
	unsigned int after_reset;
};

int invpkg_kbase_booking_init(struct kbase_booking *booking);
void invpkg_kbase_booking_free(struct kbase_booking *booking);
void invpkg_kbase_booking_forget(struct kbase_booking *booking);
/* Frees the contexts that have ended and are booked, so that their pids can be new processes'. */
void invpkg_kbase_booking_tidy(struct kbase_booking *booking);

/* Forgets the last stream's contexts and jobs, as a new one begins at @time_ns. */
void invpkg_kbase_booking_restart(struct kbase_booking *booking, uint64_t time_ns);
/* This is a kbase_event_fn. */
int invpkg_kbase_booking_take(const struct kbase_event *event, void *booking);
/*
 * Every event up to @sample->latest_ns must have been taken. -EPROTO says that
 * they cannot be true, and -ESTALE that the samples keep contradicting them.
 */
int invpkg_kbase_booking_book(struct kbase_booking *booking, const struct kbase_sample *sample);
/* Books @ns as lost to all who may have used the GPU, as the stream has failed to say who did. */
void invpkg_kbase_booking_lose(struct kbase_booking *booking, uint64_t ns);

#endif
