// SPDX-License-Identifier: GPL-2.0
/* Keeps the paths of removed cgroups, and decides who may see them. */
#include <linux/cgroup.h>

#include "removed_cgroups.h"

static_assert(sizeof(struct invpkg_removed_cgroup) == 256);

/* The lock covers both. No cgroup has the id 0, which marks an unused entry. */
static DEFINE_RAW_SPINLOCK(lock);
static struct invpkg_removed_cgroup ring[INVPKG_MAX_REMOVED_CGROUPS];
static unsigned int head;

void invpkg_removed_cgroup_add(u64 id, const char *path)
{
	struct invpkg_removed_cgroup *entry;
	unsigned long flags;

	/*
	 * A path that is too long is not kept, as the start of it could be another
	 * cgroup's whole path.
	 */
	if (strlen(path) >= INVPKG_CGROUP_PATH_LEN)
		return;
	raw_spin_lock_irqsave(&lock, flags);
	entry = &ring[head++ % INVPKG_MAX_REMOVED_CGROUPS];
	entry->id = id;
	strscpy_pad(entry->path, path, sizeof(entry->path));
	raw_spin_unlock_irqrestore(&lock, flags);
}

/* In a namespace with another root, these paths would name other cgroups, or tell of hidden ones. */
static bool caller_sees_root(void)
{
#ifdef CONFIG_CGROUPS
	return !current->nsproxy->cgroup_ns->root_cset->dfl_cgrp->level;
#else
	return true;
#endif
}

int invpkg_removed_cgroup_find(const struct invpkg_viewer *viewer,
			       struct invpkg_removed_cgroup *cgroup)
{
	int err = -ENOENT;

	if (!viewer->privileged || !caller_sees_root())
		return -EPERM;
	raw_spin_lock_irq(&lock);
	for (unsigned int i = 0; cgroup->id && err && i < INVPKG_MAX_REMOVED_CGROUPS; i++) {
		if (ring[i].id == cgroup->id) {
			*cgroup = ring[i];
			err = 0;
		}
	}
	raw_spin_unlock_irq(&lock);
	return err;
}
