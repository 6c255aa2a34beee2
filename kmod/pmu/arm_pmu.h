/* SPDX-License-Identifier: GPL-2.0 */
/* What the 32- and 64-bit PMUs share under the arm_pmu driver. arch.h explains each function. */
#ifndef INVPKG_PMU_ARM_PMU_H
#define INVPKG_PMU_ARM_PMU_H

#include "util/compat.h"

#define INVPKG_ARM_CYCLE_COUNTER	31

#define INVPKG_ARM_INSTRUCTIONS		0x08
#define INVPKG_ARM_CYCLES		0x11
#define INVPKG_ARM_CHAIN		0x1e

/* Tells the key of event 0 with no filter from "absent". It is never written. */
#define INVPKG_ARM_KEY_VALID		BIT_ULL(63)

#define INVPKG_ARM_PMCR_COUNTERS	GENMASK(15, 11)

bool invpkg_arch_identify(struct invpkg_core_type *info);
u64 invpkg_arch_key(const struct invpkg_core_type *info, const struct perf_event *event);
bool invpkg_arch_program(struct perf_event *event, u64 key);

static inline u16 invpkg_arch_code(u64 key)
{
	return key;
}

static inline bool invpkg_arch_is_cycles(u64 key)
{
	return invpkg_arch_code(key) == INVPKG_ARM_CYCLES;
}

static inline bool invpkg_arch_is_instructions(u64 key)
{
	return invpkg_arch_code(key) == INVPKG_ARM_INSTRUCTIONS;
}

static inline void invpkg_arch_sync(void)
{
	isb();
}

/* @idx is an event's hw.idx, and not negative. */
static __always_inline unsigned int invpkg_arm_counter(int idx)
{
	return INVPKG_ARM_IDX_BIAS ? (idx - INVPKG_ARM_IDX_BIAS) & 31 : idx;
}

static inline bool invpkg_arch_can_retype(const struct perf_event *event)
{
	int idx = READ_ONCE(event->hw.idx);

	return idx >= 0 && invpkg_arm_counter(idx) < INVPKG_ARM_CYCLE_COUNTER;
}

#endif /* INVPKG_PMU_ARM_PMU_H */
