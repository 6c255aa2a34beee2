// SPDX-License-Identifier: GPL-2.0
/* Reports the rate of the GPU's clock, and each change to it. */
#include <linux/clk.h>
#include <linux/mutex.h>
#include <linux/time64.h>

#include "clock.h"

/* Covers every clock's @notified, and orders the calls of its @set_rate. */
static DEFINE_MUTEX(lock);

static void report(struct invpkg_gpu_clock *clock, u64 hz, bool notified)
{
	mutex_lock(&lock);
	if (notified || !clock->notified)
		clock->set_rate(DIV_ROUND_CLOSEST_ULL(hz << INVPKG_GPU_RATE_SHIFT, NSEC_PER_SEC));
	clock->notified |= notified;
	mutex_unlock(&lock);
}

static int on_change(struct notifier_block *notifier, unsigned long event, void *data)
{
	const struct clk_notifier_data *change = data;

	if (event == POST_RATE_CHANGE)
		report(container_of(notifier, struct invpkg_gpu_clock, notifier), change->new_rate,
		       true);
	return NOTIFY_OK;
}

void invpkg_gpu_clock_follow(struct invpkg_gpu_clock *clock, struct device *dev,
			     void (*set_rate)(u32 rate))
{
	struct clk *clk = clk_get(dev, NULL);

	*clock = (struct invpkg_gpu_clock){
		.notifier.notifier_call = on_change, .set_rate = set_rate,
	};
	if (IS_ERR(clk))
		return;
	/* A rate that could go stale unnoticed is worse than none. */
	if (clk_notifier_register(clk, &clock->notifier)) {
		clk_put(clk);
		return;
	}
	clock->clk = clk;
	report(clock, clk_get_rate(clk), false);
}

void invpkg_gpu_clock_leave(struct invpkg_gpu_clock *clock)
{
	if (!clock->clk)
		return;
	clk_notifier_unregister(clock->clk, &clock->notifier);
	clk_put(clock->clk);
	clock->clk = NULL;
}
