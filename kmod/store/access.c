// SPDX-License-Identifier: GPL-2.0
/*
 * Decides whether a viewer may see a task's counts.
 *
 * ptrace_may_access() is not exported, so the rule is ours: every uid and gid matches, the
 * target has no capability that the viewer lacks, and it is dumpable. Security modules are
 * not consulted.
 */
#include <linux/capability.h>
#include <linux/sched/task.h>
#include <linux/user_namespace.h>

#include "access.h"
#include "util/compat.h"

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

static struct invpkg_clearance cred_needs(const struct cred *cred)
{
	if (!uid_eq(cred->uid, cred->euid) || !uid_eq(cred->uid, cred->suid) ||
	    !uid_eq(cred->uid, cred->fsuid) || !gid_eq(cred->gid, cred->egid) ||
	    !gid_eq(cred->gid, cred->sgid) || !gid_eq(cred->gid, cred->fsgid))
		return INVPKG_PRIVILEGED_ONLY;
	return (struct invpkg_clearance){ cred->user_ns, cred->cap_permitted, cred->uid, cred->gid };
}

struct invpkg_clearance invpkg_clearance_of(struct task_struct *task, struct mm_struct *mm)
{
	if (task->flags & PF_KTHREAD || (mm && !invpkg_dumpable(task, mm)))
		return INVPKG_PRIVILEGED_ONLY;
	return cred_needs(__task_cred(task));
}

/* Capabilities of different user namespaces cannot be compared, so those never match. */
bool invpkg_clearance_covers(const struct invpkg_clearance *high,
			     const struct invpkg_clearance *low)
{
	return low->user_ns && high->user_ns == low->user_ns && uid_eq(high->uid, low->uid) &&
	       gid_eq(high->gid, low->gid) && cap_issubset(low->caps, high->caps);
}

static bool cred_has(const struct cred *cred, const struct invpkg_clearance *needed)
{
	struct invpkg_clearance own = { cred->user_ns, cred->cap_permitted, cred->euid, cred->egid };

	return invpkg_clearance_covers(&own, needed);
}

/*
 * Both the caller and the opener must pass. In an unprivileged viewer one of the two
 * may still be privileged, and that one passes whatever is needed.
 */
bool invpkg_viewer_has(const struct invpkg_viewer *viewer, const struct invpkg_clearance *needed)
{
	if (cred_has(viewer->caller, needed))
		return viewer->opener == viewer->caller || cred_has(viewer->opener, needed) ||
		       cred_privileged(viewer->opener);
	return cred_privileged(viewer->caller) && cred_has(viewer->opener, needed);
}

static bool creds_cover(const struct invpkg_viewer *viewer, const struct cred *target)
{
	struct invpkg_clearance needed = cred_needs(target);

	return invpkg_viewer_has(viewer, &needed);
}

bool invpkg_may_inherit(const struct file *file, const struct invpkg_viewer *owner)
{
	struct invpkg_clearance needed;
	struct invpkg_viewer viewer;

	if (task_active_pid_ns(current) != owner->pid_ns)
		return false;
	/* A recorder asks a thousand times a second, and security modules are slow to answer. */
	if (current_cred() == owner->caller)
		return true;
	invpkg_viewer_init(&viewer, file);
	if (viewer.privileged || owner->privileged)
		return viewer.privileged;
	needed = cred_needs(owner->caller);
	return cred_privileged(viewer.caller) || cred_has(viewer.caller, &needed);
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
