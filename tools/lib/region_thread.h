/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The threads that have used regions. */
#ifndef INVPKG_REGION_THREAD_H
#define INVPKG_REGION_THREAD_H

#include <pthread.h>
#include <sys/queue.h>
#include <sys/types.h>

#include "feed.h"
#include "region.h"

struct region_frame {
	struct region *region;
	struct region_reading begin;
	bool inherited;		/* begun before fork(), so the parent's to count */
};

struct region_thread {
	TAILQ_ENTRY(region_thread) node;
	pid_t tid;
	bool started;		/* @counter and @ring belong to this process */
	struct region_counter counter;
	struct feed_ring *ring;	/* NULL unless it is being recorded */

	/* The thread's own; freed when it exits. */
	struct region_frame *stack;
	unsigned int depth;

	/*
	 * Covers @table, which another thread reads at exit. It is recursive
	 * because programs call exit() from signal handlers.
	 */
	pthread_mutex_t lock;
	struct region_table table;
};

/* The calling thread, counting; NULL for lack of memory. */
__attribute__((visibility("hidden"))) struct region_thread *invpkg_region_thread(void);

#endif /* INVPKG_REGION_THREAD_H */
