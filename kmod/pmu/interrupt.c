// SPDX-License-Identifier: GPL-2.0
/*
 * Makes a counter overflow, to see whether its interrupt arrives.
 *
 * Arm's counters have 32 bits, and only the overflow interrupt extends them. If the device
 * tree names the wrong one, the driver does not notice, and counts would wrap after a few
 * seconds.
 */
#include <linux/sizes.h>
#include <linux/workqueue.h>

#include "interrupt.h"
#include "perf.h"

#define PERIOD		SZ_1M
#define PATIENCE	(8 * PERIOD)

static void on_overflow(struct perf_event *event, struct perf_sample_data *data,
			struct pt_regs *regs)
{
	WRITE_ONCE(*(bool *)event->overflow_handler_context, true);
}

/* Goes by the counter and not by time, so that a stalled CPU cannot be taken for a faulty one. */
static long overflows_unseen(void *data)
{
	struct perf_event *event = data;
	const bool *seen = event->overflow_handler_context;
	u64 count = 0, last, enabled, running;

	perf_event_enable(event);
	do {
		last = count;
		count = perf_event_read_value(event, &enabled, &running);
	} while (!READ_ONCE(*seen) && count > last && count < PATIENCE);
	perf_event_disable(event);
	return !READ_ONCE(*seen) && count >= PATIENCE;
}

int invpkg_interrupt_is_dead(unsigned int cpu)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.sample_period = PERIOD,
		.disabled = true,
		.pinned = true,
	};
	struct perf_event *event;
	bool seen = false, dead;

	/* x86 counters have 48 bits, and some hypervisors give them no interrupt. */
	if (IS_ENABLED(CONFIG_X86))
		return 0;
	event = invpkg_perf_open(&attr, cpu, on_overflow, &seen);
	if (IS_ERR(event))
		return invpkg_perf_lacks(event) ? 0 : PTR_ERR(event);
	/* An idle CPU counts no cycles. */
	dead = work_on_cpu(cpu, overflows_unseen, event);
	perf_event_release_kernel(event);
	return dead;
}
