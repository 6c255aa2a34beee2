// SPDX-License-Identifier: GPL-2.0
/* The conditions under which registers may be used: power, no reset, and no new jobs. */
#include <linux/delay.h>
#include <linux/pm_runtime.h>

#include "gate.h"
#include "hook.h"
#include "mali.h"

/* After a hung dump, jobs are held long enough to wait for it, drain the GPU and reset it. */
#define HUNG_HOLD_NS	(2500LL * NSEC_PER_MSEC)
#define LINGER_TRIES	6
#define SUSPEND_TRIES	10

struct operation {
	struct mali *mali;
	int (*function)(struct mali *mali);
};

int invpkg_mali_power_get(struct mali *mali)
{
	int err = mali->powered ? 0 : pm_runtime_resume_and_get(mali->dev);

	mali->powered = !err;
	return err;
}

/* This does not mark the GPU busy, so the autosuspend delay still runs from the last job. */
void invpkg_mali_power_put(struct mali *mali)
{
	if (mali->powered)
		pm_runtime_put(mali->dev);
	mali->powered = false;
}

int invpkg_mali_power_cycle(struct mali *mali)
{
	bool slept = false;

	invpkg_mali_power_put(mali);
	/* The driver drops its reference for a job just after it signals the job's end. */
	for (int i = 0; i < SUSPEND_TRIES && !slept; i++) {
		pm_runtime_suspend(mali->dev);
		slept = pm_runtime_status_suspended(mali->dev);
		if (!slept)
			usleep_range(500, 1000);
	}
	if (slept) {
		mali->config = 0;
		mali->overdue = 0;
	}
	return invpkg_mali_power_get(mali) ?: slept ? 0 : -EAGAIN;
}

/* Jobs' fences wait for this, through the pause and through the reset workqueue. */
static int run_paused(void *arg)
{
	const struct operation *operation = arg;
	bool cookie = dma_fence_begin_signalling();
	struct mali *mali = operation->mali;
	int err = invpkg_gate_pause() ?: operation->function(mali);

	/* The dump may yet be written, so nobody may be given its address space. */
	if (err == -ETIME && !mali->hung) {
		WRITE_ONCE(mali->hung, true);
		invpkg_gate_close(HUNG_HOLD_NS);
		invpkg_mali_linger(mali);
	}
	invpkg_gate_resume();
	dma_fence_end_signalling(cookie);
	return err;
}

int invpkg_mali_operate(struct mali *mali, int (*function)(struct mali *mali))
{
	struct operation operation = { mali, function };

	return invpkg_call_on(mali->reset_wq, run_paused, &operation);
}

static int disable(void *arg)
{
	return invpkg_mali_disable(arg);
}

static int linger(void *arg)
{
	return invpkg_mali_linger(arg);
}

/* Only a reset ends a dump, and only runtime PM lets us cause one. Failing that, we wait. */
static void end_hung_dump(struct mali *mali)
{
	if (!invpkg_hook_drain() && !invpkg_mali_power_cycle(mali))
		return;
	for (int i = 0; i < LINGER_TRIES && mali->powered && invpkg_gate_is_closed(); i++)
		if (!invpkg_call_on(mali->reset_wq, linger, mali))
			return;
}

void invpkg_mali_release(struct mali *mali)
{
	if (mali->powered && invpkg_gate_is_closed() && invpkg_mali_is_stuck(mali))
		end_hung_dump(mali);
	if (mali->config && !invpkg_mali_power_get(mali))
		invpkg_call_on(mali->reset_wq, disable, mali);
	invpkg_mali_power_put(mali);
}
