/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The PMU model at translation time. Only translate-a64.c includes this. */
#include "pmu.h"

static void gen_pc_plus_diff(DisasContext *s, TCGv_i64 dest, target_long diff);

/* About the instruction being translated */
static __thread bool pmu_counts_after;
static __thread union pmu_access pmu_access;

static void pmu_increment(enum pmu_tally tally)
{
	int offset = offsetof(CPUARMState, pmu_tally) + tally * sizeof(uint64_t);
	TCGv_i64 value = tcg_temp_new_i64();

	tcg_gen_ld_i64(value, cpu_env, offset);
	tcg_gen_addi_i64(value, value, 1);
	tcg_gen_st_i64(value, cpu_env, offset);
	tcg_temp_free_i64(value);
}

static void pmu_retire(enum pmu_tally class)
{
	pmu_increment(T_INSN);
	if (class != T_INSN)
		pmu_increment(class);
}

/* An instruction's class by its encoding; T_INSN if it is in none. */
static enum pmu_tally pmu_classify(uint32_t insn)
{
	static const struct {
		uint32_t mask, value;
		enum pmu_tally class;
	} classes[] = {
		{ 0x1c000000, 0x10000000, T_INTEGER },		/* with an immediate */
		{ 0x0e000000, 0x0a000000, T_INTEGER },		/* with registers */
		{ 0x7c000000, 0x14000000, T_JUMP },		/* B, BL */
		{ 0xfe000000, 0x54000000, T_CONDITIONAL },	/* B.cond */
		{ 0x7c000000, 0x34000000, T_CONDITIONAL },	/* CBZ, TBZ and opposites */
		{ 0xffe00000, 0xd6400000, T_RETURN },
		{ 0xfe000000, 0xd6000000, T_INDIRECT },		/* BR, BLR, ERET */
		{ 0xfffff0ff, 0xd50330df, T_ISB },
		{ 0xfffff0ff, 0xd503309f, T_DSB },
		{ 0xfffff0ff, 0xd50330bf, T_DMB },
		{ 0xffd00000, 0xd5100000, T_SYSREG },		/* MRS, MSR */
		{ 0xfff8f01f, 0xd500401f, T_SYSREG },		/* MSR with an immediate */
		{ 0xef3e0c00, 0x4e280800, T_CRYPTO },		/* AES, two-register SHA */
		{ 0xff208c00, 0x5e000000, T_CRYPTO },		/* three-register SHA */
		{ 0x5e000000, 0x1e000000, T_FLOAT },
		{ 0x0e000000, 0x0e000000, T_SIMD },
	};

	for (int i = 0; i < ARRAY_SIZE(classes); i++)
		if ((insn & classes[i].mask) == classes[i].value)
			return classes[i].class;
	return T_INSN;
}

static void pmu_test_flags(TCGv_i32 taken, uint32_t insn)
{
	DisasCompare compare;

	arm_test_cc(&compare, extract32(insn, 0, 4));
	tcg_gen_setcondi_i32(compare.cond, taken, compare.value, 0);
	arm_free_cc(&compare);
}

static void pmu_test_register(DisasContext *s, TCGv_i32 taken, uint32_t insn)
{
	bool wide = insn >> 31, one_bit = insn & BIT(25), if_set = insn & BIT(24);
	uint64_t mask = wide ? UINT64_MAX : UINT32_MAX;
	TCGv_i64 bits = new_tmp_a64(s);

	if (one_bit)
		mask = BIT_ULL(wide << 5 | extract32(insn, 19, 5));
	tcg_gen_andi_i64(bits, cpu_reg(s, extract32(insn, 0, 5)), mask);
	tcg_gen_setcondi_i64(if_set ? TCG_COND_NE : TCG_COND_EQ, bits, bits, 0);
	tcg_gen_extrl_i64_i32(taken, bits);
}

static void pmu_predict(DisasContext *s, uint32_t insn)
{
	TCGv_i32 taken = tcg_temp_new_i32();
	TCGv_i64 pc = new_tmp_a64(s);

	if (insn & BIT(30))
		pmu_test_flags(taken, insn);
	else
		pmu_test_register(s, taken, insn);
	gen_pc_plus_diff(s, pc, 0);
	gen_helper_pmu_model_predict(cpu_env, pc, taken);
	tcg_temp_free_i32(taken);
}

/* Instructions that leave the block by themselves count beforehand... */
static void pmu_before_insn(DisasContext *s, uint32_t insn)
{
	enum pmu_tally class;

	pmu_counts_after = false;
	if (!qatomic_read(&pmu_model_running))
		return;

	class = pmu_classify(insn);
	if (class == T_CONDITIONAL) {
		pmu_predict(s, insn);
	} else if (class == T_JUMP || class == T_RETURN || class == T_INDIRECT) {
		pmu_retire(class);
		gen_helper_pmu_model_poll(cpu_env);
	} else if (class == T_ISB || insn >> 24 == 0xd4 /* SVC and its kin */) {
		pmu_retire(class);
	} else {
		pmu_counts_after = true;
		pmu_access.word = 0;
	}
}

static void pmu_note_access(TCGv_i64 address, bool write, int bytes, int mmu_index)
{
	if (!pmu_counts_after)
		return;
	tcg_gen_st_i64(address, cpu_env, offsetof(CPUARMState, pmu_address));
	pmu_access.bytes = bytes;
	pmu_access.mmu_index = mmu_index;
	pmu_access.write = write;
}

/* ...and the others afterwards, so that one that faults and runs again counts once. */
static void pmu_after_insn(DisasContext *s, uint32_t insn)
{
	bool literal = (insn & 0x3b000000) == 0x18000000, zero_line = insn >> 24 == 0xd5;
	bool vector = insn & BIT(26);

	if (!pmu_counts_after || s->base.is_jmp == DISAS_NORETURN)
		return;
	if (!pmu_access.bytes) {
		pmu_retire(pmu_classify(insn));
		return;
	}
	pmu_access.base = extract32(insn, 5, 5);
	pmu_access.target = extract32(insn, 0, 5);
	pmu_access.has_base = !literal && !zero_line;
	pmu_access.has_target = !pmu_access.write && !vector && pmu_access.target != 31;
	gen_helper_pmu_model_access(cpu_env, tcg_constant_i32(pmu_access.word));
}
