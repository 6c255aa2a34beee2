// SPDX-License-Identifier: GPL-2.0
/* Tells the machine's Mali, and its driver, from other devices. */
#include <linux/platform_device.h>
#include <linux/property.h>

#include "device.h"

#define MAX_COMPATIBLES	8

static bool has_driver(const struct device *dev, const char *prefix)
{
	return dev->driver && str_has_prefix(dev->driver->name, prefix);
}

bool invpkg_gpu_is_bound_to(struct device *dev, const char *driver)
{
	return dev->driver && !strcmp(dev->driver->name, driver);
}

bool invpkg_gpu_has_scheduler(struct device *dev)
{
	return has_driver(dev, "panfrost") || has_driver(dev, "panthor") || has_driver(dev, "lima");
}

/* The word "mali" is not enough: Arm's display and image processors have that name too. */
static bool names_a_mali(const char *compatible)
{
	static const char *const prefixes[] = {
		"arm,mali-t", "arm,malit", "arm,mali-midgard", "arm,mali-bifrost",
		"arm,mali-valhall", "arm,mali-4",
	};
	const char *last_part = strrchr(compatible, '-');

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (str_has_prefix(compatible, prefixes[i]))
			return true;
	/* Some SoCs have only a name of their own, such as "vendor,soc-mali". */
	return last_part && !strcmp(last_part, "-mali");
}

bool invpkg_gpu_is_mali(struct device *dev)
{
	const char *names[MAX_COMPATIBLES];
	int count = device_property_read_string_array(dev, "compatible", names, ARRAY_SIZE(names));

	for (int i = 0; i < count; i++)
		if (names_a_mali(names[i]))
			return true;
	return has_driver(dev, "panthor");
}

void invpkg_gpu_set_names(struct invpkg_gpu_info *info, struct device *dev)
{
	strscpy(info->device, dev_name(dev), sizeof(info->device));
	strscpy(info->driver, dev->driver ? dev->driver->name : "", sizeof(info->driver));
}

void invpkg_gpu_set_absent(struct invpkg_gpu_info *info, enum invpkg_gpu_absence absent,
			   const char *format, ...)
{
	va_list args;

	info->absent = absent;
	memset(info->reason, 0, sizeof(info->reason));
	va_start(args, format);
	vscnprintf(info->reason, sizeof(info->reason), format, args);
	va_end(args);
}

static void explain_driver(struct invpkg_gpu_info *info, struct device *dev, const char *wanted)
{
	const char *counted = invpkg_gpu_has_scheduler(dev) ? "jobs are" : "nothing on the GPU is";

	invpkg_gpu_set_names(info, dev);
	if (!dev->driver || invpkg_gpu_is_bound_to(dev, wanted))
		invpkg_gpu_set_absent(info, INVPKG_GPU_ABSENT_NO_DRIVER,
				      "no driver is bound to the Mali GPU");
	else if (has_driver(dev, "panthor") || has_driver(dev, "tyr"))
		invpkg_gpu_set_absent(info, INVPKG_GPU_ABSENT_FIRMWARE,
				      "%s's GPUs sample their counters in firmware; %s counted",
				      info->driver, counted);
	else if (has_driver(dev, "mali"))
		invpkg_gpu_set_absent(info, INVPKG_GPU_ABSENT_VENDOR,
				      "the vendor's kbase driver owns the counters and has no drm_sched; nothing on the GPU is counted");
	else
		invpkg_gpu_set_absent(info, INVPKG_GPU_ABSENT_UNKNOWN_GPU,
				      "invpkg does not know the counters of %s's GPUs; %s counted",
				      info->driver, counted);
}

struct search {
	struct invpkg_gpu_info *info;
	const char *driver;
};

static int explain_device(struct device *dev, void *data)
{
	const struct search *search = data;
	bool found;

	device_lock(dev);
	found = invpkg_gpu_is_mali(dev);
	if (found)
		explain_driver(search->info, dev, search->driver);
	device_unlock(dev);
	return found;
}

void invpkg_gpu_explain_absence(struct invpkg_gpu_info *info, const char *driver)
{
	struct search search = { info, driver };

	if (!bus_for_each_dev(&platform_bus_type, NULL, &search, explain_device))
		invpkg_gpu_set_absent(info, INVPKG_GPU_ABSENT_NO_GPU,
				      "this machine has no Mali GPU");
}
