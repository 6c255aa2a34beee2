// SPDX-License-Identifier: GPL-2.0
#include <drm/panfrost_drm.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>

#include "lib/mali-driver.h"
#include "lib/process.h"

#define POWER "/sys/bus/platform/devices/" DRIVER_DEVICE "/power/"

void driver_keep_awake(bool awake)
{
	must(!put_file(POWER "control", awake ? "on" : "auto"));
}

bool driver_is_suspended(void)
{
	FILE *file = fopen(POWER "runtime_status", "re");
	char status[16] = "";

	must(file && fgets(status, sizeof(status), file));
	fclose(file);
	return !strcmp(status, "suspended\n");
}

void driver_power_cycle(void)
{
	driver_keep_awake(false);
	must(eventually(driver_is_suspended()));
}

void driver_rebind(void)
{
	must(!put_file(DRIVER_SYSFS "/unbind", DRIVER_DEVICE));
	must(!put_file(DRIVER_SYSFS "/bind", DRIVER_DEVICE));
}

void driver_allow_profilers(bool allow)
{
	must(!put_file("/sys/module/panfrost/parameters/unstable_ioctls", allow ? "1" : "0"));
}

static int enable(const struct gpu_client *client, bool on)
{
	struct drm_panfrost_perfcnt_enable request = { .enable = on };

	return ioctl(client->fd, DRM_IOCTL_PANFROST_PERFCNT_ENABLE, &request) ? -errno : 0;
}

int driver_profiler_start(const struct gpu_client *client)
{
	driver_allow_profilers(true);
	return enable(client, true);
}

int driver_profiler_dump(const struct gpu_client *client, uint32_t *words)
{
	struct drm_panfrost_perfcnt_dump request = { .buf_ptr = (uintptr_t)words };

	return ioctl(client->fd, DRM_IOCTL_PANFROST_PERFCNT_DUMP, &request) ? -errno : 0;
}

void driver_profiler_stop(const struct gpu_client *client)
{
	must(!enable(client, false));
	driver_allow_profilers(false);
}
