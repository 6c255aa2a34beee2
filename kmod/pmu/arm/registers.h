/* SPDX-License-Identifier: GPL-2.0 */
/* The PMU of a 32-bit kernel, beside the arm_pmu driver. ../arch.h says what each function is for. */
#ifndef INVPKG_PMU_ARM_REGISTERS_H
#define INVPKG_PMU_ARM_REGISTERS_H

#include "util/compat.h"

#define INVPKG_ARM_CYCLE_COUNTER	31
#define INVPKG_ARCH_ZERO_IDX		(-2)

/* @idx is an event's hw.idx, and not negative. */
static __always_inline unsigned int invpkg_arm_counter(int idx)
{
	return INVPKG_ARM_IDX_BIAS ? (idx - INVPKG_ARM_IDX_BIAS) & 31 : idx;
}

bool invpkg_arch_identify(struct invpkg_core_type *info);
u64 invpkg_arch_key(const struct invpkg_core_type *info, const struct perf_event *event);
bool invpkg_arch_is_instructions(u64 key);
bool invpkg_arch_is_cycles(u64 key);
bool invpkg_arch_program(struct perf_event *event, u64 key);

/* The PMU's interrupt is never an NMI here, and the clock is the scheduler's. */
static inline bool invpkg_arch_needs_care(void)
{
	return false;
}

static inline u16 invpkg_arch_code(u64 key)
{
	return key;
}

static inline void invpkg_arch_sync(void)
{
	isb();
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

static __always_inline u32 invpkg_arm_read(unsigned int counter)
{
	u32 value;

	if (unlikely(counter == INVPKG_ARM_CYCLE_COUNTER)) {
		asm volatile("mrc p15, 0, %0, c9, c13, 0" : "=r" (value));	/* PMCCNTR */
	} else {
		invpkg_arm_select(counter);
		asm volatile("mrc p15, 0, %0, c9, c13, 2" : "=r" (value));	/* PMXEVCNTR */
	}
	return value;
}

/* perf rewrites the register at every overflow, and may move the event to another counter. */
static __always_inline bool invpkg_arch_read(struct perf_event * const *events, u64 *total,
					     unsigned int nr)
{
#pragma GCC unroll 8
	for (unsigned int i = 0; i < nr; i++) {
		struct perf_event *event = events[i];
		int idx = event->hw.idx;
		u32 progress = 0;

		if (likely(idx >= 0))
			progress = invpkg_arm_read(invpkg_arm_counter(idx)) -
				   (u32)local64_read(&event->hw.prev_count);
		else if (idx != INVPKG_ARCH_ZERO_IDX)
			return false;
		total[i] = local64_read(&event->count) + progress;
	}
	return true;
}

static inline bool invpkg_arch_can_retype(const struct perf_event *event)
{
	int idx = READ_ONCE(event->hw.idx);

	return idx >= 0 && invpkg_arm_counter(idx) < INVPKG_ARM_CYCLE_COUNTER;
}

#endif /* INVPKG_PMU_ARM_REGISTERS_H */
