// SPDX-License-Identifier: GPL-2.0-or-later
/* Which core has which event, and the tallies that it sums. */
#include "qemu/osdep.h"
#include "cpu.h"
#include "pmu.h"

#define A53		BIT(PMU_A53)
#define A72		BIT(PMU_A72)
#define A76		BIT(PMU_A76)
#define ALL		(A53 | A72 | A76)

#define T(name)		BIT_ULL(T_##name)
#define BOTH(level)	(T(level##_READ) | T(level##_WRITE))
#define IMMEDIATE	(T(JUMP) | T(CONDITIONAL))
#define BY_REGISTER	(T(RETURN) | T(INDIRECT))
#define BRANCHES	(IMMEDIATE | BY_REGISTER)
#define TAKEN		(T(JUMP) | T(TAKEN) | BY_REGISTER)
#define BACKEND		(T(STALL_LOAD) | T(STALL_STORE) | T(STALL_ADDRESS))

static const struct {
	uint8_t cores;
	uint64_t tallies;
} events[] = {
	[0x03] = { ALL, BOTH(L2) },			/* L1D_CACHE_REFILL */
	[0x04] = { ALL, BOTH(L1) },			/* L1D_CACHE */
	[0x05] = { ALL, T(TLB_MISS) },			/* L1D_TLB_REFILL */
	[0x06] = { A53, T(LOAD) },			/* LD_RETIRED */
	[0x07] = { A53, T(STORE) },			/* ST_RETIRED */
	[0x08] = { ALL, T(INSN) },			/* INST_RETIRED */
	[0x0c] = { A53, TAKEN },			/* PC_WRITE_RETIRED */
	[0x0d] = { A53, IMMEDIATE },			/* BR_IMMED_RETIRED */
	[0x0e] = { A53, T(RETURN) },			/* BR_RETURN_RETIRED */
	[0x10] = { ALL, T(MISPREDICT) },		/* BR_MIS_PRED */
	[0x11] = { ALL, T(INSN) | T(STALL_FETCH) | BACKEND },	/* CPU_CYCLES */
	[0x12] = { ALL, BRANCHES },			/* BR_PRED */
	[0x13] = { ALL, T(LOAD) | T(STORE) },		/* MEM_ACCESS */
	[0x16] = { ALL, BOTH(L2) },			/* L2D_CACHE */
	[0x17] = { ALL, BOTH(L3) },			/* L2D_CACHE_REFILL */
	[0x1b] = { A72 | A76, T(INSN) },		/* INST_SPEC */
	[0x21] = { A76, BRANCHES },			/* BR_RETIRED */
	[0x22] = { A76, T(MISPREDICT) },		/* BR_MIS_PRED_RETIRED */
	[0x23] = { A76, T(STALL_FETCH) },		/* STALL_FRONTEND */
	[0x24] = { A76, BACKEND },			/* STALL_BACKEND */
	[0x25] = { A76, BOTH(L1) },			/* L1D_TLB */
	[0x2a] = { A76, BOTH(DRAM) },			/* L3D_CACHE_REFILL */
	[0x2b] = { A76, BOTH(L3) },			/* L3D_CACHE */
	[0x2d] = { A76, T(WALK) },			/* L2D_TLB_REFILL */
	[0x2f] = { A76, T(TLB_MISS) },			/* L2D_TLB */
	[0x34] = { A76, T(WALK) },			/* DTLB_WALK */
	[0x36] = { A76, T(L3_READ) },			/* LL_CACHE_RD */
	[0x37] = { A76, T(DRAM_READ) },			/* LL_CACHE_MISS_RD */
	[0x40] = { A72 | A76, T(L1_READ) },		/* L1D_CACHE_RD */
	[0x41] = { A72 | A76, T(L1_WRITE) },		/* L1D_CACHE_WR */
	[0x42] = { A72 | A76, T(L2_READ) },		/* L1D_CACHE_REFILL_RD */
	[0x43] = { A72 | A76, T(L2_WRITE) },		/* L1D_CACHE_REFILL_WR */
	[0x50] = { A72 | A76, T(L2_READ) },		/* L2D_CACHE_RD */
	[0x51] = { A72 | A76, T(L2_WRITE) },		/* L2D_CACHE_WR */
	[0x52] = { A72 | A76, T(L3_READ) },		/* L2D_CACHE_REFILL_RD */
	[0x53] = { A72 | A76, T(L3_WRITE) },		/* L2D_CACHE_REFILL_WR */
	[0x66] = { A72 | A76, T(LOAD) },		/* MEM_ACCESS_RD */
	[0x67] = { A72 | A76, T(STORE) },		/* MEM_ACCESS_WR */
	[0x70] = { A72 | A76, T(LOAD) },		/* LD_SPEC */
	[0x71] = { A72 | A76, T(STORE) },		/* ST_SPEC */
	[0x72] = { A72 | A76, T(LOAD) | T(STORE) },	/* LDST_SPEC */
	[0x73] = { A72 | A76, T(INTEGER) },		/* DP_SPEC */
	[0x74] = { A72 | A76, T(SIMD) },		/* ASE_SPEC */
	[0x75] = { A72 | A76, T(FLOAT) },		/* VFP_SPEC */
	[0x76] = { A72 | A76, TAKEN },			/* PC_WRITE_SPEC */
	[0x77] = { A72 | A76, T(CRYPTO) },		/* CRYPTO_SPEC */
	[0x78] = { A72 | A76, IMMEDIATE },		/* BR_IMMED_SPEC */
	[0x79] = { A72 | A76, T(RETURN) },		/* BR_RETURN_SPEC */
	[0x7a] = { ALL, BY_REGISTER },			/* BR_INDIRECT_SPEC */
	[0x7c] = { A72 | A76, T(ISB) },			/* ISB_SPEC */
	[0x7d] = { A72 | A76, T(DSB) },			/* DSB_SPEC */
	[0x7e] = { A72 | A76, T(DMB) },			/* DMB_SPEC */
	[0xc9] = { A53, T(CONDITIONAL) },		/* conditional branches */
	[0xe0] = { A53, T(STALL_FETCH) },		/* instruction queue empty */
	[0xe5] = { A53, T(STALL_ADDRESS) },		/* address interlock */
	[0xe7] = { A53, T(STALL_LOAD) },		/* load miss */
	[0xe8] = { A53, T(STALL_STORE) },		/* store */

	/* No real core has these two. They price what instruction counts hide. */
	[0x3f0] = { ALL, T(SYSREG) },
	[0x3f1] = { ALL, T(ISB) | T(DSB) | T(DMB) },
};

uint64_t pmu_event_tallies(enum pmu_core core, unsigned int event)
{
	if (event >= ARRAY_SIZE(events) || !(events[event].cores & BIT(core)))
		return 0;
	return events[event].tallies;
}
