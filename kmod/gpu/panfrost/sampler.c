// SPDX-License-Identifier: GPL-2.0
/* The thread that owns the counters while a session is open, and does what the gate asks. */
#include <linux/freezer.h>
#include <linux/kthread.h>
#include <linux/slab.h>

#include "gate.h"
#include "hook.h"
#include "mali.h"

/* How often the sampler looks for work that falls due with time, while the GPU is in use. */
#define POLL_INTERVAL	(HZ / 20)
/* After the counters have failed to start, jobs run uncounted for this long. */
#define RETRY_NS	(100 * NSEC_PER_MSEC)
/* A late dump holds up every client, so each in a row doubles that time, up to 2^8 times. */
#define MAX_DOUBLINGS	8U
/* Written over each block's enable word before a dump. The GPU never sets that word's top half. */
#define POISON		0xdeadc0de

struct mali_sampler {
	struct task_struct *thread;
	struct completion started;
	enum mali_check_time when;
	/* Once @verdict is not MALI_UNCHECKED, neither it nor @result changes. */
	int verdict;
	struct invpkg_gpu_check result;
	struct mali mali;
};

static enum invpkg_gpu_loss loss_of(int err)
{
	switch (err) {
	case 0:
		return INVPKG_GPU_NO_LOSS;
	case -EOVERFLOW:
		return INVPKG_GPU_LOST_SATURATED;
	case -ECONNRESET:
		return INVPKG_GPU_LOST_RESET;
	case -ENOMEM:
		return INVPKG_GPU_LOST_NO_MEMORY;
	case -EBUSY:
		return INVPKG_GPU_LOST_PROFILER;
	case -ESTALE:
		return INVPKG_GPU_LOST_EVICTED;
	case -EIO:
		return INVPKG_GPU_LOST_DUMP_FAULT;
	case -ETIME:
		return INVPKG_GPU_LOST_DUMP_HUNG;
	default:
		return INVPKG_GPU_LOST_NOT_READY;
	}
}

/* Once the counters are off, a dump that timed out has ended, or a reset has ended it. */
static void forgive_late_dump(struct mali *mali, u64 bypass_ns)
{
	u64 retry_ns = (u64)RETRY_NS << min(mali->late_dumps, MAX_DOUBLINGS);

	if (!mali->hung || mali->unfit || mali->config || mali->overdue)
		return;
	mali->late_dumps++;
	WRITE_ONCE(mali->hung, false);
	invpkg_gate_stopped(INVPKG_GPU_LOST_DUMP_HUNG, max(bypass_ns, retry_ns));
}

/* A GPU that hangs in a dump gets no other until that one has ended. */
static void stop(struct mali *mali, enum invpkg_gpu_loss loss, u64 bypass_ns)
{
	if (mali->hung)
		invpkg_gate_stopped(INVPKG_GPU_LOST_DUMP_HUNG, INVPKG_GATE_FOREVER);
	else if (mali->unfit)
		invpkg_gate_stopped(INVPKG_GPU_LOST_SELF_CHECK, INVPKG_GATE_FOREVER);
	else
		invpkg_gate_stopped(loss, bypass_ns);
	invpkg_mali_release(mali);
	forgive_late_dump(mali, bypass_ns);
	invpkg_gate_open();
}

static int check_for_profilers(const struct mali *mali)
{
	return invpkg_mali_parameter_is_on(&mali->unstable_ioctls) ? -EBUSY : 0;
}

static void cut_without_counts(enum invpkg_gpu_loss loss)
{
	invpkg_gate_pause();
	invpkg_gate_resume();
	invpkg_gate_end_cut(NULL, loss);
}

static void cut(struct mali *mali, bool dump)
{
	int err;

	if (!mali->powered) {
		cut_without_counts(INVPKG_GPU_NO_LOSS);
		return;
	}
	err = check_for_profilers(mali);
	if (err) {
		cut_without_counts(loss_of(err));
	} else {
		err = invpkg_mali_operate(mali, dump ? invpkg_mali_dump : invpkg_mali_clear);
		invpkg_gate_end_cut(dump && !err ? (u64 *)mali->counts : NULL, loss_of(err));
		if (dump && !err)
			mali->late_dumps = 0;
	}
	/* After anything but saturation, the counters may hold what was just written off. */
	if (err && err != -EOVERFLOW)
		stop(mali, loss_of(err), 0);
}

static void give_verdict(struct mali_sampler *sampler, int verdict)
{
	sampler->mali.unfit = verdict < 0;
	/* Pairs with invpkg_mali_verdict(), which then reads the result. */
	smp_store_release(&sampler->verdict, verdict);
}

/* A measured job is waiting, so a check that gave way to other clients may now hold them. */
static int check_if_due(struct mali_sampler *sampler)
{
	int err;

	if (sampler->when == MALI_CHECK_NEVER || sampler->verdict != MALI_UNCHECKED)
		return 0;
	err = invpkg_mali_check(&sampler->mali, true, &sampler->result);
	/* Neither a lack of memory nor a late dump shows that the GPU counts wrongly. */
	if (err != -ENOMEM && !sampler->mali.hung)
		give_verdict(sampler, err);
	return err;
}

/* With no self-check of its own, a sampler has yet to learn which page table is its client's. */
static int enable(struct mali *mali)
{
	return (mali->table ? 0 : invpkg_mali_find_table(mali)) ?: invpkg_mali_enable(mali);
}

/* The counters are cleared after our jobs, so that nobody is charged for them. */
static void start(struct mali_sampler *sampler, unsigned int queue)
{
	struct mali *mali = &sampler->mali;
	int err;

	if (mali->powered)
		invpkg_gate_stopped(INVPKG_GPU_LOST_NOT_READY, 0);
	err = check_for_profilers(mali) ?: invpkg_mali_power_get(mali) ?: check_if_due(sampler) ?:
	      invpkg_mali_client_finish(&mali->client) ?:
	      invpkg_mali_client_run(&mali->client, queue, MALI_JOB_NULL, 1) ?:
	      invpkg_mali_operate(mali, enable);
	if (err) {
		stop(mali, loss_of(err), RETRY_NS);
		return;
	}
	invpkg_gate_started();
	invpkg_gate_open();
}

static void perform(struct mali_sampler *sampler, const struct invpkg_gate_plan *plan)
{
	struct mali *mali = &sampler->mali;

	if (plan->cut)
		cut(mali, plan->dump);
	if (plan->start && !mali->hung && !mali->unfit)
		start(sampler, plan->queue);
	if (plan->stop && mali->powered)
		stop(mali, INVPKG_GPU_LOST_NOT_READY, 0);
	invpkg_gate_plan_done(plan);
}

/*
 * Held jobs make the driver look idle, so it would let the system sleep and we
 * would release them into a dead GPU. But user space freezes before we do, and
 * devices suspend after: we freeze once the last job is counted and none is held.
 */
static void freeze(struct mali *mali)
{
	stop(mali, INVPKG_GPU_LOST_NOT_READY, INVPKG_GATE_FOREVER);
	try_to_freeze();
	stop(mali, INVPKG_GPU_LOST_NOT_READY, 0);
}

static void serve(struct mali_sampler *sampler)
{
	struct mali *mali = &sampler->mali;
	struct invpkg_gate_plan plan;

	set_freezable();
	sched_set_fifo_low(current);
	for (;;) {
		set_current_state(TASK_INTERRUPTIBLE);
		if (kthread_should_stop())
			break;
		if (invpkg_gate_take_plan(&plan)) {
			__set_current_state(TASK_RUNNING);
			perform(sampler, &plan);
		} else if (freezing(current) && !mali->powered) {
			__set_current_state(TASK_RUNNING);
			freeze(mali);
		} else {
			schedule_timeout(mali->powered ? POLL_INTERVAL : MAX_SCHEDULE_TIMEOUT);
		}
	}
	__set_current_state(TASK_RUNNING);
}

/* Undoes as much as the self-check did. The open file keeps the driver until the end. */
static void take_down(struct mali *mali)
{
	if (mali->reset_wq) {
		stop(mali, INVPKG_GPU_LOST_NOT_READY, INVPKG_GATE_FOREVER);
		invpkg_hook_remove();
		invpkg_gate_teardown();
	}
	invpkg_mali_power_put(mali);
	if (mali->io)
		iounmap(mali->io);
	invpkg_mali_parameter_close(&mali->unstable_ioctls);
	invpkg_mali_client_close(&mali->client);
}

static int sampler_main(void *arg)
{
	struct mali_sampler *sampler = arg;
	struct mali *mali = &sampler->mali;
	int verdict = invpkg_mali_set_up(mali, &sampler->result) ?: MALI_UNCHECKED;

	if (verdict == MALI_UNCHECKED && sampler->when != MALI_CHECK_NEVER)
		verdict = invpkg_mali_check(mali, sampler->when == MALI_CHECK_NOW,
					    &sampler->result);
	if (verdict >= 0)
		stop(mali, INVPKG_GPU_LOST_NOT_READY, 0);
	give_verdict(sampler, verdict);
	complete(&sampler->started);
	if (verdict >= 0) {
		serve(sampler);
		if (mali->powered)
			cut(mali, true);
	}
	take_down(mali);
	return 0;
}

struct mali_sampler *invpkg_mali_start(struct device *dev, const struct mali_features *features,
				       enum mali_check_time when)
{
	struct mali_sampler *sampler = kzalloc(sizeof(*sampler), GFP_KERNEL);
	struct task_struct *thread;

	if (!sampler)
		return ERR_PTR(-ENOMEM);
	sampler->when = when;
	init_completion(&sampler->started);
	sampler->mali.dev = dev;
	sampler->mali.features = *features;
	sampler->mali.poison = POISON;

	thread = kthread_create(sampler_main, sampler, "invpkg-gpu");
	if (IS_ERR(thread)) {
		kfree(sampler);
		return ERR_CAST(thread);
	}
	/* After a failed check the thread ends by itself, so kthread_stop() needs a reference. */
	sampler->thread = get_task_struct(thread);
	wake_up_process(thread);
	wait_for_completion(&sampler->started);
	return sampler;
}

int invpkg_mali_verdict(const struct mali_sampler *sampler, struct invpkg_gpu_check *result)
{
	/* Pairs with give_verdict(). */
	int verdict = smp_load_acquire(&sampler->verdict);

	if (verdict != MALI_UNCHECKED)
		*result = sampler->result;
	return verdict;
}

void invpkg_mali_stop(struct mali_sampler *sampler)
{
	kthread_stop(sampler->thread);
	put_task_struct(sampler->thread);
	kfree(sampler);
}

bool invpkg_mali_has_hung(const struct mali_sampler *sampler)
{
	return READ_ONCE(sampler->mali.hung);
}
