// SPDX-License-Identifier: LGPL-2.1-or-later
/* Asks the module for the path of a removed cgroup. */
#include <unistd.h>

#include "private.h"
#include "removed_cgroup.h"

int invpkg_find_removed_cgroup(struct invpkg_removed_cgroup *cgroup)
{
	int fd = invpkg_open_fd(), err;

	if (fd < 0)
		return fd;
	err = invpkg_ioctl(fd, INVPKG_IOC_CGROUP_PATH, cgroup, sizeof(*cgroup));
	close(fd);
	return err;
}
