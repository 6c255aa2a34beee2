// SPDX-License-Identifier: GPL-2.0-or-later
/* The PMU model at run time: caches, TLBs, the predictor and overflows. */
#include "qemu/osdep.h"
#include "qemu/main-loop.h"
#include "cpu.h"
#include "cpregs.h"
#include "internals.h"
#include "exec/exec-all.h"
#include "exec/cpu_ldst.h"
#include "exec/helper-proto.h"
#include "pmu.h"

/* Stall cycles, which add up. */
#define COST_L1_MISS		10
#define COST_L2_MISS		30
#define COST_L3_MISS		70
#define COST_TLB_MISS		2
#define COST_WALK		30
#define COST_MISPREDICT		10
#define COST_INTERLOCK		2

#define LINE_BITS		6
#define PREDICTOR_ENTRIES	16384
#define COUNTERS		32

/* A counter overflows when the sum of its tallies reaches the limit. */
struct watch {
	uint64_t tallies;
	uint64_t limit;
};

struct pmu_model {
	enum pmu_core core;
	unsigned int metered;		/* the event that the meter register counts */

	uint32_t watched;		/* a bit for each valid watch */
	uint64_t next_poll;		/* no overflow before T_INSN gets here */
	struct watch watches[COUNTERS];

	uint64_t last_load;		/* T_INSN at the last load of a register */
	unsigned int last_target;

	/* [set][way], the most recently used first */
	uint64_t tlb1[16][4], tlb2[128][4];
	uint64_t l1[128][4], l2[512][8], l3[8192][16];

	bool was_taken[2][PREDICTOR_ENTRIES];	/* user, kernel */
};

bool pmu_model_running;

static uint64_t sum(const CPUARMState *env, uint64_t tallies)
{
	uint64_t total = 0;

	for (; tallies; tallies &= tallies - 1)
		total += env->pmu_tally[ctz64(tallies)];
	return total;
}

uint64_t pmu_model_count(CPUARMState *env, unsigned int event)
{
	return sum(env, pmu_event_tallies(env->pmu_model->core, event));
}

static void start_model(CPUARMState *env)
{
	if (!qatomic_xchg(&pmu_model_running, true))
		tb_flush(env_cpu(env));
}

static uint64_t meter_read(CPUARMState *env, const ARMCPRegInfo *info)
{
	return pmu_model_count(env, env->pmu_model->metered);
}

static void meter_write(CPUARMState *env, const ARMCPRegInfo *info, uint64_t event)
{
	start_model(env);
	env->pmu_model->metered = event;
}

/* perf stops the PMU during its own work, so no real counter can tell what that work costs. */
static const ARMCPRegInfo meter_register = {
	.name = "BOARD_METER", .state = ARM_CP_STATE_AA64,
	.opc0 = 3, .opc1 = 3, .crn = 15, .crm = 15, .opc2 = 7,
	.access = PL0_RW, .type = ARM_CP_NO_RAW | ARM_CP_IO,
	.readfn = meter_read, .writefn = meter_write,
};

void pmu_model_attach(CPUARMState *env, enum pmu_core core)
{
	QEMU_BUILD_BUG_ON(ARRAY_SIZE(env->pmu_tally) < PMU_TALLIES);

	env->pmu_model = g_new0(struct pmu_model, 1);
	env->pmu_model->core = core;
	define_one_arm_cp_reg(env_archcpu(env), &meter_register);
}

/* QEMU calls this for each running counter whenever it has touched the PMU. */
void pmu_model_watch(CPUARMState *env, int counter, unsigned int event, uint64_t left)
{
	struct pmu_model *model = env->pmu_model;
	struct watch *watch = &model->watches[counter];

	start_model(env);

	/* QEMU notices an overflow only if it has seen bit 31 set. */
	left = MIN(left - 1, BIT(30)) + 1;
	watch->tallies = pmu_event_tallies(model->core, event);
	watch->limit = sum(env, watch->tallies) + left;
	model->watched |= BIT(counter);
	model->next_poll = 0;
}

/* Do what QEMU's PMU timer does, but now and on the CPU's own thread. */
static void update_counters(CPUARMState *env)
{
	CPUState *cpu = env_cpu(env);
	uint32_t could_do_io = cpu->can_do_io;

	/* -icount aborts on an interrupt that it does not expect. */
	cpu->can_do_io = 1;
	qemu_mutex_lock_iothread();
	env->pmu_model->watched = 0;
	arm_pmu_timer_cb(env_archcpu(env));
	qemu_mutex_unlock_iothread();
	cpu->can_do_io = could_do_io;
}

/*
 * Returns true if a counter may have overflowed. Every stall forces a poll, and
 * between stalls no event gains more than two per instruction.
 */
static bool poll_watches(CPUARMState *env)
{
	struct pmu_model *model = env->pmu_model;
	uint64_t nearest = UINT32_MAX;

	for (uint32_t rest = model->watched; rest; rest &= rest - 1) {
		const struct watch *watch = &model->watches[ctz32(rest)];
		uint64_t now = sum(env, watch->tallies);

		if (now >= watch->limit) {
			update_counters(env);
			return true;
		}
		if (watch->tallies & (BIT_ULL(T_FIRST_RARE) - 1))
			nearest = MIN(nearest, watch->limit - now);
	}
	model->next_poll = env->pmu_tally[T_INSN] + nearest / 2;
	return false;
}

static inline bool check_overflow(CPUARMState *env)
{
	return unlikely(env->pmu_tally[T_INSN] >= env->pmu_model->next_poll) && poll_watches(env);
}

static inline void stall(CPUARMState *env, enum pmu_tally kind, unsigned int cycles)
{
	env->pmu_tally[kind] += cycles;
	env->pmu_model->next_poll = 0;
}

static inline bool set_misses(uint64_t *set, int ways, uint64_t tag)
{
	uint64_t newer = tag;

	for (int way = 0; way < ways; way++) {
		uint64_t held = set[way];

		set[way] = newer;
		if (held == tag)
			return false;
		newer = held;
	}
	return true;
}

#define misses(cache, tag) \
	set_misses((cache)[(tag) % ARRAY_SIZE(cache)], ARRAY_SIZE((cache)[0]), tag)

/*
 * Tags are virtual, so that runs repeat whatever frames the kernel hands out.
 * Their top bits name the address space, and are never all zero.
 */
static inline uint64_t space_tag(const CPUARMState *env, uint64_t address)
{
	uint64_t ttbr = env->cp15.tcr_el[1] & TTBCR_A1 ? env->cp15.ttbr1_el[1] :
							 env->cp15.ttbr0_el[1];

	if (address & BIT_ULL(55))
		return BIT_ULL(47);
	return BIT_ULL(46) | (ttbr & MAKE_64BIT_MASK(48, 16));
}

static inline void translate(CPUARMState *env, uint64_t address, union pmu_access access)
{
	/* The access has just succeeded, so QEMU's own TLB knows the page's size. */
	const CPUTLBEntryFull *entries = env_tlb(env)->d[access.mmu_index].fulltlb;
	uint64_t bits = entries[tlb_index(env, access.mmu_index, address)].lg_page_size & 31;
	uint64_t tag = space_tag(env, address) | bits << 40 | extract64(address, 0, 48) >> bits;

	if (!misses(env->pmu_model->tlb1, tag))
		return;
	env->pmu_tally[T_TLB_MISS]++;
	stall(env, T_STALL_LOAD + access.write, COST_TLB_MISS);
	if (!misses(env->pmu_model->tlb2, tag))
		return;
	env->pmu_tally[T_WALK]++;
	stall(env, T_STALL_LOAD + access.write, COST_WALK);
}

static inline void touch_line(CPUARMState *env, uint64_t address, union pmu_access access)
{
	uint64_t tag = space_tag(env, address) | extract64(address, LINE_BITS, 48 - LINE_BITS);
	uint64_t *tally = env->pmu_tally + access.write;

	translate(env, address, access);
	tally[T_L1_READ]++;
	if (!misses(env->pmu_model->l1, tag))
		return;
	tally[T_L2_READ]++;
	stall(env, T_STALL_LOAD + access.write, COST_L1_MISS);
	if (!misses(env->pmu_model->l2, tag))
		return;
	tally[T_L3_READ]++;
	stall(env, T_STALL_LOAD + access.write, COST_L2_MISS);
	if (!misses(env->pmu_model->l3, tag))
		return;
	tally[T_DRAM_READ]++;
	stall(env, T_STALL_LOAD + access.write, COST_L3_MISS);
}

/* An address that the instruction just before has loaded is not ready yet. */
static inline void interlock(CPUARMState *env, union pmu_access access)
{
	struct pmu_model *model = env->pmu_model;
	uint64_t now = env->pmu_tally[T_INSN];

	if (access.has_base && model->last_load == now - 1 && model->last_target == access.base)
		stall(env, T_STALL_ADDRESS, COST_INTERLOCK);
	if (access.has_target) {
		model->last_load = now;
		model->last_target = access.target;
	}
}

/*
 * QEMU takes interrupts between blocks, by when the CPU may be in another
 * function. Leave the block right after this instruction instead.
 */
static G_NORETURN void leave_block(CPUARMState *env, uintptr_t host_pc)
{
	CPUState *cpu = env_cpu(env);
	bool counting = cpu->tcg_cflags & CF_USE_ICOUNT;

	/* This winds back to before the instruction, which has in fact run. */
	cpu_restore_state(cpu, host_pc);
	env->pc += 4;
	cpu_neg(cpu)->icount_decr.u16.low -= counting;
	cpu_loop_exit(cpu);
}

/* Runs after a load or store, so that one that faults does not count. */
void HELPER(pmu_model_access)(CPUARMState *env, uint32_t word)
{
	union pmu_access access = { .word = word };
	uint64_t first = env->pmu_address, last = first + access.bytes - 1;

	env->pmu_tally[T_INSN]++;
	env->pmu_tally[T_LOAD + access.write]++;
	interlock(env, access);
	touch_line(env, first, access);
	if (unlikely((first ^ last) >> LINE_BITS))
		touch_line(env, last, access);
	if (check_overflow(env))
		leave_block(env, GETPC());
}

/* Runs before a conditional branch, which is predicted to go as it last went. */
void HELPER(pmu_model_predict)(CPUARMState *env, uint64_t pc, uint32_t taken)
{
	bool *was_taken = &env->pmu_model->was_taken[pc >> 63][pc / 4 % PREDICTOR_ENTRIES];

	env->pmu_tally[T_INSN]++;
	env->pmu_tally[T_CONDITIONAL]++;
	env->pmu_tally[T_TAKEN] += taken;
	if (*was_taken != taken) {
		*was_taken = taken;
		env->pmu_tally[T_MISPREDICT]++;
		stall(env, T_STALL_FETCH, COST_MISPREDICT);
	}
	check_overflow(env);
}

/* Runs before any other branch, for the tallies that translated code keeps. */
void HELPER(pmu_model_poll)(CPUARMState *env)
{
	check_overflow(env);
}
