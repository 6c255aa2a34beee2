/* SPDX-License-Identifier: GPL-2.0 */
/* The threads that a session starts with. Both calls are under one hold of invpkg_lock. */
#ifndef INVPKG_SESSION_TARGET_H
#define INVPKG_SESSION_TARGET_H

#include "session.h"

/* One thread; or without it, one process; or without both, the session's cgroup or all. */
struct invpkg_target_set {
	struct invpkg_process *process;
	struct invpkg_thread *thread;
	/* The process's invpkg_past_epoch() when it passed the access rules. */
	unsigned int epoch;
	/* The process's descendants are targets too. */
	bool children;
};

/* Applies the access rules, and sets ->overlaps in every session that has one of the threads. */
int invpkg_target_find(struct invpkg_target_set *target, struct invpkg_session *session,
		       struct invpkg_session_open *open);
int invpkg_target_attach(const struct invpkg_target_set *target, struct invpkg_session *session);
/*
 * After attaching: -EPERM if the target ran a privileged program before the session
 * could notice.
 */
int invpkg_target_confirm(const struct invpkg_target_set *target,
			  const struct invpkg_session *session);

#endif /* INVPKG_SESSION_TARGET_H */
