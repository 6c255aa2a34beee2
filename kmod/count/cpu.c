// SPDX-License-Identifier: GPL-2.0
/* The switch hook: it ends the outgoing thread's slice, and sets the counters up for the next. */
#include <linux/smp.h>

#include "rotation.h"
#include "self.h"
#include "slice.h"
#include "stage_sum.h"
#include "store/reaper.h"
#include "supply.h"
#include "util/compat.h"

DEFINE_PER_CPU_ALIGNED(struct invpkg_cpu, invpkg_cpus);

struct installation {
	const struct invpkg_type *type;
	struct invpkg_reservation *reservation;
};

static noinline void end_slice_carefully(struct invpkg_cpu *cpu)
{
	u64 total[INVPKG_MAX_COUNTERS] = {};
	u64 now = invpkg_clock();

	/*
	 * The time for which a CPU was offline is nobody's run time. Its last switch, to
	 * the idle task, is not traced, so the slice may be that of the thread before.
	 */
	if (!cpu->counters.installed && (cpu->thread == cpu->idle || is_idle_task(current)))
		cpu->stamp = now;
	invpkg_counters_read_carefully(&cpu->counters, total);
	book_slice(cpu, total, now, INVPKG_PACE_ANY, INVPKG_MAX_COUNTERS);
}

/* Ends a slice in the general way. Returns false if that may have found a counter gone. */
static noinline bool end_slice(struct invpkg_cpu *cpu)
{
	if (!cpu->counters.careful && end_slice_at(cpu, INVPKG_PACE_ANY))
		return true;
	end_slice_carefully(cpu);
	return false;
}

static void rotate(struct invpkg_cpu *cpu, struct invpkg_member *member)
{
	u32 left_ns = invpkg_rotation_advance(member, cpu->type);

	cpu->turn_left_ns = cpu->rotating ? min(cpu->turn_left_ns, left_ns) : left_ns;
	/* An idle CPU is not woken just to count its sleep another way. */
	if (cpu->thread == cpu->idle || !cpu->counters.installed)
		return;
	cpu->rotating = true;
	if (!cpu->timer_running)
		hrtimer_start(&cpu->timer, cpu->turn_left_ns, HRTIMER_MODE_REL_PINNED_HARD);
	cpu->timer_running = true;
}

/* A timer that fires with nothing to do is cheaper than one that is stopped at each switch. */
static void follow_grid(struct invpkg_cpu *cpu, struct invpkg_member *member)
{
	cpu->boundary_ns = min(cpu->boundary_ns, invpkg_track_begin_slice(member, cpu->stamp));
	if (cpu->boundary_ns >= cpu->grid_timer_ns || !cpu->counters.installed)
		return;
	cpu->grid_timer_ns = cpu->boundary_ns;
	hrtimer_start(&cpu->grid_timer, ns_to_ktime(cpu->boundary_ns), HRTIMER_MODE_ABS_PINNED_HARD);
}

/*
 * Programs the member's round, and returns false if it is not to count this slice.
 * @taken has the counters that the thread's earlier members use.
 */
static bool begin_member(struct invpkg_cpu *cpu, struct invpkg_member *member, unsigned int taken)
{
	if (unlikely(member->state != INVPKG_MEMBER_COUNTING || member->selective) &&
	    !invpkg_member_admit(member))
		return false;
	if (member->plan->timeline)
		follow_grid(cpu, member);
	if (member->rotates)
		rotate(cpu, member);
	else if (member->type != cpu->type)
		invpkg_member_aim(member, cpu->type);
	/* A privileged session may have been laid out over this one, and then comes before it. */
	if (unlikely(!invpkg_counters_available(&cpu->counters, member->round->counters,
						member->round->key, taken))) {
		cpu->counters.contested = true;
		return false;
	}
	invpkg_counters_program(&cpu->counters, member->round->counters, member->round->key);
	return true;
}

/* Picks a quicker pace if there is one. @only is the thread's one member, or NULL. */
static void quicken(struct invpkg_cpu *cpu, struct invpkg_member *only)
{
	const struct invpkg_counters *counters = &cpu->counters;
	/* Another CPU may clear the shape at any time, and then interrupts this one. */
	u64 shape = only ? READ_ONCE(only->shape) : 0;

	if (counters->careful) {
		if (!only && counters->installed && !counters->rivals.multiplexing)
			cpu->pace = INVPKG_PACE_PLAIN_CAREFUL;
	} else if (!only) {
		cpu->pace = INVPKG_PACE_PLAIN;
	} else if (shape) {
		cpu->pace = INVPKG_PACE_ONE_MEMBER;
		cpu->member = only;
		cpu->shape = shape;
	}
}

static noinline void begin_slice(struct invpkg_cpu *cpu)
{
	struct invpkg_member *first = rcu_dereference_raw(cpu->thread->members), *member;
	struct invpkg_counters *counters = &cpu->counters;
	unsigned int taken = 0, wanted, borrowed = 0, nr_members = 0, own;
	bool mapped = false;

	WRITE_ONCE(cpu->watched, first);
	cpu->rotating = false;
	cpu->boundary_ns = U64_MAX;
	counters->contested = false;
	for (member = first; member; member = rcu_dereference_raw(member->next)) {
		nr_members++;
		if (!begin_member(cpu, member, taken))
			continue;
		taken |= member->round->counters;
		borrowed |= member->round->borrowed;
		mapped |= member->mapped;
	}
	wanted = counters->base | taken;
	own = counters->base & ~borrowed;
	if (own & ~(counters->own & counters->active))
		invpkg_counters_program(counters, own, counters->base_key);
	counters->own = own;
	if (counters->active != wanted && !invpkg_counters_activate(counters, wanted) &&
	    counters->installed)
		invpkg_supply_retry();

	cpu->pace = INVPKG_PACE_ANY;
	cpu->shape = U64_MAX;
	if (invpkg_stage_sums_allow_haste(cpu->thread) && !counters->contested &&
	    counters->active == wanted && nr_members <= 1)
		quicken(cpu, first);
	if (mapped)
		invpkg_self_grant(cpu);
}

/* True if the counters, as the last slice left them, are what @thread needs. */
static __always_inline bool begin_slice_quickly(struct invpkg_cpu *cpu, struct invpkg_thread *thread)
{
	struct invpkg_member *member = rcu_dereference_raw(thread->members);

	if (likely(!member))
		return cpu->pace >= INVPKG_PACE_PLAIN;
	if (member->shape != cpu->shape || rcu_access_pointer(member->next))
		return false;
	cpu->member = member;
	return true;
}

static noinline void begin_task(struct invpkg_cpu *cpu, struct task_struct *task)
{
	cpu->thread = invpkg_thread_find(task);
	if (!cpu->thread && task->pid) {
		cpu->thread = cpu->untracked;
	} else if (!cpu->thread) {
		invpkg_thread_bind_idle(cpu->idle, task);
		cpu->thread = cpu->idle;
	}
	begin_slice(cpu);
}

static __always_inline void begin_task_quickly(struct invpkg_cpu *cpu, struct task_struct *task)
{
	struct invpkg_thread *thread = invpkg_thread_of(invpkg_index_find(&cpu->index, task));

	cpu->thread = thread;
	if (unlikely(!thread))
		begin_task(cpu, task);
	else if (unlikely(!begin_slice_quickly(cpu, thread)))
		begin_slice(cpu);
}

static noinline void switch_from_dead(struct invpkg_cpu *cpu, struct task_struct *next)
{
	invpkg_reap_later(invpkg_thread_end(current));
	begin_task_quickly(cpu, next);
}

static noinline void switch_fully(struct invpkg_cpu *cpu, struct task_struct *next,
				  unsigned int prev_state)
{
	end_slice(cpu);
	invpkg_self_revoke(cpu);
	if (prev_state & TASK_DEAD)
		invpkg_reap_later(invpkg_thread_end(current));
	begin_task(cpu, next);
}

static __always_inline void finish_switch(struct invpkg_cpu *cpu, struct task_struct *next,
					  unsigned int prev_state, bool slice_ended)
{
	if (unlikely(!slice_ended))
		switch_fully(cpu, next, prev_state);
	else if (unlikely(prev_state & TASK_DEAD))
		switch_from_dead(cpu, next);
	else
		begin_task_quickly(cpu, next);
}

static noinline void switch_carefully(struct invpkg_cpu *cpu, struct task_struct *next,
				      unsigned int prev_state)
{
	finish_switch(cpu, next, prev_state, end_slice_at(cpu, INVPKG_PACE_PLAIN_CAREFUL));
}

notrace void invpkg_cpu_switch(void *data, bool preempt, struct task_struct *prev,
			       struct task_struct *next, unsigned int prev_state)
{
	struct invpkg_cpu *cpu = raw_cpu_ptr(&invpkg_cpus);
	bool ended = end_slice_quickly(cpu);

	if (!ended && cpu->pace == INVPKG_PACE_PLAIN_CAREFUL)
		switch_carefully(cpu, next, prev_state);
	else
		finish_switch(cpu, next, prev_state, ended);
}

notrace void invpkg_cpu_refresh(void)
{
	struct invpkg_cpu *cpu = raw_cpu_ptr(&invpkg_cpus);

	lockdep_assert_irqs_disabled();
	if (!end_slice_quickly(cpu))
		end_slice(cpu);
	else if (begin_slice_quickly(cpu, cpu->thread))
		return;
	begin_slice(cpu);
}

/* Like invpkg_cpu_refresh(), but looks the thread up again, and may install counters. */
static void refresh_anew(void *data)
{
	struct invpkg_cpu *cpu = raw_cpu_ptr(&invpkg_cpus);
	struct installation *installation = data;

	end_slice(cpu);
	invpkg_self_revoke(cpu);
	if (installation) {
		invpkg_counters_install(&cpu->counters, installation->type,
					installation->reservation);
		if (installation->type)
			cpu->type = invpkg_type_index(installation->type);
		cpu->stamp = invpkg_clock();
	}
	begin_task(cpu, current);
}

void invpkg_cpus_refresh(void)
{
	on_each_cpu(refresh_anew, NULL, true);
}

static void refresh(void *data)
{
	invpkg_cpu_refresh();
}

void invpkg_cpu_refresh_on(unsigned int nr)
{
	smp_call_function_single(nr, refresh, NULL, true);
}

static void refresh_generally(void *data)
{
	struct invpkg_cpu *cpu = raw_cpu_ptr(&invpkg_cpus);

	end_slice(cpu);
	begin_slice(cpu);
}

void invpkg_cpu_refresh_soon(unsigned int nr)
{
	static DEFINE_PER_CPU(call_single_data_t, calls);
	call_single_data_t *call = per_cpu_ptr(&calls, nr);

	lockdep_assert_held(&invpkg_store_lock);
	call->func = refresh_generally;
	/* If the last call is still to come, this fails, and that one does the job. */
	smp_call_function_single_async(nr, call);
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
	hrtimer_set_expires(timer, ktime_add_ns(hrtimer_cb_get_time(timer), cpu->turn_left_ns));
	return HRTIMER_RESTART;
}

/* A boundary changes nothing that is counted, so the next slice usually needs only its own end. */
static void cut_slice(struct invpkg_cpu *cpu)
{
	struct invpkg_member *member;

	if (!end_slice(cpu) || cpu->granted) {
		begin_slice(cpu);
		return;
	}
	cpu->boundary_ns = U64_MAX;
	invpkg_for_each_member(member, cpu->thread)
		if (member->state == INVPKG_MEMBER_COUNTING && member->plan->timeline)
			follow_grid(cpu, member);
}

static enum hrtimer_restart end_interval(struct hrtimer *timer)
{
	struct invpkg_cpu *cpu = container_of(timer, struct invpkg_cpu, grid_timer);

	/* This keeps the next slice from starting the timer while its handler is running. */
	cpu->grid_timer_ns = 0;
	if (cpu->boundary_ns != U64_MAX)
		cut_slice(cpu);
	cpu->grid_timer_ns = cpu->counters.installed ? cpu->boundary_ns : U64_MAX;
	if (cpu->grid_timer_ns == U64_MAX)
		return HRTIMER_NORESTART;
	hrtimer_set_expires(timer, ns_to_ktime(cpu->grid_timer_ns));
	return HRTIMER_RESTART;
}

void invpkg_cpu_skip_time(void)
{
	struct invpkg_cpu *cpu = raw_cpu_ptr(&invpkg_cpus);

	/*
	 * The call before the sleep turns the stamp into the slice's length so far.
	 * The call after it turns that length back into a stamp, on the new clock.
	 */
	cpu->stamp = invpkg_clock() - cpu->stamp;
}

void invpkg_cpu_install(unsigned int nr, const struct invpkg_type *type,
			struct invpkg_reservation *reservation)
{
	struct invpkg_cpu *cpu = per_cpu_ptr(&invpkg_cpus, nr);
	struct installation installation = { type, reservation };

	smp_call_function_single(nr, refresh_anew, &installation, true);
	/* Hotplug would move the timers to another CPU. With no counters, nothing restarts them. */
	if (!cpu->counters.installed) {
		hrtimer_cancel(&cpu->timer);
		cpu->timer_running = false;
		hrtimer_cancel(&cpu->grid_timer);
		cpu->grid_timer_ns = U64_MAX;
	}
}

int invpkg_cpus_init(void)
{
	unsigned int nr;

	invpkg_rotation_init();
	for_each_possible_cpu(nr) {
		struct invpkg_cpu *cpu = per_cpu_ptr(&invpkg_cpus, nr);

		cpu->idle = invpkg_pseudo_thread_create(invpkg_store.idle);
		cpu->untracked = invpkg_pseudo_thread_create(invpkg_store.untracked);
		if (!cpu->idle || !cpu->untracked)
			return -ENOMEM;
		/*
		 * The idle thread is not given the time from boot until its CPU first came
		 * online.
		 */
		cpu->thread = cpu->idle;
		cpu->index = invpkg_index;
		invpkg_counters_init(&cpu->counters);
		hrtimer_setup(&cpu->timer, end_turn, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
		hrtimer_setup(&cpu->grid_timer, end_interval, CLOCK_MONOTONIC,
			      HRTIMER_MODE_ABS_PINNED_HARD);
		cpu->grid_timer_ns = U64_MAX;
	}
	return 0;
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
