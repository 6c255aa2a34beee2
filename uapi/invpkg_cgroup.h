/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The paths of cgroups that were removed. The rules for change are those of invpkg.h.
 *
 * A row names its cgroup by id, and a reader finds the path in the cgroup file system.
 * But a short job's cgroup is often gone by the time that its last row is read.
 */
#ifndef _UAPI_INVPKG_CGROUP_H
#define _UAPI_INVPKG_CGROUP_H

#include "invpkg.h"

#define INVPKG_MAX_REMOVED_CGROUPS	256
#define INVPKG_CGROUP_PATH_LEN		248

/**
 * struct invpkg_removed_cgroup - one of the last cgroups to be removed.
 * @id: from the caller, as in &invpkg_row.cgroup.
 * @path: from the root of the unified hierarchy, ending in a NUL. It is not to be trusted.
 *
 * Errors: EPERM, the caller lacks CAP_PERFMON or its cgroup namespace has another root.
 * ENOENT, it is not among the last INVPKG_MAX_REMOVED_CGROUPS, or its path is too long.
 */
struct invpkg_removed_cgroup {
	__u64 id;
	char path[INVPKG_CGROUP_PATH_LEN];
};

#define INVPKG_IOC_CGROUP_PATH	_IOWR(INVPKG_IOC_TYPE, 0x30, struct invpkg_removed_cgroup)

#endif /* _UAPI_INVPKG_CGROUP_H */
