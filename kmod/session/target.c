// SPDX-License-Identifier: GPL-2.0
/* Finds the threads that a new session names, checks access to them, and attaches it. */
#include <linux/sched/signal.h>

#include "cgroup.h"
#include "count/cpu.h"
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

static int check_access(struct invpkg_target_set *target, const struct invpkg_session *session)
{
	target->epoch = invpkg_past_epoch(target->process);
	if (needs_access(session) && !invpkg_process_visible(target->process, &session->owner))
		return -EPERM;
	return 0;
}

static int inspect_process(const struct invpkg_target_set *target, struct invpkg_process *process,
			   struct invpkg_session *session, struct invpkg_session_open *open)
{
	struct invpkg_thread *thread;
	int err = 0;

	list_for_each_entry_lockless(thread, &process->threads, sibling) {
		if (!err && in_target(target, thread) &&
		    (!session->cgroup || invpkg_cgroup_has(session, thread)))
			err = mark_overlaps(thread, session, open);
		cond_resched();
	}
	return err;
}

/* Whoever measures is no part of what is measured, and nor is the command that times it. */
static bool descends(const struct invpkg_process *process, const struct invpkg_process *ancestor)
{
	struct task_struct *task;
	bool found = false;

	rcu_read_lock();
	task = process == ancestor ? NULL : pid_task(process->pid, PIDTYPE_TGID);
	for (; task && task->pid && pid_alive(task); task = rcu_dereference(task->real_parent)) {
		found = task_tgid(task) == ancestor->pid;
		if (found || same_thread_group(task, current))
			break;
	}
	rcu_read_unlock();
	return found;
}

/* Inspects the target's descendants, or the processes in the session's cgroup. */
static int inspect_others(const struct invpkg_target_set *target, struct invpkg_session *session,
			  struct invpkg_session_open *open)
{
	struct invpkg_process *process;
	int err = 0;

	list_for_each_entry_lockless(process, &invpkg_store.processes, node) {
		if (!err && (session->cgroup || descends(process, target->process)))
			err = inspect_process(target, process, session, open);
		cond_resched();
	}
	return err;
}

/* Whether a thread that has yet to come can be in both sessions, without inheriting them. */
static bool shares_future(const struct invpkg_session *session, const struct invpkg_session *other)
{
	return session->target == INVPKG_TARGET_ALL ? other->target == INVPKG_TARGET_ALL :
						      invpkg_cgroups_nest(session, other);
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
	unsigned int nr_alike = 0;
	int err;

	*target = (struct invpkg_target_set){ .children = open->flags & INVPKG_SESSION_CHILDREN };
	list_for_each_entry(other, &invpkg_sessions, node) {
		other->overlaps = all || other->target == INVPKG_TARGET_ALL ||
				  invpkg_cgroups_nest(session, other);
		if (shares_future(session, other) && ++nr_alike == INVPKG_MAX_THREAD_SESSIONS)
			invpkg_session_name_holder(open, other);
	}
	/*
	 * Sessions that could all come to count one future thread have a limit of their
	 * own, as the limit on each thread cannot refuse them then.
	 */
	if (nr_alike >= INVPKG_MAX_THREAD_SESSIONS)
		return -EDQUOT;
	if (all || session->cgroup)
		return all ? 0 : inspect_others(target, session, open);

	if (session->target == INVPKG_TARGET_PROCESS) {
		target->process = invpkg_process_find(open->pid);
		err = target->process ? 0 : -ESRCH;
	} else {
		err = find_thread(target, open->pid);
	}
	err = err ?: check_access(target, session) ?:
	      inspect_process(target, target->process, session, open);
	return err || !target->children ? err : inspect_others(target, session, open);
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

static bool is_exiting(const struct invpkg_process *process)
{
	struct invpkg_thread *thread;
	bool exiting = true;

	list_for_each_entry_lockless(thread, &process->threads, sibling) {
		struct task_struct *task;

		rcu_read_lock();
		task = invpkg_thread_task(thread);
		exiting &= !task || READ_ONCE(task->flags) & PF_EXITING;
		rcu_read_unlock();
		cond_resched();
	}
	return exiting;
}

/* Each descendant passes the access rules as if it were a target of its own. */
static int attach_descendant(struct invpkg_process *process, struct invpkg_session *session)
{
	struct invpkg_target_set target = { .process = process };
	int err = check_access(&target, session);

	/* Nobody without privilege may see a process that has given up its memory. */
	if (err)
		return is_exiting(process) ? 0 : err;
	err = attach_process(&target, process, session);
	if (err || !needs_access(session))
		return err;
	invpkg_cpus_refresh();
	return invpkg_target_confirm(&target, session);
}

int invpkg_target_attach(const struct invpkg_target_set *target, struct invpkg_session *session)
{
	struct invpkg_process *process;
	int err = 0;

	if (session->cgroup)
		return invpkg_cgroup_attach(session);
	if (target->process)
		err = attach_process(target, target->process, session);
	if (target->process && !target->children)
		return err;
	list_for_each_entry_lockless(process, &invpkg_store.processes, node) {
		if (err)
			break;
		if (!target->process)
			err = attach_process(target, process, session);
		else if (descends(process, target->process))
			err = attach_descendant(process, session);
		cond_resched();
	}
	return err;
}
