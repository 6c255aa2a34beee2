// SPDX-License-Identifier: GPL-2.0
/* Finds the threads that a new session names, checks access to them, and attaches it. */
#include "count/past.h"
#include "join.h"
#include "target.h"

static int find_thread(struct invpkg_target_set *target, pid_t pid)
{
	struct task_struct *task;

	rcu_read_lock();
	task = pid ? pid_task(find_vpid(pid), PIDTYPE_PID) : current;
	target->thread = task ? invpkg_thread_find(task) : NULL;
	rcu_read_unlock();
	if (!target->thread)
		return pid ? -ESRCH : -ENOMEM;
	target->process = target->thread->process;
	return 0;
}

static bool in_target(const struct invpkg_target_set *target, const struct invpkg_thread *thread)
{
	return !READ_ONCE(thread->dead) && (!target->thread || target->thread == thread);
}

/* Sessions that @session outranks do not count towards its limit. */
static int mark_overlaps(const struct invpkg_thread *thread, const struct invpkg_session *session,
			 struct invpkg_session_open *open)
{
	struct invpkg_member *member;
	unsigned int nr = 0;

	invpkg_for_each_member(member, thread) {
		struct invpkg_session *other = member->account->session;

		other->overlaps = true;
		nr += !invpkg_session_outranks(session, other);
		if (nr == INVPKG_MAX_THREAD_SESSIONS) {
			invpkg_session_name_holder(open, other);
			return -EDQUOT;
		}
	}
	return 0;
}

/* A thread may count itself, and pass a session on, whatever it is. */
static bool needs_access(const struct invpkg_session *session)
{
	return !session->owner.privileged && session->target != INVPKG_TARGET_SELF &&
	       !session->spawns;
}

static int inspect_process(struct invpkg_target_set *target, struct invpkg_session *session,
			   struct invpkg_session_open *open)
{
	struct invpkg_thread *thread;
	int err = 0;

	target->epoch = invpkg_past_epoch(target->process);
	if (needs_access(session) && !invpkg_process_visible(target->process, &session->owner))
		return -EPERM;
	list_for_each_entry_lockless(thread, &target->process->threads, sibling) {
		if (!err && in_target(target, thread))
			err = mark_overlaps(thread, session, open);
		cond_resched();
	}
	return err;
}

int invpkg_target_confirm(const struct invpkg_target_set *target,
			  const struct invpkg_session *session)
{
	if (needs_access(session) && invpkg_past_epoch(target->process) != target->epoch)
		return -EPERM;
	return 0;
}

int invpkg_target_find(struct invpkg_target_set *target, struct invpkg_session *session,
		       struct invpkg_session_open *open)
{
	bool all = session->target == INVPKG_TARGET_ALL;
	struct invpkg_session *other;
	unsigned int nr_all = 0;
	int err;

	*target = (struct invpkg_target_set){};
	list_for_each_entry(other, &invpkg_sessions, node) {
		other->overlaps = all;
		if (all && other->target == INVPKG_TARGET_ALL && ++nr_all == INVPKG_MAX_THREAD_SESSIONS)
			invpkg_session_name_holder(open, other);
	}
	/* A user's own sessions cannot keep a thread out of these, so they are limited apart. */
	if (all)
		return nr_all < INVPKG_MAX_THREAD_SESSIONS ? 0 : -EDQUOT;

	if (session->target == INVPKG_TARGET_PROCESS) {
		target->process = invpkg_process_find(open->pid);
		err = target->process ? 0 : -ESRCH;
	} else {
		err = find_thread(target, open->pid);
	}
	return err ?: inspect_process(target, session, open);
}

/*
 * A thread that is born meanwhile either inherits the session, or is added to the list
 * ahead of this walk. If a new process has inherited the session, so has its first
 * thread, which gives us its account.
 */
static int attach_process(const struct invpkg_target_set *target, struct invpkg_process *process,
			  struct invpkg_session *session)
{
	struct invpkg_account *account = NULL;
	struct invpkg_thread *thread;
	int err;

	list_for_each_entry_lockless(thread, &process->threads, sibling) {
		if (target->thread && target->thread != thread)
			continue;
		err = invpkg_member_attach(session, thread, &account);
		if (err)
			return err;
		cond_resched();
	}
	return 0;
}

int invpkg_target_attach(const struct invpkg_target_set *target, struct invpkg_session *session)
{
	struct invpkg_process *process;
	int err;

	if (target->process)
		return attach_process(target, target->process, session);
	list_for_each_entry_lockless(process, &invpkg_store.processes, node) {
		err = attach_process(target, process, session);
		if (err)
			return err;
	}
	return 0;
}
