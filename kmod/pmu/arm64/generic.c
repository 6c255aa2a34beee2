// SPDX-License-Identifier: GPL-2.0
/* Gives perf's generic events the architectural codes that Linux gives them on any PMUv3. */
#include <asm/virt.h>

#include "generic.h"

#define CODE_MASK		GENMASK(15, 0)
#define FILTER_EXCLUDE_EL1	BIT(31)
#define FILTER_EXCLUDE_EL0	BIT(30)
#define FILTER_INCLUDE_EL2	BIT(27)

#define HARDWARE(name, code)	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name, code }
#define LOAD(cache, result, code)							\
	{ PERF_TYPE_HW_CACHE,								\
	  PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_RESULT_##result << 16, code }

/* Of two lines for one event, the first that the core has applies. */
static const struct {
	u32 type;
	u32 config;
	u8 code;
} generic_events[] = {
	HARDWARE(CPU_CYCLES,			0x11),	/* CPU_CYCLES */
	HARDWARE(INSTRUCTIONS,			0x08),	/* INST_RETIRED */
	HARDWARE(CACHE_REFERENCES,		0x04),	/* L1D_CACHE */
	HARDWARE(CACHE_MISSES,			0x03),	/* L1D_CACHE_REFILL */
	HARDWARE(BRANCH_INSTRUCTIONS,		0x21),	/* BR_RETIRED */
	HARDWARE(BRANCH_INSTRUCTIONS,		0x0c),	/* PC_WRITE_RETIRED */
	HARDWARE(BRANCH_MISSES,			0x10),	/* BR_MIS_PRED */
	HARDWARE(BUS_CYCLES,			0x1d),	/* BUS_CYCLES */
	HARDWARE(STALLED_CYCLES_FRONTEND,	0x23),	/* STALL_FRONTEND */
	HARDWARE(STALLED_CYCLES_BACKEND,	0x24),	/* STALL_BACKEND */
	LOAD(L1D,	ACCESS,			0x04),	/* L1D_CACHE */
	LOAD(L1D,	MISS,			0x03),	/* L1D_CACHE_REFILL */
	LOAD(L1I,	ACCESS,			0x14),	/* L1I_CACHE */
	LOAD(L1I,	MISS,			0x01),	/* L1I_CACHE_REFILL */
	LOAD(DTLB,	ACCESS,			0x25),	/* L1D_TLB */
	LOAD(DTLB,	MISS,			0x05),	/* L1D_TLB_REFILL */
	LOAD(ITLB,	ACCESS,			0x26),	/* L1I_TLB */
	LOAD(ITLB,	MISS,			0x02),	/* L1I_TLB_REFILL */
	LOAD(LL,	ACCESS,			0x36),	/* LL_CACHE_RD */
	LOAD(LL,	MISS,			0x37),	/* LL_CACHE_MISS_RD */
	LOAD(BPU,	ACCESS,			0x12),	/* BR_PRED */
	LOAD(BPU,	MISS,			0x10),	/* BR_MIS_PRED */
};

static int event_number(const struct invpkg_core_type *info, const struct invpkg_code *code)
{
	if (code->type == PERF_TYPE_RAW)
		return code->config & CODE_MASK;
	for (size_t i = 0; i < ARRAY_SIZE(generic_events); i++)
		if (generic_events[i].type == code->type &&
		    generic_events[i].config == code->config &&
		    info->advertised[0] & BIT_ULL(generic_events[i].code))
			return generic_events[i].code;
	return -ENOENT;
}

/* With VHE the kernel runs at EL2. Without, EL2 is the hypervisor, which any filter leaves out. */
static u32 filter_bits(unsigned int flags)
{
	if (flags & INVPKG_EVENT_EXCLUDE_KERNEL)
		return FILTER_EXCLUDE_EL1;
	if (flags & INVPKG_EVENT_EXCLUDE_USER)
		return FILTER_EXCLUDE_EL0 | (is_kernel_in_hyp_mode() ? FILTER_INCLUDE_EL2 : 0);
	return FILTER_INCLUDE_EL2;
}

s64 invpkg_arm_event_type(const struct invpkg_core_type *info, const struct invpkg_code *code)
{
	int number = event_number(info, code);

	if (number < 0)
		return number;
	return number | filter_bits(code->flags);
}
