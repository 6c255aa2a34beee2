// SPDX-License-Identifier: LGPL-2.1-or-later
/* Opens the module's device, and asks it about the machine. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "private.h"

int invpkg_open_fd(void)
{
	int fd = open(INVPKG_DEVICE, O_RDONLY | O_CLOEXEC);

	if (fd >= 0)
		return fd;
	return errno == ENOENT || errno == ENXIO ? -ENODEV : -errno;
}

int invpkg_ioctl(int fd, unsigned long request, void *argument, size_t size)
{
	if (size > _IOC_SIZEMASK)
		return -E2BIG;
	request = _IOC(_IOC_DIR(request), _IOC_TYPE(request), _IOC_NR(request), size);
	while (ioctl(fd, request, argument)) {
		if (errno != EINTR)
			return -errno;
	}
	return 0;
}

int invpkg_open(struct invpkg **device)
{
	int fd = invpkg_open_fd();
	struct invpkg *new;

	if (fd < 0)
		return fd;
	new = malloc(sizeof(*new));
	if (!new) {
		close(fd);
		return -ENOMEM;
	}
	new->fd = fd;
	*device = new;
	return 0;
}

void invpkg_close(struct invpkg *device)
{
	if (device)
		close(device->fd);
	free(device);
}

int invpkg_get_info(struct invpkg *device, struct invpkg_info *info, size_t size)
{
	memset(info, 0, size);
	return invpkg_ioctl(device->fd, INVPKG_IOC_INFO, info, size);
}

int invpkg_get_gpu_info(struct invpkg *device, struct invpkg_gpu_info *info, size_t size)
{
	int err;

	if (size < sizeof(*info))
		return -EINVAL;
	memset(info, 0, size);
	err = invpkg_ioctl(device->fd, INVPKG_IOC_GPU_INFO, info, size);
	if (err != -ENOTTY)
		return err;
	info->absent = INVPKG_GPU_ABSENT_NO_DRM;
	strcpy(info->reason, "the module was built without GPU support");
	return 0;
}

int invpkg_check_gpu(struct invpkg *device, struct invpkg_gpu_check *check, size_t size)
{
	int err;

	if (size < sizeof(*check))
		return -EINVAL;
	memset(check, 0, size);
	check->flags = INVPKG_GPU_CHECK_RUN;
	err = invpkg_ioctl(device->fd, INVPKG_IOC_GPU_CHECK, check, size);
	if (err != -ENOTTY)
		return err;
	check->absent = INVPKG_GPU_ABSENT_NO_DRM;
	return 0;
}

const char *invpkg_absence_text(unsigned int absence)
{
	static const char *const texts[] = {
		[INVPKG_PRESENT]		= "it is counted",
		[INVPKG_ABSENT_BY_CALLER]	= "it was not asked for on this core type",
		[INVPKG_ABSENT_NO_PMU]		= "the kernel has no PMU for this CPU",
		[INVPKG_ABSENT_NO_INTERRUPT]	= "the PMU has no working overflow interrupt",
		[INVPKG_ABSENT_UNSUPPORTED]	= "the core has no such event",
		[INVPKG_ABSENT_NO_COUNTER]	= "too few counters are free",
		[INVPKG_ABSENT_OFFLINE]		= "no core of this type was online",
		[INVPKG_ABSENT_PMU_STILL]	= "the PMU's counters do not move",
		[INVPKG_ABSENT_PMU_IN_USE]	= "something other than perf is using the PMU",
	};

	if (absence >= sizeof(texts) / sizeof(texts[0]))
		return "the module cannot count it";
	return texts[absence];
}

const char *invpkg_gpu_loss_text(unsigned int loss)
{
	static const char *const texts[] = {
		[INVPKG_GPU_LOST_SATURATED]	= "a GPU counter saturated",
		[INVPKG_GPU_LOST_RESET]		= "the GPU was reset or lost power",
		[INVPKG_GPU_LOST_NO_MEMORY]	= "the module ran out of memory",
		[INVPKG_GPU_LOST_PROFILER]	= "another profiler had the GPU's counters",
		[INVPKG_GPU_LOST_EVICTED]	= "the GPU had too few address spaces",
		[INVPKG_GPU_LOST_DUMP_FAULT]	= "a dump of the GPU's counters faulted",
		[INVPKG_GPU_LOST_DUMP_HUNG]	= "a dump of the GPU's counters hung",
		[INVPKG_GPU_LOST_NOT_READY]	= "the GPU's counters were not started in time",
		[INVPKG_GPU_LOST_UNBOUND]	= "the driver let go of the GPU",
		[INVPKG_GPU_LOST_SELF_CHECK]	= "the GPU failed its self-check; see \"invpkg doctor --gpu\"",
		[INVPKG_GPU_LOST_DENIED]	= "a process gained privileges, which hides its GPU work",
		[INVPKG_GPU_LOST_MOVED]		= "a process that uses the GPU joined or left the cgroup",
	};

	if (loss >= sizeof(texts) / sizeof(texts[0]))
		return "the GPU's counters were lost";
	return texts[loss];
}
