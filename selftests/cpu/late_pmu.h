/* SPDX-License-Identifier: GPL-2.0 */
/* With --late-pmu, another driver holds each of the device tree's PMU nodes. */
#ifndef SELFTESTS_CPU_LATE_PMU_H
#define SELFTESTS_CPU_LATE_PMU_H

#include "lib/process.h"

/* Offers @node to perf's driver. Returns 0 whether or not that takes it. */
static inline int bind_perf_to(const char *node)
{
	return run_shell("cd /sys/bus/platform/devices && set -- *.%s &&\n"
			 "echo armv8-pmu > $1/driver_override && echo $1 > $1/driver/unbind &&\n"
			 "echo $1 > ../drivers_probe", node);
}

#endif /* SELFTESTS_CPU_LATE_PMU_H */
