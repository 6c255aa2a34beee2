/* SPDX-License-Identifier: GPL-2.0 */
/* A session: a target, and its own events. It lives as long as its descriptor. */
#ifndef INVPKG_SESSION_SESSION_H
#define INVPKG_SESSION_SESSION_H

#include <linux/cpumask.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include "count/plan.h"
#include "store/package.h"
#include "util/pool.h"

/* When this many ended threads are unread, poll() asks for a read. */
#define INVPKG_MANY_UNREAD	1024

struct invpkg_session {
	/* Fixed once it is open. */
	struct invpkg_plan plan;
	struct invpkg_viewer owner;
	/* The process that opened it, to name to those whom it keeps out. */
	struct pid *opener;
	u64 opened_ns;
	struct invpkg_pool member_pool, account_pool;
	struct invpkg_gpu_session *gpu;
	/* NULL unless it was opened with INVPKG_SESSION_TIMELINE. */
	struct invpkg_replay *replay;
	/* NULL unless the target is a cgroup. */
	struct invpkg_cgroup *cgroup;
	/* The plan points here if it has only some CPUs. */
	struct cpumask cpus;
	enum invpkg_target target;
	bool inherits;
	/* The session's first member is its opener, who only passes it on to a child. */
	bool spawns;

	/* Under invpkg_store_lock; the list follows the store's rules. */
	struct list_head accounts;
	u64 last_id;
	unsigned int nr_attached;
	bool started;
	bool closing;

	/* Under invpkg_lock. */
	struct list_head node;
	struct invpkg_quota *quota;
	/* The sum of the exited processes that there was no room to keep. */
	struct invpkg_account *overflow;
	/* The sum of the processes outside the owner's pid namespace; NULL if there can be none. */
	struct invpkg_account *outside;
	struct invpkg_gpu_mark *shared_mark;
	unsigned int nr_unread;
	bool overlaps;
	/* It has been read with INVPKG_READ_CHANGES, which rules out a timeline. */
	bool reads_changes;

	/* Held over a whole read. Covers @resend: the last one did not reach its reader. */
	struct mutex read_lock;
	bool resend;

	wait_queue_head_t wait;
	struct rcu_work free_work;
};

/* Whether @other must make way for @session, rather than keep it out. */
static inline bool invpkg_session_outranks(const struct invpkg_session *session,
					   const struct invpkg_session *other)
{
	return session->owner.privileged && !other->owner.privileged;
}

/* Under invpkg_lock. */
extern struct list_head invpkg_sessions;

/* Updates @open and @events as the uAPI says, also on failure. */
struct invpkg_session *invpkg_session_open(const struct invpkg_viewer *viewer,
					   struct invpkg_session_open *open,
					   struct invpkg_event *events);
/* Tells the caller of a refused @open that @holder is in its way. */
void invpkg_session_name_holder(struct invpkg_session_open *open,
				const struct invpkg_session *holder);
void invpkg_session_close(struct invpkg_session *session);
__poll_t invpkg_session_poll(struct invpkg_session *session);

int invpkg_sessions_init(void);
void invpkg_sessions_exit(void);

#endif /* INVPKG_SESSION_SESSION_H */
