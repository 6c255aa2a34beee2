/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The code that a block ends with. Only translate-a64.c includes this. */
#include "jumps.h"

/*
 * QEMU does not link blocks on different pages, since the target's mapping may change.
 * Linux never moves the target of a direct branch in the kernel without rewriting the
 * branch, and that discards its block.
 */
static bool jumps_may_link(DisasContext *s)
{
	return s->current_el && s->pc_curr & BIT_ULL(55) && !qatomic_read(&jumps_disabled) &&
	       !(tb_cflags(s->base.tb) & CF_NO_GOTO_TB);
}

/* Sets bits in @differs unless the field at @offset of the entry holds @wanted. */
static void jumps_compare(TCGv_i64 differs, TCGv_ptr entry, int offset, TCGv_i64 wanted)
{
	TCGv_i64 held = tcg_temp_new_i64();

	tcg_gen_ld_i64(held, entry, offset);
	tcg_gen_xor_i64(held, held, wanted);
	tcg_gen_or_i64(differs, differs, held);
	tcg_temp_free_i64(held);
}

#define JUMP_FIELD(name)	offsetof(CPUARMState, jumps[0].name)

/* Loads the code of the table's entry for @pc, and goes to @miss if that is another's. */
static void jumps_look_up(TCGv_ptr code, TCGv_i64 pc, TCGv_i64 state, enum jump_half half,
			  TCGLabel *miss)
{
	TCGv_i64 value = tcg_temp_new_i64(), differs = tcg_const_i64(0);
	TCGv_ptr entry = tcg_temp_new_ptr();

	tcg_gen_andi_i64(value, pc, (ARRAY_SIZE(((CPUARMState *)0)->jumps) - 1) * 4);
	tcg_gen_muli_i64(value, value, sizeof(struct jump_target) / 4);
	tcg_gen_trunc_i64_ptr(entry, value);
	tcg_gen_add_ptr(entry, entry, cpu_env);
	tcg_gen_ld_i64(value, cpu_env, offsetof(CPUARMState, jump_generation[half]));
	jumps_compare(differs, entry, JUMP_FIELD(generation), value);
	jumps_compare(differs, entry, JUMP_FIELD(pc), pc);
	jumps_compare(differs, entry, JUMP_FIELD(state), state);
	tcg_gen_ld_ptr(code, entry, JUMP_FIELD(code));
	tcg_gen_brcondi_i64(TCG_COND_NE, differs, 0, miss);
	tcg_temp_free_ptr(entry);
	tcg_temp_free_i64(differs);
	tcg_temp_free_i64(value);
}

/* Goes to the block at @pc. A branch leaves the CPU in the state that this block began in. */
static void jumps_go_to(DisasContext *s, TCGv_i64 pc)
{
	const TranslationBlock *tb = s->base.tb;
	TCGv_i64 state = tcg_constant_i64(deposit64(tb->flags, 32, 32, tb->cs_base));
	enum jump_half half = s->current_el ? JUMPS_KERNEL : JUMPS_USER;
	TCGLabel *miss;
	TCGv_ptr code;

	/* An MSR may have changed the state, and with BTI a branch does. */
	if (s->base.is_jmp == DISAS_TOO_MANY || s->base.is_jmp == DISAS_UPDATE_NOCHAIN ||
	    dc_isar_feature(aa64_bti, s) || tb_cflags(tb) & CF_NO_GOTO_PTR ||
	    qatomic_read(&jumps_disabled)) {
		tcg_gen_lookup_and_goto_ptr();
		return;
	}

	miss = gen_new_label();
	code = tcg_temp_local_new_ptr();
	jumps_look_up(code, pc, state, half, miss);
	tcg_gen_op1i(INDEX_op_goto_ptr, tcgv_ptr_arg(code));

	gen_set_label(miss);
	gen_helper_jump_miss(code, cpu_env, state, tcg_constant_i32(half));
	tcg_gen_op1i(INDEX_op_goto_ptr, tcgv_ptr_arg(code));
	tcg_temp_free_ptr(code);
}
