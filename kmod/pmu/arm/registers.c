// SPDX-License-Identifier: GPL-2.0
/*
 * Identifies and programs PMUv2, and PMUv3 in its 32-bit state.
 *
 * ARMv7's driver counts perf's "cycles" on the cycle counter or not at all. If the module
 * held that counter, perf could never count its default event. So the module counts
 * cycles as event 0x11, on a general counter, and reports one of those fewer.
 */
#include <linux/bitfield.h>
#include <asm/cputype.h>

#include "pmu/arch.h"

/* ARMv7's driver has this number for the cycle counter. No hardware knows it. */
#define V7_CYCLE_COUNTER_EVENT	0xff

#define IMPLEMENTER_QUALCOMM	0x51
#define DFR0_PERFMON		GENMASK(27, 24)
#define PERFMON_V2		2
#define PERFMON_IMP_DEF		0xf

static bool has_v7_driver(const struct invpkg_core_type *info)
{
	return str_has_prefix(info->pmu, "armv7");
}

bool invpkg_arch_program(struct perf_event *event, u64 key)
{
	int idx = event->hw.idx;

	/* perf restores the register from here after idle, and when it reschedules. */
	event->hw.config_base = lower_32_bits(key);
	if (idx < 0 || (!invpkg_arch_can_retype(event) && !invpkg_arch_is_cycles(key)))
		return false;
	invpkg_arm_select(invpkg_arm_counter(idx));
	asm volatile("mcr p15, 0, %0, c9, c13, 1" : : "r" (lower_32_bits(key)));	/* PMXEVTYPER */
	return true;
}

bool invpkg_arch_identify(struct invpkg_core_type *info)
{
	unsigned int version;
	u32 pmcr;

	info->midr = read_cpuid_id() & 0xff0ffff0;
	/* Qualcomm's Krait and Scorpion need more than one register to choose an event. */
	if (!str_has_prefix(info->pmu, "armv8") &&
	    (!has_v7_driver(info) || read_cpuid_implementor() == IMPLEMENTER_QUALCOMM))
		return false;
	/* PMUv1, as in the Cortex-A8 and A9, has no filters and numbers its events otherwise. */
	version = FIELD_GET(DFR0_PERFMON, read_cpuid_ext(CPUID_EXT_DFR0));
	if (version < PERFMON_V2 || version == PERFMON_IMP_DEF)
		return false;

	/* PMCEID is left unread, as emulators of ARMv7 lack it. The tools have tables. */
	asm volatile("mrc p15, 0, %0, c9, c12, 0" : "=r" (pmcr));
	if (FIELD_GET(INVPKG_ARM_PMCR_COUNTERS, pmcr) < 2)
		return false;
	info->counters = FIELD_GET(INVPKG_ARM_PMCR_COUNTERS, pmcr) - has_v7_driver(info);
	return true;
}

u64 invpkg_arch_key(const struct invpkg_core_type *info, const struct perf_event *event)
{
	bool raw = event->attr.type != PERF_TYPE_HARDWARE && event->attr.type != PERF_TYPE_HW_CACHE;
	u64 key = event->hw.config_base;

	/* The driver would drop the high bits of this raw code, and so count another event. */
	if (raw && info->counters && event->attr.config != invpkg_arch_code(key))
		return 0;
	if (info->counters && invpkg_arch_code(key) == INVPKG_ARM_CHAIN)
		return 0;
	if (has_v7_driver(info) && invpkg_arch_code(key) == V7_CYCLE_COUNTER_EVENT)
		key ^= V7_CYCLE_COUNTER_EVENT ^ INVPKG_ARM_CYCLES;
	return key | INVPKG_ARM_KEY_VALID;
}
