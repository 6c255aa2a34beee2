// SPDX-License-Identifier: GPL-2.0
/*
 * ptrace_may_access() is not exported, so the rule is ours: every uid and gid
 * matches, the target has no capability that the viewer lacks, and it is
 * dumpable. Security modules are not consulted.
 */
#include <linux/capability.h>
#include <linux/sched/task.h>
#include <linux/user_namespace.h>

#include "access.h"
#include "compat.h"

static bool has_privilege(const struct file *file, int cap)
{
	/* Most callers lack it and are served all the same, so this is no denial to audit. */
	return ns_capable_noaudit(&init_user_ns, cap) && file_ns_capable(file, &init_user_ns, cap);
}

void invpkg_viewer_init_privileged(struct invpkg_viewer *viewer)
{
	viewer->caller = current_cred();
	viewer->opener = viewer->caller;
	viewer->pid_ns = task_active_pid_ns(current);
	viewer->privileged = true;
}

void invpkg_viewer_init(struct invpkg_viewer *viewer, const struct file *file)
{
	invpkg_viewer_init_privileged(viewer);
	viewer->opener = file->f_cred;
	viewer->privileged = has_privilege(file, CAP_PERFMON) || has_privilege(file, CAP_SYS_ADMIN);
}

void invpkg_viewer_hold(struct invpkg_viewer *copy, const struct invpkg_viewer *viewer)
{
	*copy = *viewer;
	get_cred(copy->caller);
	get_cred(copy->opener);
	get_pid_ns(copy->pid_ns);
}

void invpkg_viewer_release(struct invpkg_viewer *viewer)
{
	if (!viewer->caller)
		return;
	put_cred(viewer->caller);
	put_cred(viewer->opener);
	put_pid_ns(viewer->pid_ns);
	viewer->caller = NULL;
}

static bool cred_privileged(const struct cred *cred)
{
	return cred->user_ns == &init_user_ns && (cap_raised(cred->cap_effective, CAP_PERFMON) ||
						  cap_raised(cred->cap_effective, CAP_SYS_ADMIN));
}

/* Capabilities of different user namespaces cannot be compared, so those never match. */
static bool cred_covers(const struct cred *viewer, const struct cred *target)
{
	return uid_eq(viewer->euid, target->uid) && uid_eq(viewer->euid, target->euid) &&
	       uid_eq(viewer->euid, target->suid) && uid_eq(viewer->euid, target->fsuid) &&
	       gid_eq(viewer->egid, target->gid) && gid_eq(viewer->egid, target->egid) &&
	       gid_eq(viewer->egid, target->sgid) && gid_eq(viewer->egid, target->fsgid) &&
	       viewer->user_ns == target->user_ns &&
	       cap_issubset(target->cap_permitted, viewer->cap_permitted);
}

/* An unprivileged viewer may still have one privileged half, which then asks for nothing. */
static bool creds_cover(const struct invpkg_viewer *viewer, const struct cred *target)
{
	if (cred_covers(viewer->caller, target))
		return viewer->opener == viewer->caller || cred_covers(viewer->opener, target) ||
		       cred_privileged(viewer->opener);
	return cred_privileged(viewer->caller) && cred_covers(viewer->opener, target);
}

bool invpkg_may_inherit(const struct file *file, const struct invpkg_viewer *owner)
{
	struct invpkg_viewer viewer;

	if (task_active_pid_ns(current) != owner->pid_ns)
		return false;
	/* A recorder asks a thousand times a second, and security modules are slow to answer. */
	if (current_cred() == owner->caller)
		return true;
	invpkg_viewer_init(&viewer, file);
	if (viewer.privileged || owner->privileged)
		return viewer.privileged;
	return cred_privileged(viewer.caller) || cred_covers(viewer.caller, owner->caller);
}

enum invpkg_verdict invpkg_may_see(const struct invpkg_viewer *viewer, struct task_struct *task)
{
	enum invpkg_verdict verdict = INVPKG_UNDECIDED;

	if (viewer->privileged)
		return INVPKG_ALLOWED;
	if (task->flags & PF_KTHREAD || !creds_cover(viewer, __task_cred(task)))
		return INVPKG_DENIED;
	/* Pairs with commit_creds(): whoever sees the new credentials sees the new dumpability. */
	smp_rmb();
	task_lock(task);
	if (task->mm)
		verdict = invpkg_dumpable(task, task->mm) ? INVPKG_ALLOWED : INVPKG_DENIED;
	task_unlock(task);
	return verdict;
}

bool invpkg_may_see_current(const struct invpkg_viewer *viewer, struct mm_struct *mm)
{
	bool allowed;

	rcu_read_lock();
	allowed = creds_cover(viewer, __task_cred(current)) && (!mm || invpkg_dumpable(current, mm));
	rcu_read_unlock();
	return allowed;
}
