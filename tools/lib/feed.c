// SPDX-License-Identifier: LGPL-2.1-or-later
/* Writes a program's regions to the memory that it shares with "invpkg record". */
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>
#include <unistd.h>

#include "clock.h"
#include "feed.h"

static struct feed *feed;

static void attach(void)
{
	const char *variable = secure_getenv(FEED_VARIABLE);
	struct shmid_ds status;
	struct feed *found;
	int id;

	if (!variable)
		return;
	id = (int)strtol(variable, NULL, 10);
	if (shmctl(id, IPC_STAT, &status) || status.shm_segsz != sizeof(*feed))
		return;
	found = shmat(id, NULL, 0);
	if ((intptr_t)found == -1)
		return;
	if (found->magic == FEED_MAGIC)
		feed = found;
	else
		shmdt(found);
}

const char *invpkg_feed_events(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, attach);
	return feed ? feed->events : NULL;
}

struct feed_ring *invpkg_feed_claim(void)
{
	uint64_t self;

	if (!invpkg_feed_events())
		return NULL;
	self = (uint64_t)getpid() << 32 | (uint32_t)gettid();
	for (unsigned int i = 0; i < FEED_RINGS; i++) {
		uint64_t nobody = 0;

		if (__atomic_compare_exchange_n(&feed->owner[i], &nobody, self, false,
						__ATOMIC_ACQUIRE, __ATOMIC_RELAXED)) {
			feed->rings[i].nr_values = feed->nr_events;
			return &feed->rings[i];
		}
	}
	__atomic_fetch_add(&feed->refused, 1, __ATOMIC_RELAXED);
	return NULL;
}

void invpkg_feed_enter(struct feed_ring *ring, const char *name)
{
	if (!ring)
		return;
	if (ring->depth < FEED_DEPTH) {
		struct feed_span *span = &ring->open[ring->depth];
		size_t length = strnlen(name, FEED_NAME_LEN - 1);

		memcpy(span->name, name, length);
		span->name[length] = '\0';
		span->depth = ring->depth;
		span->recursive = false;
		for (unsigned int i = 0; i < ring->depth; i++)
			span->recursive |= !strcmp(ring->open[i].name, span->name);
		span->start_ns = now_ns();
	}
	__atomic_store_n(&ring->depth, ring->depth + 1, __ATOMIC_RELEASE);
}

void invpkg_feed_leave(struct feed_ring *ring, const uint64_t *values)
{
	struct feed_span *span;

	if (!ring || !ring->depth)
		return;
	ring->depth--;
	if (ring->depth >= FEED_DEPTH ||
	    ring->head - __atomic_load_n(&ring->tail, __ATOMIC_ACQUIRE) >= FEED_SPANS) {
		__atomic_fetch_add(&ring->lost, 1, __ATOMIC_RELAXED);
		return;
	}
	span = &ring->spans[ring->head % FEED_SPANS];
	*span = ring->open[ring->depth];
	span->end_ns = now_ns();
	span->counted = !!values;
	if (values)
		memcpy(span->values, values, ring->nr_values * sizeof(*values));
	__atomic_store_n(&ring->head, ring->head + 1, __ATOMIC_RELEASE);
}
