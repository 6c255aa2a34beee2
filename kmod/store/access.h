/* SPDX-License-Identifier: GPL-2.0 */
/* Who may see what. Every interface asks here. */
#ifndef INVPKG_STORE_ACCESS_H
#define INVPKG_STORE_ACCESS_H

#include <linux/cred.h>
#include <linux/fs.h>
#include <linux/pid_namespace.h>

/*
 * A viewer is somebody who reads counts. It borrows its pointers unless it comes from
 * invpkg_viewer_hold().
 */
struct invpkg_viewer {
	/* Both must pass, so that handing a descriptor up or down gains nothing. */
	const struct cred *caller;
	const struct cred *opener;
	struct pid_namespace *pid_ns;
	bool privileged;
};

void invpkg_viewer_init(struct invpkg_viewer *viewer, const struct file *file);
/* For a caller whose privilege has been checked another way. */
void invpkg_viewer_init_privileged(struct invpkg_viewer *viewer);
void invpkg_viewer_hold(struct invpkg_viewer *copy, const struct invpkg_viewer *viewer);
/* Drops what invpkg_viewer_hold() took. It accepts a zeroed viewer too. */
void invpkg_viewer_release(struct invpkg_viewer *viewer);

/* Whether the caller may have what @file gathered for @owner. */
bool invpkg_may_inherit(const struct file *file, const struct invpkg_viewer *owner);

/* What an unprivileged viewer must have, to see a task. */
struct invpkg_clearance {
	/*
	 * NULL if only a privileged viewer may see the task. The pointer is only
	 * compared, and the task's present namespace keeps it alive.
	 */
	const struct user_namespace *user_ns;
	kernel_cap_t caps;
	kuid_t uid;
	kgid_t gid;
};

#define INVPKG_PRIVILEGED_ONLY ((struct invpkg_clearance){})

/* Under RCU. @mm is the task's, or NULL to leave out whether it is dumpable. */
struct invpkg_clearance invpkg_clearance_of(struct task_struct *task, struct mm_struct *mm);
/* Whether a viewer that has @high also has @low. */
bool invpkg_clearance_covers(const struct invpkg_clearance *high,
			     const struct invpkg_clearance *low);
bool invpkg_viewer_has(const struct invpkg_viewer *viewer, const struct invpkg_clearance *needed);

enum invpkg_verdict {
	INVPKG_DENIED,
	/*
	 * The task's credentials pass, but it has lost its mm, which says whether it
	 * is dumpable.
	 */
	INVPKG_UNDECIDED,
	INVPKG_ALLOWED,
};

/* Under RCU. */
enum invpkg_verdict invpkg_may_see(const struct invpkg_viewer *viewer, struct task_struct *task);
/* The same for the running task, from any context. @mm is its own, or NULL to skip that test. */
bool invpkg_may_see_current(const struct invpkg_viewer *viewer, struct mm_struct *mm);

#endif /* INVPKG_STORE_ACCESS_H */
