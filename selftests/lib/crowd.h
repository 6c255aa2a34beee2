/* SPDX-License-Identifier: GPL-2.0 */
/* Many sleeping tasks, at the least cost in memory and time. */
#ifndef SELFTESTS_CROWD_H
#define SELFTESTS_CROWD_H

#include <sys/types.h>

enum crowd_kind {
	CROWD_THREADS,		/* of one process */
	CROWD_PROCESSES,	/* of one thread each */
};

/* Returns their leader, which is one more task, once all exist. */
pid_t crowd_start(unsigned int count, enum crowd_kind kind);
void crowd_stop(pid_t leader);

#endif /* SELFTESTS_CROWD_H */
