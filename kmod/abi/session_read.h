/* SPDX-License-Identifier: GPL-2.0 */
/* Reading a session's counts. */
#ifndef INVPKG_ABI_SESSION_READ_H
#define INVPKG_ABI_SESSION_READ_H

#include "session/session.h"
#include "walk.h"

/* The rows of a session are built alike for a plain read and for its timeline. */
struct invpkg_session_walk {
	struct invpkg_walk walk;
	struct invpkg_session *session;
	/* The reader wants only changes, so note what is sent, to leave it out next time. */
	bool only_changes;
	/* The last such read reached the reader, so what it sent may be left out now. */
	bool skips;
};

/* @flags are those of the read. */
void invpkg_session_walk_init(struct invpkg_session_walk *read, struct invpkg_session *session,
			      struct invpkg_rows *rows, u32 flags);
/* Waits for dying threads, as INVPKG_READ_SETTLE asks. Hold no lock. */
void invpkg_session_settle(struct invpkg_session *session);

/* The next four are under invpkg_lock. This says whether there is news since the last row. */
bool invpkg_member_changed(const struct invpkg_member *member);
/* Under RCU too. Fills @thread if @wants_row. Returns the task, if the session may look at it. */
struct task_struct *invpkg_member_describe(const struct invpkg_member *member, bool wants_row,
					   struct invpkg_walk_thread *thread);
/* Whether its rows say that nothing is known of its GPU work. */
bool invpkg_account_hides_gpu(const struct invpkg_account *account);
bool invpkg_account_is_final(struct invpkg_account *account);
/* Appends the rows of @account and of @members, as invpkg_walk_process() does. */
int invpkg_account_add_rows(struct invpkg_session_walk *read, const struct invpkg_account *account,
			    const struct list_head *members, const struct invpkg_gpu_package *gpu,
			    bool final);

/*
 * Answers INVPKG_IOC_SESSION_READ. It copies @read back to @arg itself, since
 * rows count as read only if that succeeds too.
 */
int invpkg_session_read(struct invpkg_session *session, struct invpkg_read *read,
			unsigned int cmd, void __user *arg);

#endif /* INVPKG_ABI_SESSION_READ_H */
