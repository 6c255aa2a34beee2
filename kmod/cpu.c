// SPDX-License-Identifier: GPL-2.0
#include <linux/math64.h>
#include <linux/smp.h>

#include "cpu.h"
#include "member.h"
#include "pmu/arch.h"
#include "pmu/reserve.h"
#include "reaper.h"
#include "self.h"

/* How long a thread runs on one round of a rotation. */
#define TURN_NS		NSEC_PER_MSEC
/* The default base set. */
#define USUAL_SLOTS	4

DEFINE_PER_CPU_ALIGNED(struct invpkg_cpu, invpkg_cpus);

/* Nanoseconds in 2^32 ticks. */
static u64 tick_scale __read_mostly;
/* A little under a turn, since the timer does not fire on the dot. */
static u64 turn_ticks __read_mostly;

u64 invpkg_ticks_to_ns(u64 ticks)
{
	return mul_u64_u64_shr(ticks, tick_scale, 32);
}

/* The portable path, and the direct one where an NMI may get in between. */
static noinline bool read_through_driver(struct perf_event *event, u64 *total)
{
	if (event->state != PERF_EVENT_STATE_ACTIVE)
		return false;
	event->pmu->read(event);
	*total = local64_read(&event->count);
	return true;
}

static __always_inline bool read_slot(struct invpkg_slot *slot, u64 *total, bool careful)
{
	u64 careful_total;

	if (!careful)
		return invpkg_arch_read(slot->event, total);
	if (!read_through_driver(slot->event, &careful_total))
		return false;
	*total = careful_total;
	return true;
}

/* A slot that has lost its counter drops out, with all of this slice. */
static __always_inline u64 advance_slot(struct invpkg_cpu *cpu, unsigned int i, bool careful)
{
	struct invpkg_slot *slot = &cpu->slot[i];
	u64 total, delta;

	if (unlikely(!read_slot(slot, &total, careful))) {
		cpu->active &= ~BIT(i);
		cpu->plain = false;
		cpu->round = NULL;
		return 0;
	}
	delta = total - slot->last;
	slot->last = total;
	return delta;
}

static __always_inline u64 advance_clock(struct invpkg_cpu *cpu, bool careful)
{
	u64 now = careful ? invpkg_clock() : invpkg_clock_quick();
	u64 ticks = now - cpu->stamp;

	cpu->stamp = now;
	return ticks;
}

static noinline void book_partial_time(struct invpkg_tally *tally, u8 counted, u64 ticks)
{
	for (int i = 0; i < INVPKG_MAX_BASE_EVENTS; i++)
		if (counted & BIT(i))
			tally->partial[i] += ticks;
}

static __always_inline void book_members(struct invpkg_cpu *cpu, struct invpkg_thread *thread,
					 const u64 *delta, u64 ticks)
{
	struct invpkg_member *member;

	invpkg_for_each_member(member, thread) {
		struct invpkg_round_sums *sums = member->sums;

		if (member->state != INVPKG_MEMBER_COUNTING)
			continue;
		if (unlikely(member->guarded) && !invpkg_member_allowed(member))
			continue;
		*member->run += ticks;
		member->turn_ticks += ticks;
		/* All of a round or none of it, so that a ratio's terms share their windows. */
		if (unlikely(member->round->slots & ~cpu->active))
			continue;
		sums->time += ticks;
#pragma GCC unroll 8
		for (unsigned int i = 0; i < INVPKG_MAX_COUNTERS; i++)
			sums->count[i] += delta[i];
	}
}

/* With @plain, the compiler leaves out all that only sessions and missing counters need. */
static __always_inline void __end_slice(struct invpkg_cpu *cpu, bool plain, bool careful)
{
	struct invpkg_thread *thread = cpu->thread;
	struct invpkg_tally *tally = &thread->tally[cpu->type];
	unsigned int active = cpu->active, own = plain ? U8_MAX : cpu->base & ~cpu->borrowed;
	u64 ticks = advance_clock(cpu, careful), delta[INVPKG_MAX_COUNTERS] = {};

	raw_write_seqcount_begin(&thread->seq);
#pragma GCC unroll 8
	for (unsigned int i = 0; i < INVPKG_MAX_COUNTERS; i++) {
		if (i == USUAL_SLOTS && !(active >> i))
			break;
		if (!(active & BIT(i)))
			continue;
		delta[i] = advance_slot(cpu, i, careful);
		if (i < INVPKG_MAX_BASE_EVENTS && own & BIT(i))
			tally->count[i] += delta[i];
	}
	tally->run += ticks;
	if (likely(plain ? cpu->plain : cpu->installed && (own & cpu->active) == cpu->base))
		tally->full += ticks;
	else
		book_partial_time(tally, own & cpu->active, ticks);
	if (!plain)
		book_members(cpu, thread, delta, ticks);
	raw_write_seqcount_end(&thread->seq);
}

static noinline void end_slice_carefully(struct invpkg_cpu *cpu)
{
	/* Between our teardown and our return, the CPU's idle task was not there to run. */
	if (!cpu->installed && cpu->thread == cpu->idle)
		advance_clock(cpu, true);
	__end_slice(cpu, false, true);
}

static __always_inline void end_slice(struct invpkg_cpu *cpu)
{
	if (unlikely(cpu->careful))
		end_slice_carefully(cpu);
	else
		__end_slice(cpu, false, false);
}

/* What a slot counted up to here has been booked; it starts afresh once it is read again. */
static void program_slots(struct invpkg_cpu *cpu, unsigned long slots, const u64 *key)
{
	for (; slots; slots &= slots - 1) {
		unsigned int i = __ffs(slots);
		struct perf_event *event = cpu->slot[i].event;

		if (cpu->key[i] == key[i])
			continue;
		cpu->active &= ~BIT(i);
		if (likely(event && cpu->direct && invpkg_arch_program(event, key[i]))) {
			cpu->key[i] = key[i];
		} else {
			cpu->key[i] = 0;
			cpu->misplaced |= BIT(i);
		}
	}
}

static void activate_slots(struct invpkg_cpu *cpu, unsigned long slots)
{
	invpkg_arch_sync();
	for (; slots; slots &= slots - 1) {
		unsigned int i = __ffs(slots);
		struct invpkg_slot *slot = &cpu->slot[i];

		if (slot->event && cpu->key[i] && read_slot(slot, &slot->last, cpu->careful))
			cpu->active |= BIT(i);
		else if (cpu->installed)
			invpkg_reserve_retry();
	}
}

/* Sessions on one thread were laid out so that they never want different things of a slot. */
static noinline void set_up_slots(struct invpkg_cpu *cpu, struct invpkg_thread *thread)
{
	const struct invpkg_round *round = NULL;
	unsigned int wanted = cpu->base, borrowed = 0, nr_rounds = 0;
	struct invpkg_member *member;

	invpkg_for_each_member(member, thread) {
		if (member->state != INVPKG_MEMBER_COUNTING)
			continue;
		round = member->round;
		nr_rounds++;
		program_slots(cpu, round->slots, round->key);
		wanted |= round->slots;
		borrowed |= round->borrowed;
	}
	if (cpu->base & ~borrowed & (cpu->borrowed | ~cpu->active))
		program_slots(cpu, cpu->base & ~borrowed, cpu->base_key);
	cpu->borrowed = borrowed;
	cpu->active &= wanted;
	if (cpu->active != wanted)
		activate_slots(cpu, wanted & ~cpu->active);

	cpu->round = cpu->active == wanted && nr_rounds == 1 ? round : NULL;
	cpu->plain = cpu->active == wanted && !nr_rounds && !cpu->watched && !cpu->careful;
}

static noinline void rotate(struct invpkg_cpu *cpu, struct invpkg_member *member)
{
	if (member->turn_ticks >= turn_ticks) {
		member->turn_ticks = 0;
		member->turn++;
	}
	/* An idle CPU is not woken just to count its sleep another way. */
	if (cpu->thread == cpu->idle || !cpu->installed)
		return;
	cpu->rotating = true;
	if (!cpu->timer_running)
		hrtimer_start(&cpu->timer, TURN_NS, HRTIMER_MODE_REL_PINNED_HARD);
	cpu->timer_running = true;
}

static __always_inline void begin_slice(struct invpkg_cpu *cpu)
{
	struct invpkg_thread *thread = cpu->thread;
	bool set_up = false, mapped = false;
	struct invpkg_member *member;

	WRITE_ONCE(cpu->watched, rcu_access_pointer(thread->members));
	cpu->rotating = false;
	invpkg_for_each_member(member, thread) {
		if (unlikely(member->state != INVPKG_MEMBER_COUNTING)) {
			if (member->state != INVPKG_MEMBER_READY)
				continue;
			member->state = INVPKG_MEMBER_COUNTING;
		}
		if (unlikely(member->rotates))
			rotate(cpu, member);
		if (unlikely(member->rotates || member->type != cpu->type))
			invpkg_member_aim(member, cpu->type);
		mapped |= member->mapped;
		/* Threads of one session, in one round, can hand the counters on as they are. */
		set_up = member->round == cpu->round && !rcu_access_pointer(member->next) &&
			 member == rcu_access_pointer(thread->members);
	}
	if (!set_up)
		set_up_slots(cpu, thread);
	if (unlikely(mapped))
		invpkg_self_grant(cpu);
}

static noinline struct invpkg_thread *unindexed(struct invpkg_cpu *cpu, struct task_struct *task)
{
	if (task->pid)
		return cpu->untracked;
	invpkg_thread_bind_idle(cpu->idle, task);
	return cpu->idle;
}

static __always_inline void find_thread(struct invpkg_cpu *cpu, struct task_struct *task)
{
	cpu->thread = invpkg_thread_find(task) ?: unindexed(cpu, task);
}

static noinline void begin_slice_apart(struct invpkg_cpu *cpu)
{
	begin_slice(cpu);
}

static noinline void switch_fully(struct invpkg_cpu *cpu, struct task_struct *prev,
				  struct task_struct *next, unsigned int prev_state)
{
	end_slice(cpu);
	invpkg_self_revoke(cpu);
	if (unlikely(prev_state & TASK_DEAD))
		invpkg_reap_later(invpkg_thread_end(prev));
	find_thread(cpu, next);
	begin_slice(cpu);
}

void invpkg_cpu_switch(void *data, bool preempt, struct task_struct *prev,
		       struct task_struct *next, unsigned int prev_state)
{
	struct invpkg_cpu *cpu = raw_cpu_ptr(&invpkg_cpus);

	if (unlikely(!cpu->plain || prev_state & TASK_DEAD))
		return switch_fully(cpu, prev, next, prev_state);
	__end_slice(cpu, true, false);
	find_thread(cpu, next);
	if (unlikely(rcu_access_pointer(cpu->thread->members)))
		begin_slice_apart(cpu);
}

void invpkg_cpu_refresh(void)
{
	struct invpkg_cpu *cpu = raw_cpu_ptr(&invpkg_cpus);

	lockdep_assert_irqs_disabled();
	end_slice(cpu);
	begin_slice(cpu);
}

/* Unlike invpkg_cpu_refresh(), takes nothing for granted about the last slice. */
static void begin_slice_anew(struct invpkg_cpu *cpu)
{
	invpkg_self_revoke(cpu);
	cpu->round = NULL;
	find_thread(cpu, current);
	begin_slice_apart(cpu);
}

static void refresh_anew(void *data)
{
	invpkg_cpu_refresh();
	begin_slice_anew(raw_cpu_ptr(&invpkg_cpus));
}

void invpkg_cpus_refresh(void)
{
	on_each_cpu(refresh_anew, NULL, true);
}

static void refresh(void *data)
{
	invpkg_cpu_refresh();
}

static bool is_watched(int nr, void *data)
{
	return READ_ONCE(per_cpu(invpkg_cpus, nr).watched);
}

void invpkg_cpus_refresh_watched(void)
{
	on_each_cpu_cond(is_watched, refresh, NULL, true);
}

static enum hrtimer_restart end_turn(struct hrtimer *timer)
{
	struct invpkg_cpu *cpu = container_of(timer, struct invpkg_cpu, timer);

	if (cpu->rotating)
		invpkg_cpu_refresh();
	cpu->timer_running = cpu->rotating;
	if (!cpu->rotating)
		return HRTIMER_NORESTART;
	hrtimer_forward_now(timer, TURN_NS);
	return HRTIMER_RESTART;
}

void invpkg_cpu_skip_time(void)
{
	struct invpkg_cpu *cpu = raw_cpu_ptr(&invpkg_cpus);

	/* Once to turn the stamp into the slice's length so far, and once to turn it back. */
	cpu->stamp = invpkg_clock() - cpu->stamp;
}

static void install_events(struct invpkg_cpu *cpu, struct invpkg_cpu_setup *setup)
{
	for (int i = 0; i < INVPKG_MAX_COUNTERS; i++) {
		if (cpu->slot[i].event == setup->event[i]) {
			setup->event[i] = NULL;
			continue;
		}
		swap(cpu->slot[i].event, setup->event[i]);
		cpu->active &= ~BIT(i);
		cpu->key[i] = cpu->slot[i].event ? setup->type->code[i].key : 0;
	}
	cpu->misplaced = 0;
}

static void install(void *data)
{
	struct invpkg_cpu *cpu = raw_cpu_ptr(&invpkg_cpus);
	struct invpkg_cpu_setup *setup = data;
	const struct invpkg_type *type = setup->type;

	invpkg_cpu_refresh();
	install_events(cpu, setup);
	cpu->installed = type && type->base_ready;
	cpu->base = cpu->installed ? type->base : 0;
	cpu->direct = type && type->direct;
	cpu->careful = !cpu->installed || !cpu->direct || invpkg_arch_needs_care();
	if (type) {
		cpu->type = invpkg_type_index(type);
		for (int i = 0; i < INVPKG_MAX_COUNTERS; i++)
			cpu->base_key[i] = type->code[i].key;
	}
	advance_clock(cpu, cpu->careful);
	begin_slice_anew(cpu);
}

void invpkg_cpu_install(unsigned int nr, struct invpkg_cpu_setup *setup)
{
	struct invpkg_cpu *cpu = per_cpu_ptr(&invpkg_cpus, nr);

	smp_call_function_single(nr, install, setup, true);
	/* The timer would follow the CPU's others to a new home. Nothing starts it now. */
	if (!cpu->installed) {
		hrtimer_cancel(&cpu->timer);
		cpu->timer_running = false;
	}
}

void invpkg_cpus_init(void)
{
	unsigned int nr;

	tick_scale = DIV64_U64_ROUND_CLOSEST((u64)NSEC_PER_SEC << 32, invpkg_clock_hz());
	turn_ticks = div_u64(invpkg_clock_hz() * (TURN_NS * 3 / 4), NSEC_PER_SEC);
	for_each_possible_cpu(nr) {
		struct invpkg_cpu *cpu = per_cpu_ptr(&invpkg_cpus, nr);

		/* So that the time before a CPU first comes up is dropped. */
		cpu->thread = cpu->idle;
		cpu->careful = true;
		hrtimer_setup(&cpu->timer, end_turn, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	}
}

static void start(void *data)
{
	struct invpkg_cpu *cpu = raw_cpu_ptr(&invpkg_cpus);
	size_t size = flex_array_size(cpu->idle, tally, invpkg_store.nr_tallies);

	refresh_anew(NULL);
	memset(cpu->untracked->tally, 0, size);
	memset(cpu->idle->tally, 0, size);
}

void invpkg_cpus_start(void)
{
	on_each_cpu(start, NULL, true);
}
