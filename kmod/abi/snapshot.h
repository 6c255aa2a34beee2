/* SPDX-License-Identifier: GPL-2.0 */
/* The store as rows. The text, the ioctl and netlink all read it through here. */
#ifndef INVPKG_ABI_SNAPSHOT_H
#define INVPKG_ABI_SNAPSHOT_H

#include "rows.h"

/*
 * What @viewer may see of process @pid, or with 0 of all. @info, if given, is of the
 * same instant.
 */
int invpkg_snapshot(struct invpkg_rows *rows, const struct invpkg_viewer *viewer, pid_t pid,
		    bool threads, struct invpkg_info *info);
/* Under invpkg_lock: the last row of a process that has no threads left. */
int invpkg_snapshot_final(struct invpkg_rows *rows, const struct invpkg_viewer *viewer,
			  const struct invpkg_process *process);
void invpkg_snapshot_info(struct invpkg_info *info, const struct invpkg_viewer *viewer);

#endif /* INVPKG_ABI_SNAPSHOT_H */
