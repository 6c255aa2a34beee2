/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps a session's accounts and ended members, within its user's quota. */
#ifndef INVPKG_SESSION_ACCOUNT_H
#define INVPKG_SESSION_ACCOUNT_H

#include <linux/hashtable.h>

#include "count/member.h"
#include "session.h"

/*
 * What a session on a cgroup has beside the rest. A thread can join it at any time, and
 * has to find the account that its process may have already.
 */
struct invpkg_cgroup {
	struct invpkg_session *session;
	struct cgroup *root;
	/* Both are under invpkg_store_lock, and the list of them all can be read under RCU. */
	struct list_head node;
	DECLARE_HASHTABLE(accounts, 9);
	/* What a probe cannot do: wake the reader, and make up for a thread that it has @missed. */
	struct work_struct work;
	bool missed;
};

/* Under invpkg_store_lock, once the session has a member. */
void invpkg_account_link(struct invpkg_account *account, struct invpkg_session *session,
			 struct invpkg_process *process);

/* Under invpkg_store_lock. NULL if @process has none, and in any session but a cgroup's. */
struct invpkg_account *invpkg_account_find(const struct invpkg_session *session,
					   const struct invpkg_process *process);

/* Under invpkg_store_lock: whether it has threads, or its process has some that could yet join. */
static inline bool invpkg_account_is_open(const struct invpkg_account *account)
{
	return account->nr_attached || (account->session->cgroup && account->process->nr_alive);
}

/* The session's sum for processes outside its pid namespace, if @process is one; else NULL. */
static inline struct invpkg_account *invpkg_account_outside(const struct invpkg_session *session,
							    const struct invpkg_process *process)
{
	if (!session->outside || process->kind != INVPKG_ROW_PROCESS ||
	    invpkg_process_in_namespace(process, &session->owner))
		return NULL;
	return session->outside;
}

/* A sum lasts as long as its session, with members or without. */
static inline bool invpkg_account_is_sum(const struct invpkg_account *account)
{
	return account == account->session->overflow || account == account->session->outside;
}

/* The rest is under invpkg_lock. */
int invpkg_account_mark_gpu(struct invpkg_account *account);
/* Tells the reader that a thread was missed, which has no account to say so. */
void invpkg_accounts_mark_incomplete(struct invpkg_session *session);
/* Parts a dead thread from its members, and wakes their sessions' readers. */
void invpkg_accounts_reap(struct invpkg_thread *thread);
/* Folds a reaped member into its account. */
void invpkg_member_drop(struct invpkg_member *member);
/* Forgets an account that has no members. */
void invpkg_account_drop(struct invpkg_account *account);

int invpkg_accounts_init(struct invpkg_session *session);
/* Takes the session off every thread. A grace period later, its accounts can be freed. */
void invpkg_accounts_detach(struct invpkg_session *session);
/* Needs no lock. */
void invpkg_accounts_free(struct invpkg_session *session);

#endif /* INVPKG_SESSION_ACCOUNT_H */
