// SPDX-License-Identifier: GPL-2.0
/* The ioctls of the board's test driver. */
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>

#include "lib/drm-sim.h"
#include "lib/process.h"

int sim_open(void)
{
	char path[64];
	glob_t nodes;
	int fd;

	must(!glob(SIM_SYSFS "/drm/renderD*", 0, NULL, &nodes));
	snprintf(path, sizeof(path), "/dev/dri%s", strrchr(nodes.gl_pathv[0], '/'));
	globfree(&nodes);
	fd = open(path, O_RDWR | O_CLOEXEC);
	must(fd >= 0);
	return fd;
}

void sim_submit(int fd, unsigned int queue, unsigned int jobs, unsigned int us)
{
	struct sim_submit request = { queue, us };

	while (jobs--)
		must(!ioctl(fd, DRM_IOCTL_SIM_SUBMIT, &request));
}

void sim_wait(int fd)
{
	must(!ioctl(fd, DRM_IOCTL_SIM_WAIT));
}

void sim_destroy(int fd, unsigned int queue, enum sim_ending ending)
{
	struct sim_destroy request = { queue, ending };

	must(!ioctl(fd, DRM_IOCTL_SIM_DESTROY, &request));
}
