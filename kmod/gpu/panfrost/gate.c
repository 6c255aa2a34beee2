// SPDX-License-Identifier: GPL-2.0
/* The gate's lock, timer and entry points. Its decisions are made in rules.c. */
#include "clock.h"
#include "hold.h"
#include "rules.h"

#define PAUSE_TIMEOUT		(HZ / 4)
#define SYNC_TIMEOUT		(2 * HZ)

/* Covers all of @gate. It nests in a job's fence lock, and a package's lock nests in it. */
static DEFINE_SPINLOCK(lock);
static DECLARE_WAIT_QUEUE_HEAD(changed);

static struct invpkg_gate gate;
/* Only the sampler touches this. */
static struct invpkg_gpu_clock gpu_clock;

/* Adds the time since the last tick to whoever has been waiting or running. */
static void tick(void)
{
	u64 now = ktime_get_ns(), elapsed_ns = now - gate.now;

	lockdep_assert_held(&lock);
	gate.now = now;
	invpkg_turns_tick(&gate.turns, elapsed_ns);
	invpkg_window_tick(&gate.window, now, elapsed_ns);
}

/* A timer that fires with nothing to do is cheaper than one that is forever being moved. */
static void set_timer(void)
{
	u64 deadline = invpkg_rules_deadline(&gate), dump_ns = invpkg_rules_dump_due(&gate);

	if (dump_ns > gate.now)
		deadline = min(deadline, dump_ns);
	if (deadline >= gate.timer_ns)
		return;
	gate.timer_ns = deadline;
	hrtimer_start(&gate.timer, ns_to_ktime(deadline), HRTIMER_MODE_ABS);
}

/* Called after every change: lets in whoever may go, and arranges for the rest. */
static void advance(bool just_cut)
{
	struct invpkg_gate_plan plan;

	invpkg_rules_apply(&gate, just_cut);
	if (!gate.working && invpkg_rules_plan(&gate, &plan))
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

static void replace_fence(struct dma_fence **held, struct dma_fence *fence)
{
	dma_fence_put(*held);
	*held = dma_fence_get(fence);
}

static struct gate_party *party_of(const struct gate_job *job)
{
	if (READ_ONCE(job->base.measured))
		return package_party(job->base.package);
	return &gate.window.others;
}

/* Returns the fence that @job must wait for, or NULL once it is admitted. */
static struct dma_fence *arrive(struct gate_job *job, struct drm_sched_entity *entity,
				unsigned int queue)
{
	if (!job->base.gated) {
		job->queue = queue;
		job->party = party_of(job);
		invpkg_turns_arrive(&gate.turns, job, gate.now);
		advance(false);
	}
	if (job->admitted)
		return NULL;
	if (!job->hold && gate.turns.nr_waiting <= INVPKG_MAX_WAITERS) {
		job->hold = invpkg_hold_create(entity);
		/* The counters can start only while jobs are held. */
		if (!job->hold && gate.window.loss == INVPKG_GPU_LOST_NOT_READY)
			gate.window.loss = INVPKG_GPU_LOST_NO_MEMORY;
	}
	if (job->hold)
		return dma_fence_get(&job->hold->fence);
	invpkg_rules_admit(&gate, job);
	advance(false);
	return NULL;
}

/* The scheduler goes straight from here to the driver, and then signals @fence->scheduled. */
static void pass(struct drm_sched_fence *fence, unsigned int queue, bool stray)
{
	spin_lock_irq(&lock);
	wait_event_lock_irq(changed, !gate.paused, lock);
	replace_fence(&gate.scheduled[queue], &fence->scheduled);
	if (stray) {
		replace_fence(&gate.stray[queue], &fence->finished);
		gate.window.tainted = true;
		gate.stray_live = true;
	}
	spin_unlock_irq(&lock);
}

/* The scheduler calls this until it returns NULL, and only when the queue has room. */
struct dma_fence *invpkg_gate_prepare(struct drm_sched_job *sched_job, unsigned int queue)
{
	struct gate_job *job = to_gate_job(invpkg_job_of(sched_job));
	struct dma_fence *fence = NULL;

	if (job && job->base.measured)
		invpkg_gpu_package_grow(job->base.package);
	if (job) {
		spin_lock_irq(&lock);
		tick();
		fence = arrive(job, sched_job->entity, queue);
		spin_unlock_irq(&lock);
	}
	if (!fence)
		pass(sched_job->s_fence, queue, !job);
	return fence;
}

static void remove_job(struct gate_job *job)
{
	if (job->admitted)
		invpkg_window_leave(&gate.window, job->party, job->queue);
	if (job->hold)
		invpkg_hold_release(job->hold);
	job->hold = NULL;
	invpkg_turns_remove(&gate.turns, job, gate.now);
}

void invpkg_gate_job_ended(struct invpkg_job *job)
{
	unsigned long flags;

	if (enter(&flags) && job->gated)
		remove_job(to_gate_job(job));
	leave(flags);
}

/* The open window has some of the job as the others' work, so that window is shared. */
static void adopt_running(struct gate_job *job)
{
	struct gate_party *party = party_of(job);

	if (party == job->party)
		return;
	invpkg_window_leave(&gate.window, job->party, job->queue);
	invpkg_window_enter(&gate.window, party, job->queue);
	job->party = party;
	gate.start_late |= !invpkg_window_counting(&gate.window);
}

void invpkg_gate_adopt(void)
{
	struct gate_job *job;
	unsigned long flags;

	if (enter(&flags)) {
		list_for_each_entry(job, &gate.turns.waiting, node)
			job->party = party_of(job);
		for (int i = 0; i < MALI_QUEUES; i++)
			list_for_each_entry(job, &gate.turns.queue[i].admitted, node)
				adopt_running(job);
	}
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
	bool in_window = enter(&flags) && package_party(package)->in_window;

	gate.requested += in_window;
	leave(flags);
	return in_window;
}

void invpkg_gate_close(u64 ns)
{
	unsigned long flags;

	enter(&flags);
	gate.closed_until = U64_MAX;
	gate.closed_ns = ns;
	leave(flags);
}

void invpkg_gate_open(void)
{
	unsigned long flags;

	enter(&flags);
	gate.closed_until = 0;
	/* Time at a closed gate must not make the sampler look stuck. */
	gate.stalled_ns = 0;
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

bool invpkg_gate_take_plan(struct invpkg_gate_plan *plan)
{
	bool working;

	spin_lock_irq(&lock);
	tick();
	working = invpkg_rules_plan(&gate, plan);
	gate.working = working;
	gate.switching = plan->switches;
	gate.start_late &= !plan->start;
	if (!plan->switches)
		gate.stalled_ns = 0;
	spin_unlock_irq(&lock);
	return working;
}

/* The sampler asks for its next plan at once, so it needs no waking. */
void invpkg_gate_plan_done(const struct invpkg_gate_plan *plan)
{
	spin_lock_irq(&lock);
	tick();
	gate.served = plan->request;
	gate.switching = false;
	gate.stalled_ns = 0;
	advance(plan->cut || plan->start);
	spin_unlock_irq(&lock);
	invpkg_holds_signal();
	wake_up_all(&changed);
}

static bool has_stray(void)
{
	for (int i = 0; i < MALI_QUEUES; i++)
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
	invpkg_window_begin_cut(&gate.window, gate.now);
	spin_unlock_irq(&lock);

	/* Nobody replaces these fences during a pause. */
	for (int i = 0; i < MALI_QUEUES; i++)
		if (gate.scheduled[i] &&
		    dma_fence_wait_timeout(gate.scheduled[i], false, PAUSE_TIMEOUT) <= 0)
			return -EAGAIN;
	return 0;
}

void invpkg_gate_begin_dump(void)
	__acquires(&lock)
{
	spin_lock_irq(&lock);
	tick();
	invpkg_window_time_cut(&gate.window, gate.now);
}

void invpkg_gate_end_dump(void)
	__releases(&lock)
{
	spin_unlock_irq(&lock);
}

void invpkg_gate_resume(void)
{
	spin_lock_irq(&lock);
	gate.paused = false;
	spin_unlock_irq(&lock);
	wake_up_all(&changed);
}

static void end_cut(const u64 *counts, enum invpkg_gpu_loss loss)
{
	if (loss == INVPKG_GPU_NO_LOSS)
		loss = gate.window.loss;
	/* A measured job tired of waiting for the sampler, and ran as the counters were cleared. */
	if (loss == INVPKG_GPU_NO_LOSS)
		loss = INVPKG_GPU_LOST_NOT_READY;
	invpkg_window_end_cut(&gate.window, counts, loss, gate.now);
	gate.window.tainted = gate.stray_live;
}

void invpkg_gate_end_cut(const u64 *counts, enum invpkg_gpu_loss loss)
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
	/* The GPU may have been off until now, and a timeline shows when. */
	book_rest();
	spin_unlock_irq(&lock);
}

/* enter() first books the time so far at the old rate. */
static void set_clock_rate(u32 rate)
{
	unsigned long flags;

	enter(&flags);
	gate.window.clock_rate = rate;
	leave(flags);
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
	gate.start_late = false;
	/* The sampler takes no plan until it has checked the hardware. */
	gate.working = true;
	spin_unlock_irq(&lock);
	invpkg_gpu_clock_follow(&gpu_clock, dev, set_clock_rate);
}

/* The gate has been bypassed, so no job is waiting. */
void invpkg_gate_teardown(void)
{
	struct gate_job *job, *next;

	invpkg_gpu_clock_leave(&gpu_clock);
	spin_lock_irq(&lock);
	tick();
	for (int i = 0; i < MALI_QUEUES; i++) {
		list_for_each_entry_safe(job, next, &gate.turns.queue[i].admitted, node)
			remove_job(job);
		replace_fence(&gate.scheduled[i], NULL);
		replace_fence(&gate.stray[i], NULL);
	}
	invpkg_window_begin_cut(&gate.window, gate.now);
	end_cut(NULL, INVPKG_GPU_NO_LOSS);
	book_rest();
	gate.served = gate.requested;
	gate.sampler = NULL;
	spin_unlock_irq(&lock);

	wake_up_all(&changed);
	hrtimer_cancel(&gate.timer);
	invpkg_holds_flush();
}
