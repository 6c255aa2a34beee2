// SPDX-License-Identifier: GPL-2.0
/* Swaps the schedulers' operations for a copy that asks the gate before each job. */
#include <linux/iopoll.h>

#include "gate.h"
#include "hook.h"

/* Two jobs on a queue may each run for half a second, and the second may end in a reset. */
#define DRAIN_TIMEOUT_US	(1500 * USEC_PER_MSEC)

/* Written only while no scheduler has our operations. */
static struct drm_gpu_scheduler *hooked[MALI_QUEUES];
static const struct drm_sched_backend_ops *driver_ops;
static struct drm_sched_backend_ops gated_ops;

void invpkg_call_work(struct work_struct *work)
{
	struct invpkg_call *call = container_of(work, struct invpkg_call, work);

	call->result = call->function(call->arg);
}

static struct dma_fence *prepare(struct drm_sched_job *job, struct drm_sched_entity *entity)
{
	struct dma_fence *fence;
	bool cookie;

	if (!invpkg_sched_will_run(job) || invpkg_job_is_own(job))
		return NULL;
	cookie = dma_fence_begin_signalling();
	fence = invpkg_gate_prepare(job, job->sched == hooked[1]);
	dma_fence_end_signalling(cookie);
	return fence;
}

static int toggle_ops(void *arg)
{
	struct drm_gpu_scheduler *sched = arg;

	invpkg_sched_park(sched);
	/* Orders the filling of our copy before its use by the scheduler's other threads. */
	smp_store_release(&sched->ops, sched->ops == driver_ops ? &gated_ops : driver_ops);
	invpkg_sched_unpark(sched);
	return 0;
}

/* The scheduler tests the hook and then calls it, so it must not be running meanwhile. */
static void toggle_all(void)
{
	for (int i = 0; i < MALI_QUEUES; i++)
		invpkg_call_on(invpkg_sched_queue(hooked[i]), toggle_ops, hooked[i]);
}

int invpkg_hook_install(struct drm_gpu_scheduler *const sched[MALI_QUEUES])
{
	const struct drm_sched_backend_ops *ops = sched[0]->ops;

	if (sched[0] == sched[1] || sched[1]->ops != ops || ops->invpkg_prepare_job ||
	    sched[1]->timeout_wq != sched[0]->timeout_wq)
		return -EOPNOTSUPP;
	memcpy(hooked, sched, sizeof(hooked));
	driver_ops = ops;
	gated_ops = *ops;
	gated_ops.invpkg_prepare_job = prepare;
	toggle_all();
	return 0;
}

void invpkg_hook_remove(void)
{
	toggle_all();
}

static int count_in_flight(void *arg)
{
	int jobs = 0;

	for (int i = 0; i < MALI_QUEUES; i++)
		jobs += invpkg_sched_in_flight(hooked[i]);
	return jobs;
}

/* A reset takes its jobs off the count for a while, so count where no reset can run. */
static int in_flight(void)
{
	return invpkg_call_on(hooked[0]->timeout_wq, count_in_flight, NULL);
}

int invpkg_hook_drain(void)
{
	int jobs;

	read_poll_timeout(in_flight, jobs, !jobs || !invpkg_gate_is_closed(), 200, DRAIN_TIMEOUT_US,
			  false);
	return jobs ? -ETIMEDOUT : 0;
}

static int get_last_fences(void *arg)
{
	struct dma_fence **last = arg;
	struct drm_sched_job *job;

	for (int i = 0; i < MALI_QUEUES; i++) {
		spin_lock(&hooked[i]->job_list_lock);
		if (!list_empty(&hooked[i]->pending_list)) {
			job = list_last_entry(&hooked[i]->pending_list, struct drm_sched_job, list);
			last[i] = dma_fence_get(&job->s_fence->finished);
		}
		spin_unlock(&hooked[i]->job_list_lock);
	}
	return 0;
}

/* A queue's jobs end in order, so the last one stands for all. */
int invpkg_hook_outwait(void)
{
	struct dma_fence *last[MALI_QUEUES] = {};
	long timeout = usecs_to_jiffies(DRAIN_TIMEOUT_US);
	int err = invpkg_call_on(hooked[0]->timeout_wq, get_last_fences, last);

	for (int i = 0; i < MALI_QUEUES; i++) {
		if (last[i] && dma_fence_wait_timeout(last[i], false, timeout) <= 0)
			err = -ETIMEDOUT;
		dma_fence_put(last[i]);
	}
	return err;
}

void invpkg_hook_exit(void)
{
	if (driver_ops)
		synchronize_rcu_tasks();
}
