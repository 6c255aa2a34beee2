/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A session on a cgroup gives a thread a member when it first finds the thread inside.
 * The member of a thread that leaves is paused, so it can come back to the same row.
 * Threads that have never been inside pay nothing.
 */
#ifndef INVPKG_SESSION_CGROUP_H
#define INVPKG_SESSION_CGROUP_H

#include "session.h"

int invpkg_cgroup_create(struct invpkg_session *session, int fd);
/* A grace period after invpkg_cgroup_detach(). Both do nothing for any other target. */
void invpkg_cgroup_free(struct invpkg_session *session);

/* These four are under invpkg_lock. */
bool invpkg_cgroup_has(const struct invpkg_session *session, const struct invpkg_thread *thread);
/* Whether both sessions are on cgroups, and one of those lies in the other. */
bool invpkg_cgroups_nest(const struct invpkg_session *a, const struct invpkg_session *b);
int invpkg_cgroup_attach(struct invpkg_session *session);
void invpkg_cgroup_detach(struct invpkg_session *session);

/* For &struct invpkg_store_ops. */
void invpkg_cgroups_meet(struct task_struct *task);

int invpkg_cgroups_init(void);
void invpkg_cgroups_exit(void);

#endif /* INVPKG_SESSION_CGROUP_H */
