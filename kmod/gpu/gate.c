// SPDX-License-Identifier: GPL-2.0
#include <linux/pm_runtime.h>

#include "gate.h"
#include "hold.h"
#include "turns.h"
#include "window.h"

/* A cycle counter fills in 4 s at 1 GHz. The sampler looks every 50 ms. */
#define MAX_WINDOW_NS		(200 * NSEC_PER_MSEC)
#define IDLE_NS			(40 * NSEC_PER_MSEC)
/* How long jobs wait for a sampler that may be in reclaim, which may be waiting for them. */
#define GUARD_NS		(250 * NSEC_PER_MSEC)
#define EXCLUSIVE_GUARD_NS	(2 * NSEC_PER_SEC)
#define PAUSE_TIMEOUT		(HZ / 4)
#define SYNC_TIMEOUT		(2 * HZ)

/* Covers all of @gate. Nests in a job's fence lock; a hold's and a package's nest in it. */
static DEFINE_SPINLOCK(lock);
static DECLARE_WAIT_QUEUE_HEAD(changed);

static struct {
	/* NULL unless the gate is in place. */
	struct task_struct *sampler;
	struct device *dev;
	struct invpkg_turns turns;
	struct invpkg_window window;
	/* The time of the last tick, which stands for "now" until the lock is dropped. */
	u64 now;
	u64 closed_until, bypass_until;
	/* Since when a job has been waiting for nothing but the sampler, or 0. */
	u64 stalled_ns;
	/* The sampler has a task; it is one that the jobs must wait for; it has paused them. */
	bool working, switching, paused;
	/* On each slot, the last job to pass, and the last that we could not follow. */
	struct dma_fence *scheduled[INVPKG_GPU_SLOTS], *stray[INVPKG_GPU_SLOTS];
	/* A stray job had not ended when the cut began, or has come since. */
	bool stray_live;
	/* Requests for current counts, and how many of them have been met. */
	u64 requested, served;
	u64 suspended_ns;
	struct hrtimer timer;
	u64 timer_ns;
} gate;

static void tick(void)
{
	u64 now = ktime_get_ns(), elapsed_ns = now - gate.now;

	lockdep_assert_held(&lock);
	gate.now = now;
	invpkg_turns_tick(&gate.turns, elapsed_ns);
	invpkg_window_tick(&gate.window, now, elapsed_ns);
}

static bool is_measured(const struct invpkg_job *job)
{
	return job->party != &gate.window.others;
}

static bool is_impatient(const struct invpkg_job *job)
{
	return invpkg_turns_deadline(&gate.turns, job, gate.now) <= gate.now;
}

static struct invpkg_job *first_waiter(void)
{
	return list_first_entry_or_null(&gate.turns.waiting, struct invpkg_job, node);
}

static void admit(struct invpkg_job *job)
{
	invpkg_turns_admit(&gate.turns, job, gate.now);
	invpkg_window_enter(&gate.window, job->party);
	if (job->hold)
		invpkg_hold_release(job->hold);
	job->hold = NULL;
	if (!job->held_ns)
		return;
	invpkg_gpu_book_hold(invpkg_gpu_shared(), job->held_ns);
	if (is_measured(job))
		invpkg_gpu_book_hold(job->package, job->held_ns);
}

/* Whether @job can run with the window staying its party's own. */
static bool can_enter_alone(const struct invpkg_job *job)
{
	if (gate.window.nr_members > invpkg_party_is_member(job->party))
		return false;
	if (is_measured(job) && !invpkg_turns_has_room(&gate.turns, job, 0))
		return false;
	if (invpkg_turns_drained(&gate.turns))
		return job == first_waiter();
	return invpkg_turns_fair(&gate.turns, job, gate.now);
}

/* Whether an overlap would spoil nothing that a cut could save. */
static bool can_barge(const struct invpkg_job *job, bool just_cut)
{
	if (invpkg_turns_drained(&gate.turns) || !is_impatient(job))
		return false;
	return just_cut || gate.window.nr_members > 1 || invpkg_party_is_member(job->party);
}

static u64 guard_ns(void)
{
	return gate.stalled_ns + (gate.turns.exclusive ? EXCLUSIVE_GUARD_NS : GUARD_NS);
}

static bool guard_tripped(void)
{
	return gate.stalled_ns && gate.now >= guard_ns();
}

static void consider(struct invpkg_job *job, bool just_cut)
{
	if (gate.now < gate.bypass_until || guard_tripped()) {
		admit(job);
		return;
	}
	if (gate.switching || (is_measured(job) && !invpkg_window_counting(&gate.window)))
		return;
	if (can_enter_alone(job)) {
		admit(job);
	} else if (can_barge(job, just_cut)) {
		job->party->barged_ns = gate.now;
		admit(job);
	}
}

/* The job that should run now, but that needs the sampler first. */
static struct invpkg_job *next_job(void)
{
	struct invpkg_job *job;

	if (gate.now < gate.closed_until)
		return NULL;
	if (invpkg_turns_drained(&gate.turns))
		return first_waiter();
	list_for_each_entry(job, &gate.turns.waiting, node)
		if (is_impatient(job))
			return job;
	return NULL;
}

/* Loading the address space takes a job, which must not run beside a measured one. */
static bool needs_start(const struct invpkg_job *job)
{
	if (!is_measured(job))
		return false;
	if (!invpkg_window_counting(&gate.window))
		return true;
	return !gate.window.measured.running &&
	       !invpkg_turns_has_room(&gate.turns, job, INVPKG_GPU_SLOTS - 1);
}

static bool wants_dump(void)
{
	const struct invpkg_window *window = &gate.window;
	bool overlap_ended = window->nr_members > 1 && window->nr_running < 2;

	if (!invpkg_window_has_measured(window))
		return false;
	return overlap_ended || gate.requested != gate.served ||
	       gate.now - window->opened_ns >= MAX_WINDOW_NS;
}

static bool plan(struct invpkg_gate_task *task, const struct invpkg_job *next)
{
	const struct invpkg_window *window = &gate.window;

	*task = (struct invpkg_gate_task){
		.dump = invpkg_window_has_measured(window),
		.start = next && needs_start(next),
		.slot = next ? next->slot : 0,
		.stop = !next && invpkg_window_counting(window) &&
			gate.now - window->used_ns >= IDLE_NS,
		.request = gate.requested,
	};
	task->cut = wants_dump() || ((next || task->stop) && window->nr_members);
	return next || task->cut || task->stop || gate.requested != gate.served;
}

static u64 next_deadline(void)
{
	struct invpkg_job *job;
	u64 deadline = U64_MAX;

	if (!gate.turns.nr_waiting)
		return U64_MAX;
	if (gate.now < gate.closed_until)
		return gate.closed_until;
	if (gate.stalled_ns)
		return guard_ns();
	list_for_each_entry(job, &gate.turns.waiting, node)
		deadline = min(deadline, invpkg_turns_deadline(&gate.turns, job, gate.now));
	return deadline;
}

/* A timer that fires with nothing to do is cheaper than one that is forever being moved. */
static void set_timer(void)
{
	u64 deadline = next_deadline();

	if (deadline >= gate.timer_ns)
		return;
	gate.timer_ns = deadline;
	hrtimer_start(&gate.timer, ns_to_ktime(deadline), HRTIMER_MODE_ABS);
}

/* Follows every change: lets in whoever may go, and arranges for the rest. */
static void advance(bool just_cut)
{
	struct invpkg_job *job, *next;
	struct invpkg_gate_task task;

	if (gate.now >= gate.closed_until)
		list_for_each_entry_safe(job, next, &gate.turns.waiting, node)
			consider(job, just_cut);

	next = next_job();
	/* Once the guard has tripped, the gate stays open until the sampler is back. */
	if (!next && !guard_tripped())
		gate.stalled_ns = 0;
	else if (next && !gate.stalled_ns)
		gate.stalled_ns = gate.now;
	if (!gate.working && plan(&task, next))
		wake_up_process(gate.sampler);
	set_timer();
}

/* Returns false, with the lock held all the same, if the gate is not in place. */
static bool enter(unsigned long *flags)
	__acquires(&lock)
{
	spin_lock_irqsave(&lock, *flags);
	if (gate.sampler)
		tick();
	return gate.sampler;
}

static void leave(unsigned long flags)
	__releases(&lock)
{
	if (gate.sampler)
		advance(false);
	spin_unlock_irqrestore(&lock, flags);
}

static enum hrtimer_restart on_timer(struct hrtimer *timer)
{
	unsigned long flags;

	enter(&flags);
	gate.timer_ns = U64_MAX;
	leave(flags);
	return HRTIMER_NORESTART;
}

static void replace_fence(struct dma_fence **slot, struct dma_fence *fence)
{
	dma_fence_put(*slot);
	*slot = dma_fence_get(fence);
}

/* Returns the fence that @job must wait for, or NULL once it is admitted. */
static struct dma_fence *arrive(struct invpkg_job *job, unsigned int slot)
{
	if (job->state == INVPKG_JOB_UNGATED) {
		job->slot = slot;
		job->party = job->measured ? &job->package->party : &gate.window.others;
		invpkg_turns_arrive(&gate.turns, job);
		advance(false);
	}
	if (job->state == INVPKG_JOB_ADMITTED)
		return NULL;
	if (!job->hold && gate.turns.nr_waiting <= INVPKG_MAX_WAITERS)
		job->hold = invpkg_hold_create();
	if (job->hold)
		return dma_fence_get(&job->hold->fence);
	admit(job);
	advance(false);
	return NULL;
}

/* The scheduler goes straight from here to the driver, and then signals @fence->scheduled. */
static void pass(struct drm_sched_fence *fence, unsigned int slot, bool stray)
{
	spin_lock_irq(&lock);
	wait_event_lock_irq(changed, !gate.paused, lock);
	replace_fence(&gate.scheduled[slot], &fence->scheduled);
	if (stray) {
		replace_fence(&gate.stray[slot], &fence->finished);
		gate.window.tainted = true;
		gate.stray_live = true;
	}
	spin_unlock_irq(&lock);
}

/* The scheduler calls this until it returns NULL, and only when the slot has room. */
struct dma_fence *invpkg_gate_prepare(struct drm_sched_job *sched_job, unsigned int slot)
{
	struct invpkg_job *job = invpkg_job_of(sched_job);
	struct dma_fence *fence = NULL;

	if (job && job->measured)
		invpkg_gpu_package_grow(job->package);
	if (job) {
		spin_lock_irq(&lock);
		tick();
		fence = arrive(job, slot);
		spin_unlock_irq(&lock);
	}
	if (!fence)
		pass(sched_job->s_fence, slot, !job);
	return fence;
}

static void remove_job(struct invpkg_job *job)
{
	if (job->state == INVPKG_JOB_ADMITTED)
		invpkg_window_leave(&gate.window, job->party);
	if (job->hold)
		invpkg_hold_abandon(job->hold);
	invpkg_turns_remove(&gate.turns, job, gate.now);
}

void invpkg_gate_job_ended(struct invpkg_job *job)
{
	unsigned long flags;

	if (enter(&flags) && job->state != INVPKG_JOB_UNGATED)
		remove_job(job);
	leave(flags);
}

void invpkg_gate_set_exclusive(bool exclusive)
{
	unsigned long flags;

	enter(&flags);
	gate.turns.exclusive = exclusive;
	leave(flags);
}

static void book_rest(void)
{
	u64 suspended_ns = invpkg_suspended_ns(gate.dev);

	invpkg_window_book_rest(&gate.window, suspended_ns - gate.suspended_ns);
	gate.suspended_ns = suspended_ns;
}

void invpkg_gate_sync(void)
{
	unsigned long flags;
	u64 request = 0;

	if (enter(&flags)) {
		book_rest();
		if (invpkg_window_has_measured(&gate.window))
			request = ++gate.requested;
	}
	leave(flags);

	spin_lock_irq(&lock);
	wait_event_lock_irq_timeout(changed, gate.served >= request, lock, SYNC_TIMEOUT);
	spin_unlock_irq(&lock);
}

bool invpkg_gate_hurry(struct invpkg_gpu_package *package)
{
	unsigned long flags;
	bool member = enter(&flags) && invpkg_party_is_member(&package->party);

	gate.requested += member;
	leave(flags);
	return member;
}

void invpkg_gate_close(u64 ns)
{
	unsigned long flags;

	enter(&flags);
	gate.closed_until = gate.now + ns;
	leave(flags);
}

bool invpkg_gate_is_closed(void)
{
	bool closed;

	spin_lock_irq(&lock);
	closed = ktime_get_ns() < gate.closed_until;
	spin_unlock_irq(&lock);
	return closed;
}

void invpkg_gate_stopped(enum invpkg_gpu_loss loss, u64 bypass_ns)
{
	unsigned long flags;

	enter(&flags);
	gate.window.loss = loss;
	gate.bypass_until = bypass_ns == INVPKG_GATE_FOREVER ? U64_MAX : gate.now + bypass_ns;
	leave(flags);
}

bool invpkg_gate_take_task(struct invpkg_gate_task *task)
{
	struct invpkg_job *next;
	bool working;

	spin_lock_irq(&lock);
	tick();
	next = next_job();
	working = plan(task, next);
	gate.working = working;
	gate.switching = next || task->stop;
	if (!next)
		gate.stalled_ns = 0;
	spin_unlock_irq(&lock);
	return working;
}

/* The sampler asks for its next task at once, so it needs no waking. */
void invpkg_gate_task_done(const struct invpkg_gate_task *task)
{
	spin_lock_irq(&lock);
	tick();
	gate.served = task->request;
	gate.switching = false;
	gate.stalled_ns = 0;
	advance(task->cut || task->start);
	spin_unlock_irq(&lock);
	wake_up_all(&changed);
}

static bool has_stray(void)
{
	for (int i = 0; i < INVPKG_GPU_SLOTS; i++)
		if (gate.stray[i] && !test_bit(DMA_FENCE_FLAG_SIGNALED_BIT, &gate.stray[i]->flags))
			return true;
	return false;
}

int invpkg_gate_pause(void)
{
	spin_lock_irq(&lock);
	tick();
	gate.paused = true;
	gate.stray_live = has_stray();
	invpkg_window_begin_cut(&gate.window);
	spin_unlock_irq(&lock);

	/* Nobody replaces these fences during a pause. */
	for (int i = 0; i < INVPKG_GPU_SLOTS; i++)
		if (gate.scheduled[i] &&
		    dma_fence_wait_timeout(gate.scheduled[i], false, PAUSE_TIMEOUT) <= 0)
			return -EAGAIN;
	return 0;
}

void invpkg_gate_resume(void)
{
	spin_lock_irq(&lock);
	gate.paused = false;
	spin_unlock_irq(&lock);
	wake_up_all(&changed);
}

static void end_cut(const struct invpkg_gpu_counts *counts, enum invpkg_gpu_loss loss)
{
	if (loss == INVPKG_GPU_NO_LOSS)
		loss = gate.window.loss;
	/* The guard let a measured job in just as the counters were being cleared. */
	if (loss == INVPKG_GPU_NO_LOSS)
		loss = INVPKG_GPU_LOST_NOT_READY;
	invpkg_window_end_cut(&gate.window, counts, loss, gate.now);
	gate.window.tainted = gate.stray_live;
}

void invpkg_gate_end_cut(const struct invpkg_gpu_counts *counts, enum invpkg_gpu_loss loss)
{
	spin_lock_irq(&lock);
	tick();
	end_cut(counts, loss);
	spin_unlock_irq(&lock);
}

void invpkg_gate_started(void)
{
	spin_lock_irq(&lock);
	tick();
	end_cut(NULL, INVPKG_GPU_NO_LOSS);
	gate.window.loss = INVPKG_GPU_NO_LOSS;
	gate.window.used_ns = gate.now;
	invpkg_turns_refreshed(&gate.turns);
	spin_unlock_irq(&lock);
}

void invpkg_gate_setup(struct device *dev, unsigned int address_spaces)
{
	hrtimer_setup(&gate.timer, on_timer, CLOCK_MONOTONIC, HRTIMER_MODE_ABS);
	spin_lock_irq(&lock);
	invpkg_turns_init(&gate.turns, address_spaces);
	invpkg_window_init(&gate.window);
	gate.sampler = current;
	gate.dev = dev;
	gate.now = ktime_get_ns();
	gate.suspended_ns = invpkg_suspended_ns(dev);
	gate.timer_ns = U64_MAX;
	gate.closed_until = 0;
	gate.bypass_until = 0;
	gate.stalled_ns = 0;
	gate.switching = false;
	/* It takes no task until it has checked the hardware. */
	gate.working = true;
	spin_unlock_irq(&lock);
}

/* The gate has been bypassed, so no job is waiting. */
void invpkg_gate_teardown(void)
{
	struct invpkg_job *job, *next;

	spin_lock_irq(&lock);
	tick();
	for (int i = 0; i < INVPKG_GPU_SLOTS; i++) {
		list_for_each_entry_safe(job, next, &gate.turns.slot[i].admitted, node)
			remove_job(job);
		replace_fence(&gate.scheduled[i], NULL);
		replace_fence(&gate.stray[i], NULL);
	}
	invpkg_window_begin_cut(&gate.window);
	end_cut(NULL, INVPKG_GPU_NO_LOSS);
	book_rest();
	gate.served = gate.requested;
	gate.sampler = NULL;
	spin_unlock_irq(&lock);

	wake_up_all(&changed);
	hrtimer_cancel(&gate.timer);
	invpkg_hold_flush();
}
