// SPDX-License-Identifier: GPL-2.0
/* Brings the GPU's parts up and down, and tells them as drivers come and go. */
#include <linux/platform_device.h>

#include "device.h"
#include "driver.h"
#include "jobs.h"
#include "session.h"

static int on_bus(struct notifier_block *block, unsigned long event, void *data)
{
	const struct invpkg_gpu_backend *backend = invpkg_gpu_sessions.backend;
	struct device *dev = data;

	if (event == BUS_NOTIFY_BOUND_DRIVER) {
		invpkg_driver_bound(dev);
		if (invpkg_gpu_is_bound_to(dev, backend->driver))
			invpkg_gpu_sessions_bind(dev);
	} else if (event == BUS_NOTIFY_UNBIND_DRIVER) {
		invpkg_driver_leaving(dev);
		if (invpkg_gpu_is_bound_to(dev, backend->driver))
			invpkg_gpu_sessions_unbind(dev);
	}
	return NOTIFY_DONE;
}

static struct notifier_block bus_notifier = { .notifier_call = on_bus };

static int replay_bind(struct device *dev, void *data)
{
	device_lock(dev);
	on_bus(&bus_notifier, BUS_NOTIFY_BOUND_DRIVER, dev);
	device_unlock(dev);
	return 0;
}

static int start_following(const struct invpkg_gpu_backend *backend)
{
	int err = backend->init();

	if (err)
		return err;
	err = invpkg_jobs_init(backend);
	if (err)
		goto exit_backend;
	err = bus_register_notifier(&platform_bus_type, &bus_notifier);
	if (err)
		goto exit_jobs;
	bus_for_each_dev(&platform_bus_type, NULL, NULL, replay_bind);
	return 0;

exit_jobs:
	invpkg_jobs_exit();
exit_backend:
	backend->exit();
	return err;
}

static void stop_following(const struct invpkg_gpu_backend *backend)
{
	bus_unregister_notifier(&platform_bus_type, &bus_notifier);
	invpkg_jobs_exit();
	backend->exit();
}

int invpkg_gpu_init(const struct invpkg_gpu_backend *backend)
{
	int err = invpkg_gpu_packages_init(backend);

	if (err || !backend)
		return err;
	invpkg_gpu_sessions.backend = backend;
	err = start_following(backend);
	if (err)
		invpkg_gpu_packages_exit();
	return err;
}

void invpkg_gpu_exit(void)
{
	if (invpkg_gpu_sessions.backend)
		stop_following(invpkg_gpu_sessions.backend);
	invpkg_gpu_packages_exit();
}
