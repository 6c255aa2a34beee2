/* SPDX-License-Identifier: GPL-2.0 */
/* The PMU of a 32-bit kernel, beside the arm_pmu driver. ../arch.h says what each function is for. */
#ifndef INVPKG_PMU_ARM_REGISTERS_H
#define INVPKG_PMU_ARM_REGISTERS_H

#include <linux/jump_label.h>
#include <linux/sched/clock.h>

#include "pmu/arm_pmu.h"

#define INVPKG_ARM_ZERO_IDX		(-2)
#define INVPKG_ARCH_ZERO_EVENT		{ .hw.idx = INVPKG_ARM_ZERO_IDX }

/* invpkg_clock_hz() sets this, so it must be called before the clock is read. */
DECLARE_STATIC_KEY_FALSE(invpkg_arm_has_timer);

u64 invpkg_clock_hz(void);

static __always_inline u64 invpkg_arm_read_timer(void)
{
	u64 ticks;

	asm volatile("mrrc p15, 1, %Q0, %R0, c14" : "=r" (ticks));	/* CNTVCT */
	return ticks;
}

/* No ISB: an exception or a context switch lies between any two calls. */
static __always_inline u64 invpkg_clock_quick(void)
{
	return static_branch_likely(&invpkg_arm_has_timer) ? invpkg_arm_read_timer() : local_clock();
}

static inline u64 invpkg_clock(void)
{
	isb();
	return invpkg_clock_quick();
}

/* The PMU's interrupt is never an NMI here. */
static inline bool invpkg_arch_needs_care(void)
{
	return false;
}

/*
 * ARMv7 reaches a general counter only through PMSELR. The driver selects a counter
 * before each access, with interrupts off, so there is nothing to put back.
 */
static __always_inline void invpkg_arm_select(u32 counter)
{
	asm volatile("mcr p15, 0, %0, c9, c12, 5" : : "r" (counter));
	isb();
}

/* perf rewrites the register at every overflow, and may move the event to another counter. */
static __always_inline bool invpkg_arch_read(struct invpkg_counting *counting, u64 *total,
					     unsigned int nr)
{
#pragma GCC unroll 8
	for (unsigned int i = 0; i < nr; i++) {
		struct perf_event *event = counting[i].event;
		int idx = event->hw.idx;
		u32 value = 0;

		/* A negative index is a large one here, so one test finds a general counter. */
		if (likely((unsigned int)idx - INVPKG_ARM_IDX_BIAS < INVPKG_ARM_CYCLE_COUNTER)) {
			invpkg_arm_select(idx - INVPKG_ARM_IDX_BIAS);
			asm volatile("mrc p15, 0, %0, c9, c13, 2" : "=r" (value));	/* PMXEVCNTR */
		} else if (idx >= 0) {
			asm volatile("mrc p15, 0, %0, c9, c13, 0" : "=r" (value));	/* PMCCNTR */
		} else if (idx != INVPKG_ARM_ZERO_IDX) {
			return false;
		}
		value -= (u32)local64_read(&event->hw.prev_count);
		total[i] = local64_read(&event->count) + value;
	}
	return true;
}

#endif /* INVPKG_PMU_ARM_REGISTERS_H */
