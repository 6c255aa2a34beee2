// SPDX-License-Identifier: GPL-2.0-or-later
/* Fills and empties each CPU's table of jump targets, which translated code reads. */
#include "qemu/osdep.h"
#include "cpu.h"
#include "exec/exec-all.h"
#include "exec/helper-proto.h"
#include "tcg/tcg.h"
#include "jumps.h"

bool jumps_disabled;

static __thread bool switching_asid;

static enum jump_half half_of(uint64_t address)
{
	return address & BIT_ULL(55) ? JUMPS_KERNEL : JUMPS_USER;
}

static void forget(CPUState *cpu, enum jump_half half)
{
	qatomic_inc(&ARM_CPU(cpu)->env.jump_generation[half]);
}

void jumps_forget_all(CPUState *cpu)
{
	forget(cpu, JUMPS_USER);
	if (!switching_asid)
		forget(cpu, JUMPS_KERNEL);
}

void jumps_forget_page(CPUState *cpu, uint64_t address)
{
	forget(cpu, half_of(address));
}

void jumps_switch_asid(CPUState *cpu)
{
	switching_asid = true;
	tlb_flush(cpu);
	switching_asid = false;
}

void jumps_disable(CPUState *cpu)
{
	if (!qatomic_xchg(&jumps_disabled, true))
		tb_flush(cpu);
}

/* The table has missed. @half is the one whose generation the jumping block compares. */
const void *HELPER(jump_miss)(CPUARMState *env, uint64_t state, uint32_t half)
{
	/* Another CPU may discard the block meanwhile, so read the generation first. */
	uint64_t generation = qatomic_load_acquire(&env->jump_generation[half]);
	const void *code = helper_lookup_tb_ptr(env);

	if (code != tcg_code_gen_epilogue && half == half_of(env->pc)) {
		env->jumps[env->pc / 4 % ARRAY_SIZE(env->jumps)] = (struct jump_target){
			.pc = env->pc, .state = state, .generation = generation, .code = code,
		};
	}
	return code;
}
