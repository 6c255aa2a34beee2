/* SPDX-License-Identifier: GPL-2.0 */
/* What tests ask of panfrost on the Mali model, besides running jobs. */
#ifndef SELFTESTS_MALI_DRIVER_H
#define SELFTESTS_MALI_DRIVER_H

#include "lib/mali-client.h"

#define DRIVER_DEVICE	"b000000.gpu"
#define DRIVER_SYSFS	"/sys/bus/platform/drivers/panfrost"

void driver_keep_awake(bool awake);
bool driver_is_suspended(void);

/* Lets the GPU suspend and waits until it has. Its next job resets it. */
void driver_power_cycle(void);

/* Unbinds the driver from the idle GPU, and binds it again. */
void driver_rebind(void);

/* The parameter without which panfrost refuses its own counter ioctls. */
void driver_allow_profilers(bool allow);

/* panfrost's own counter session. These return 0 or a negative errno value. */
int driver_profiler_start(const struct gpu_client *client);
int driver_profiler_dump(const struct gpu_client *client, uint32_t *words);
void driver_profiler_stop(const struct gpu_client *client);

#endif
