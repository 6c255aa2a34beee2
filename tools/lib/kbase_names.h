/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Whose a context is. The stream names the process only if the context is older than itself. */
#ifndef INVPKG_KBASE_NAMES_H
#define INVPKG_KBASE_NAMES_H

#include "kbase.h"

#define KBASE_RECENT_NAMES	256

struct kbase_names {
	/* An inotify descriptor that is ready when a context is being made, or -1. */
	int fd;
	/* kbase's pids are those of the first pid namespace, so in any other they are no use. */
	bool same_pids;
	/* What debugfs has said, by the context's id modulo the array's size. */
	struct {
		uint32_t id;
		pid_t pid;
	} recent[KBASE_RECENT_NAMES];
};

void invpkg_kbase_names_open(struct kbase_names *names);
void invpkg_kbase_names_close(struct kbase_names *names);
/* Empties @names->fd. */
void invpkg_kbase_names_update(struct kbase_names *names);
/* Returns the pid of context @id, or 0. @told is the pid that the stream gave, if any. */
pid_t invpkg_kbase_name(struct kbase_names *names, uint32_t id, pid_t told);

#endif
