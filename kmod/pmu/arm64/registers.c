// SPDX-License-Identifier: GPL-2.0
/* Identifies Arm's PMUv3, and reads and programs its registers directly. */
#include <linux/bitfield.h>
#include <asm/arch_timer.h>
#include <asm/cpufeature.h>
#include <asm/cputype.h>
#include <asm/virt.h>

#include "pmu/arch.h"

#define PMUVER_V3P1		4
#define PMUVER_IMP_DEF		0xf
/* Every 64-bit Cortex and Neoverse has at least this many, unless a hypervisor hides some. */
#define CORTEX_COUNTERS		6

#ifdef CONFIG_ARM64_BTI_KERNEL
#define READER_START	".balign 16\n hint #34\n"
#else
#define READER_START	""
#endif

#define EACH_COUNTER \
	".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15," \
		"16,17,18,19,20,21,22,23,24,25,26,27,28,29,30\n"

#define CYCLE_READER	READER_START "mrs x16, pmccntr_el0\n ret\n"
#define NO_READER	READER_START "mov x17, #1\n ret\n"
/* These come after the general counters, the cycle counter and the instruction counter. */
#define UNUSED_MARKS	(INVPKG_ARM_MARKS - INVPKG_ARM_MARK_FIRST - INVPKG_ARM_IDX_BIAS - 33)

/*
 * A register's number is part of the instruction, and selecting one through
 * PMSELR_EL0 would cost an ISB. These tables pass the value in x16. The first has
 * an entry for every mark that an event can have, and sets x17 if it has none.
 */
asm(
	".pushsection .text\n"
	".global invpkg_arm_readers\n"
	".balign 16\n"
	"invpkg_arm_readers:\n"
	NO_READER
	READER_START "mov x16, #0\n ret\n"
#if INVPKG_ARM_IDX_BIAS
	CYCLE_READER
#endif
	EACH_COUNTER READER_START "mrs x16, pmevcntr\\n\\()_el0\n ret\n"
	".endr\n"
	CYCLE_READER
	READER_START "mrs x16, s3_3_c9_c4_0\n ret\n"	/* PMICNTR_EL0 */
	".rept " __stringify(UNUSED_MARKS) "\n" NO_READER ".endr\n"
	".balign 16\n"
	"invpkg_arm_typers:\n"
	EACH_COUNTER READER_START "msr pmevtyper\\n\\()_el0, x16\n ret\n"
	".endr\n"
	READER_START "msr pmccfiltr_el0, x16\n ret\n"
	READER_START "msr s3_3_c9_c6_0, x16\n ret\n"	/* PMICFILTR_EL0 */
	".popsection\n"
);

static void write_type(unsigned int counter, u64 type)
{
	register u64 value asm("x16") = type;

	asm volatile("adr x17, invpkg_arm_typers\n"
		     "add x17, x17, %1\n"
		     "blr x17"
		     : : "r" (value), "r" ((u64)counter * INVPKG_ARM_READER_SIZE) : "x17", "x30");
}

static bool can_count(unsigned int counter, u64 key)
{
	if (counter < INVPKG_ARM_CYCLE_COUNTER)
		return true;
	return invpkg_arch_code(key) ==
	       (counter == INVPKG_ARM_CYCLE_COUNTER ? INVPKG_ARM_CYCLES : INVPKG_ARM_INSTRUCTIONS);
}

bool invpkg_arch_program(struct perf_event *event, u64 key)
{
	int idx = event->hw.idx;

	/* perf restores the register from here after idle, and when it reschedules. */
	event->hw.config_base = key & ~INVPKG_ARM_KEY_VALID;
	/* perf also chooses the counter by config_base, so it may have moved us to a fixed one. */
	if (idx < 0 || !can_count(invpkg_arm_counter(idx), key))
		return false;
	write_type(invpkg_arm_counter(idx), key & ~INVPKG_ARM_KEY_VALID);
	return true;
}

static unsigned int pmu_version(u64 dfr0)
{
	return cpuid_feature_extract_unsigned_field(dfr0, ID_AA64DFR0_EL1_PMUVer_SHIFT);
}

bool invpkg_arch_identify(struct invpkg_core_type *info)
{
	unsigned int version = pmu_version(read_sysreg(id_aa64dfr0_el1));
	u64 low, high;

	info->midr = read_cpuid_id() & MIDR_CPU_MODEL_MASK;
	/* Linux itself writes to any PMUv3 as it boots, so firmware lets us at the registers. */
	if (!version || version == PMUVER_IMP_DEF)
		return false;

	low = read_sysreg(pmceid0_el0);
	high = read_sysreg(pmceid1_el0);
	info->advertised[0] = lower_32_bits(low) | (u64)lower_32_bits(high) << 32;
	info->advertised[1] = upper_32_bits(low) | (u64)upper_32_bits(high) << 32;
	info->counters = FIELD_GET(INVPKG_ARM_PMCR_COUNTERS, read_sysreg(pmcr_el0));
	if (invpkg_under_kvm() || (info->counters < CORTEX_COUNTERS && !is_kernel_in_hyp_mode()))
		info->flags |= INVPKG_CORE_VIRTUAL;
	return true;
}

/* A pseudo-NMI can rewrite a counter while we read it, and some timers need a workaround. */
bool invpkg_arch_needs_care(void)
{
	return system_uses_irq_prio_masking() || has_erratum_handler(read_cntvct_el0);
}

/* The driver takes any raw code, and one that the core lacks would count 0. */
static bool core_lacks(const struct invpkg_core_type *info, u16 code)
{
	if (!info->counters)
		return false;
	if (code == INVPKG_ARM_CHAIN)
		return true;
	if (code < 0x40)
		return !(info->advertised[0] & BIT_ULL(code));
	if (code >= 0x4000 && code < 0x4040)
		return !(info->advertised[1] & BIT_ULL(code - 0x4000));
	return code > 0x3ff && pmu_version(read_sanitised_ftr_reg(SYS_ID_AA64DFR0_EL1)) < PMUVER_V3P1;
}

u64 invpkg_arch_key(const struct invpkg_core_type *info, const struct perf_event *event)
{
	u64 key = event->hw.config_base;
	u16 code = invpkg_arch_code(key);
	bool raw = event->attr.type != PERF_TYPE_HARDWARE && event->attr.type != PERF_TYPE_HW_CACHE;

	if ((raw && event->attr.config != code) || core_lacks(info, code))
		return 0;
	return key | INVPKG_ARM_KEY_VALID;
}
