/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * How a program's regions reach "invpkg record". Not a public interface.
 *
 * The recorder makes a System V shared memory segment and names it in the
 * environment. Unlike a descriptor, that survives launchers which close
 * everything; unlike a file, it vanishes when the recorder is killed. Each
 * thread claims a ring there and writes to it with no system call or lock, so
 * whatever it finished is safe if it is killed. The recorder frees the ring
 * when the thread has ended.
 */
#ifndef INVPKG_FEED_H
#define INVPKG_FEED_H

#include <stdint.h>

#define FEED_VARIABLE		"INVPKG_FEED"
#define FEED_MAGIC		0x3164656566706e69ULL	/* changes with the layout */
#define FEED_RINGS		256
#define FEED_SPANS		8192
#define FEED_DEPTH		64
#define FEED_VALUES		8
#define FEED_NAME_LEN		64

struct feed_span {
	/* CLOCK_MONOTONIC. */
	uint64_t start_ns, end_ns;
	uint32_t depth;
	uint16_t counted, recursive;
	uint64_t values[FEED_VALUES];
	char name[FEED_NAME_LEN];
};

struct feed_ring {
	/* The thread writes these. @open holds the regions that it is inside. */
	uint64_t head, lost;
	uint32_t depth, nr_values;
	struct feed_span open[FEED_DEPTH];
	/* The recorder writes this, and clears @lost. */
	uint64_t tail;
	struct feed_span spans[FEED_SPANS];
};

struct feed {
	uint64_t magic;
	/* What to count in regions, as for invpkg_self_open(). */
	char events[256];
	uint32_t nr_events;
	/* Threads that found no free ring. */
	uint32_t refused;
	/* The pid in the upper half and the tid in the lower, or 0 if free. */
	uint64_t owner[FEED_RINGS];
	struct feed_ring rings[FEED_RINGS];
};

/* The events that the recorder wants, or NULL if we are not being recorded. */
const char *invpkg_feed_events(void);

/* A ring for the calling thread, or NULL. The child of a fork needs its own. */
struct feed_ring *invpkg_feed_claim(void);

/*
 * Calls must nest. @ring may be NULL. @values holds what was counted between
 * the two, in the order of invpkg_feed_events(), or is NULL if that is unknown.
 */
void invpkg_feed_enter(struct feed_ring *ring, const char *name);
void invpkg_feed_leave(struct feed_ring *ring, const uint64_t *values);

#endif
