// SPDX-License-Identifier: GPL-2.0
/* Rewinds a PMUv3 counter through its driver, which is arm_pmu or the module's own. */
#include <linux/sizes.h>
#include <linux/tick.h>

#include "pmu/arch.h"
#include "pmu/rewind.h"

enum invpkg_rewind invpkg_rewind(struct perf_event *event)
{
	s32 previous = local64_read(&event->hw.prev_count);
	unsigned int counter;
	bool late;

	if (event->hw.idx < 0 || event->hw.state & PERF_HES_STOPPED)
		return INVPKG_REWIND_NOT_DUE;
	counter = invpkg_arm_counter(event->hw.idx);
	late = read_sysreg(pmovsclr_el0) & BIT_ULL(counter);
	if (!late && (s32)invpkg_arm_read_register(event) < -SZ_1G)
		return INVPKG_REWIND_NOT_DUE;

	event->pmu->stop(event, PERF_EF_UPDATE);
	/*
	 * Some cores count cycles while they sleep, and nothing wakes them to rewind. The
	 * fixed counters have 64 bits, and were written sign-extended, so they show the wraps.
	 */
	if (counter >= INVPKG_ARM_CYCLE_COUNTER) {
		local64_add((invpkg_arm_read_register(event) - previous) & GENMASK_ULL(63, 32),
			    &event->count);
		late = false;
	}
	local64_set(&event->hw.period_left, S32_MAX);
	event->pmu->start(event, PERF_EF_RELOAD);
	return late ? INVPKG_REWIND_LATE : INVPKG_REWIND_DONE;
}

/*
 * With nohz_full, a CPU that runs one task takes no interrupt at all. The kernel gives
 * this reason for keeping the tick only for the whole system, so one CPU's bit is free.
 */
void invpkg_rewind_keep_tick(bool keep)
{
#ifdef CONFIG_NO_HZ_FULL
	if (keep)
		tick_nohz_dep_set_cpu(smp_processor_id(), TICK_DEP_BIT_CLOCK_UNSTABLE);
	else
		tick_nohz_dep_clear_cpu(smp_processor_id(), TICK_DEP_BIT_CLOCK_UNSTABLE);
#endif
}
