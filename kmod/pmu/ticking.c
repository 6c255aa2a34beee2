// SPDX-License-Identifier: GPL-2.0
/*
 * Runs a counter for a moment, to see whether it moves.
 *
 * Firmware or a hypervisor can leave a PMU that accepts every event and counts none. No
 * driver notices, and every count would be an exact 0.
 */
#include <linux/delay.h>
#include <linux/smp.h>

#include "driver.h"
#include "ticking.h"

struct trial {
	struct perf_event *event;
	bool still;
};

/* An event that others have left no counter for proves nothing. */
static void watch_counter(void *data)
{
	struct trial *trial = data;
	struct perf_event *event = trial->event;

	if (event->state != PERF_EVENT_STATE_ACTIVE)
		return;
	udelay(2);
	event->pmu->read(event);
	trial->still = !local64_read(&event->count);
}

static int check_event(const struct invpkg_core_type *info, unsigned int cpu, u64 config)
{
	const struct invpkg_code code = { .type = PERF_TYPE_HARDWARE, .config = config };
	struct trial trial = { invpkg_driver_create(info, &code, cpu, INVPKG_PERF_PINNED) };

	if (trial.event == ERR_PTR(-EBUSY) && info->flags & INVPKG_CORE_OWN_DRIVER)
		return INVPKG_ABSENT_PMU_IN_USE;
	if (IS_ERR(trial.event))
		return trial.event == ERR_PTR(-ENOMEM) ? -ENOMEM : INVPKG_PRESENT;
	smp_call_function_single(cpu, watch_counter, &trial, true);
	invpkg_driver_release(trial.event);
	return trial.still ? INVPKG_ABSENT_PMU_STILL : INVPKG_PRESENT;
}

/* Arm's cycle counter runs on even where firmware forbids the others to count. */
int invpkg_ticking_check(const struct invpkg_core_type *info, unsigned int cpu)
{
	return check_event(info, cpu, PERF_COUNT_HW_CPU_CYCLES) ?:
	       check_event(info, cpu, PERF_COUNT_HW_INSTRUCTIONS);
}
