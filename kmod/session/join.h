/* SPDX-License-Identifier: GPL-2.0 */
/* The ways in which a thread comes to be counted by a session. */
#ifndef INVPKG_SESSION_JOIN_H
#define INVPKG_SESSION_JOIN_H

#include "count/member.h"
#include "session.h"

/* Under invpkg_lock. *@account is the process's, or NULL if it is not known to have one. */
int invpkg_member_attach(struct invpkg_session *session, struct invpkg_thread *thread,
			 struct invpkg_account **account);
/* From a probe, under RCU, for a thread that has come into a cgroup. False without memory. */
bool invpkg_member_enter(struct invpkg_session *session, struct invpkg_thread *thread);
/* From a probe, under RCU. @child is NULL if there was no memory for its package. */
void invpkg_members_inherit(struct invpkg_thread *parent, struct invpkg_thread *child);
/* From the probe of the running thread's exec, under RCU. */
void invpkg_members_exec(struct invpkg_thread *thread);

#endif /* INVPKG_SESSION_JOIN_H */
