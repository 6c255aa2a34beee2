/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A functional model of the events behind a Cortex-A PMU. It keeps free-running
 * tallies; QEMU's PMU does the filtering, the registers and the interrupt.
 * Documentation/board.rst states the arithmetic.
 */
#ifndef BOARD_PMU_H
#define BOARD_PMU_H

#define PMU_SW_INCR		0x00
#define PMU_INST_RETIRED	0x08
#define PMU_CPU_CYCLES		0x11

enum pmu_core { PMU_A53, PMU_A72, PMU_A76, PMU_CORES };

/* Indexes into CPUARMState.pmu_tally. An event is a sum of these. */
enum pmu_tally {
	T_INSN,

	/* An instruction is in at most one of these classes. */
	T_LOAD, T_STORE, T_INTEGER, T_SIMD, T_FLOAT, T_CRYPTO,
	T_JUMP, T_CONDITIONAL, T_RETURN, T_INDIRECT,
	T_SYSREG, T_ISB, T_DSB, T_DMB,

	T_TAKEN,

	/* Each write form follows its read form. */
	T_L1_READ, T_L1_WRITE,

	/* From here on a tally moves only in a cycle that stalls. */
	T_FIRST_RARE,
	T_L2_READ = T_FIRST_RARE, T_L2_WRITE,
	T_L3_READ, T_L3_WRITE,
	T_DRAM_READ, T_DRAM_WRITE,
	T_TLB_MISS, T_WALK, T_MISPREDICT,
	T_STALL_LOAD, T_STALL_STORE, T_STALL_ADDRESS, T_STALL_FETCH,

	PMU_TALLIES
};

/* What translated code tells the model about a load or store. */
union pmu_access {
	uint32_t word;
	struct {
		uint32_t bytes : 8;
		uint32_t mmu_index : 8;
		uint32_t base : 5;	/* the register that held the address */
		uint32_t target : 5;	/* the register that was loaded */
		uint32_t has_base : 1;
		uint32_t has_target : 1;
		uint32_t write : 1;
	};
};

/* False until a counter is first enabled, so that a boot runs at full speed. */
extern bool pmu_model_running;

void pmu_model_attach(CPUARMState *env, enum pmu_core core);
uint64_t pmu_model_count(CPUARMState *env, unsigned int event);
void pmu_model_watch(CPUARMState *env, int counter, unsigned int event, uint64_t left);

/* pmu-events.c: the tallies that make an event, as a bit mask; 0 if the core lacks it. */
uint64_t pmu_event_tallies(enum pmu_core core, unsigned int event);

#endif
