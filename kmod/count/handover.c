// SPDX-License-Identifier: GPL-2.0
/*
 * Moves a PMU from the module's own driver to perf's, when that binds.
 *
 * perf's driver resets the PMU as it binds, which a device tree overlay can make it do at
 * any time. So the module lets go first, and afterwards asks perf for its counters.
 * Packages and sessions carry on, and their coverage shows the gap.
 */
#include <linux/platform_device.h>

#include "base.h"
#include "handover.h"
#include "pmu/own.h"
#include "supply.h"
#include "util/lock.h"

#define PMU_DRIVER "armv8-pmu"

static bool registered;

static void let_go(void)
{
	invpkg_own_pause(true);
	for (unsigned int t = 0; t < invpkg_nr_types; t++)
		if (invpkg_types[t].info.flags & INVPKG_CORE_OWN_DRIVER)
			invpkg_supply_drop(&invpkg_types[t]);
}

static void carry_on(void)
{
	unsigned int nr;

	/* A type may go over to perf only at its last CPU, so the others are asked twice. */
	for (int pass = 0; pass < 2; pass++)
		for_each_online_cpu(nr)
			invpkg_type_of(nr);
	invpkg_own_pause(false);
	invpkg_base.generation++;
	for (unsigned int t = 0; t < invpkg_nr_types; t++)
		invpkg_supply_update(&invpkg_types[t]);
}

static int on_device_change(struct notifier_block *block, unsigned long action, void *data)
{
	const struct device *device = data;

	if (action != BUS_NOTIFY_BIND_DRIVER && action != BUS_NOTIFY_BOUND_DRIVER &&
	    action != BUS_NOTIFY_DRIVER_NOT_BOUND)
		return NOTIFY_DONE;
	if (!device->driver || strcmp(device->driver->name, PMU_DRIVER))
		return NOTIFY_DONE;
	invpkg_config_lock();
	let_go();
	if (action != BUS_NOTIFY_BIND_DRIVER)
		carry_on();
	invpkg_config_unlock();
	return NOTIFY_OK;
}

static struct notifier_block device_notifier = { .notifier_call = on_device_change };

int invpkg_handover_init(void)
{
	int err;

	if (!invpkg_types_may_have(INVPKG_CORE_OWN_DRIVER))
		return 0;
	err = bus_register_notifier(&platform_bus_type, &device_notifier);
	if (err)
		return err;
	registered = true;
	/* The driver may have come since the core types were made. */
	invpkg_config_lock();
	let_go();
	carry_on();
	invpkg_config_unlock();
	return 0;
}

void invpkg_handover_exit(void)
{
	if (registered)
		bus_unregister_notifier(&platform_bus_type, &device_notifier);
}
