// SPDX-License-Identifier: GPL-2.0-or-later
/* A CPU that powers down when idle. Stock QEMU only waits, and loses nothing. */
#include "qemu/osdep.h"
#include "cpu.h"
#include "internals.h"
#include "exec/exec-all.h"
#include "hw/irq.h"
#include "power.h"

/* Stands for the values that the architecture leaves unknown after a reset. */
#define GARBAGE	0x5a5a5a5a

static void lose_pmu(CPUARMState *env)
{
	pmu_op_start(env);
	env->cp15.c9_pmcr &= ~PMCR_WRITABLE_MASK;
	env->cp15.c9_pmcnten = 0;
	env->cp15.c9_pminten = 0;
	env->cp15.c9_pmovsr = 0;
	env->cp15.c9_pmuserenr = 0;
	env->cp15.pmccfiltr_el0 = 0;
	env->cp15.c15_ccnt = GARBAGE;
	for (int i = 0; i < pmu_num_counters(env); i++) {
		env->cp15.c14_pmevtyper[i] = 0;
		env->cp15.c14_pmevcntr[i] = GARBAGE;
	}
	pmu_op_finish(env);
	qemu_irq_lower(env_archcpu(env)->pmu_interrupt);
}

/* Leave the CPU as firmware will when it wakes: at the entry point, MMU off. */
void board_power_down(ARMCPU *cpu, uint64_t entry, uint64_t context)
{
	CPUARMState *env = &cpu->env;

	lose_pmu(env);
	env->cp15.sctlr_el[1] &= ~(SCTLR_M | SCTLR_C | SCTLR_I);
	env->daif = PSTATE_DAIF;
	env->pc = entry;
	env->xregs[0] = context;
	arm_rebuild_hflags(env);
	tlb_flush(CPU(cpu));
}
