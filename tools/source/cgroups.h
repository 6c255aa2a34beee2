/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the path of a cgroup from the id that rows carry, and a cgroup from its path. */
#ifndef SOURCE_CGROUPS_H
#define SOURCE_CGROUPS_H

#include <stdint.h>

/*
 * The path of a cgroup in the unified hierarchy, such as "/system.slice/cron.service",
 * or "(unknown)" for one that is gone or out of sight. It is untrusted, and lasts
 * until the next call.
 */
const char *cgroup_path(uint64_t id);

/* Opens the cgroup of such a path, or of one that begins with the mount point. Exits on failure. */
int cgroup_open(const char *path);

#endif
