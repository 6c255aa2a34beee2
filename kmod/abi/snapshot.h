/* SPDX-License-Identifier: GPL-2.0 */
/* The store as rows. The text, the ioctl and netlink all read it through here. */
#ifndef INVPKG_ABI_SNAPSHOT_H
#define INVPKG_ABI_SNAPSHOT_H

#include "count/stage.h"
#include "rows.h"

/*
 * Gives what @viewer may see of what @request asks INVPKG_IOC_READ for. @info, if given,
 * is of the same instant.
 */
int invpkg_snapshot(struct invpkg_rows *rows, const struct invpkg_viewer *viewer,
		    const struct invpkg_read *request, struct invpkg_info *info);
/* Under invpkg_lock: the last row of a process that has no threads left. */
int invpkg_snapshot_final(struct invpkg_rows *rows, const struct invpkg_viewer *viewer,
			  const struct invpkg_process *process);
/* Under invpkg_lock, for a privileged viewer: the row of a process as of the end of a stage. */
int invpkg_snapshot_stage(struct invpkg_rows *rows, const struct invpkg_viewer *viewer,
			  const struct invpkg_stage *stage);
void invpkg_snapshot_info(struct invpkg_info *info, const struct invpkg_viewer *viewer);

#endif /* INVPKG_ABI_SNAPSHOT_H */
