/* SPDX-License-Identifier: GPL-2.0 */
/* The paths of the last cgroups to be removed, in a ring of fixed size. */
#ifndef INVPKG_STORE_REMOVED_CGROUPS_H
#define INVPKG_STORE_REMOVED_CGROUPS_H

#include "access.h"
#include "uapi/invpkg_cgroup.h"

void invpkg_removed_cgroup_add(u64 id, const char *path);
/* Fills in the path for @cgroup->id, or returns the error that the uAPI gives. */
int invpkg_removed_cgroup_find(const struct invpkg_viewer *viewer,
			       struct invpkg_removed_cgroup *cgroup);

#endif /* INVPKG_STORE_REMOVED_CGROUPS_H */
