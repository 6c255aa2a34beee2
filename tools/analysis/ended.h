/* SPDX-License-Identifier: GPL-2.0 */
/* The busiest of the processes that ended in the last minutes, as the module remembers them. */
#ifndef ANALYSIS_ENDED_H
#define ANALYSIS_ENDED_H

#include "source/host.h"

#define MAX_ENDED	8

struct ended_process {
	pid_t pid;
	char comm[INVPKG_COMM_LEN];
	uint64_t end_ns;
	/* Over its whole life. */
	uint64_t run_ns;
};

/* Zero it to begin. */
struct ended {
	/* The busiest comes first. */
	struct ended_process processes[MAX_ENDED];
	unsigned int count;

	/* private: */
	bool read;
};

/* Asks the module again if @any_exit may have happened since the last call, or if one is too old. */
void ended_update(struct ended *ended, const struct host *host, bool any_exit);
/* Returns one line of untrusted text to free(), or NULL if the list is empty. */
char *ended_describe(const struct ended *ended, size_t width);

#endif
