/* SPDX-License-Identifier: GPL-2.0 */
/* This is the recorder's end of the shared memory that lib/feed.h describes. */
#ifndef CAPTURE_REGIONS_H
#define CAPTURE_REGIONS_H

#include "capture/write/task_table.h"
#include "capture/write/write.h"

struct regions {
	/* NULL if there is none. */
	struct feed *feed;
	/* What programs count in their regions. */
	struct plan *plan;
	uint64_t drained_ns;
	/* A thread has sent regions. */
	bool used;
};

/*
 * Make a feed for commands that start after this, which may run as @user. They
 * will count those events of @counted that need no further counter.
 */
int regions_open(struct regions *regions, const struct plan *counted, const char *user);

/* Take what ended by @until_ns. At the @last call, take the open regions too. */
void regions_drain(struct regions *regions, struct writer *writer, const struct task_table *tasks,
		   uint64_t until_ns, bool last);
void regions_close(struct regions *regions);

#endif
