// SPDX-License-Identifier: GPL-2.0
/* Creates the perf events through which the module holds counters and asks the driver. */
#include <linux/cred.h>
#include <linux/sched/task.h>

#include "perf.h"

/*
 * perf would ask our caller for the right to count a whole CPU. No caller sees those
 * raw counts, so events are created with the kernel's credentials.
 */
static const struct cred *perf_cred;

struct perf_event *invpkg_perf_open(struct perf_event_attr *attr, unsigned int cpu,
				    perf_overflow_handler_t on_overflow, void *context)
{
	const struct cred *caller = override_creds(perf_cred);
	struct perf_event *event;

	attr->size = sizeof(*attr);
	event = perf_event_create_kernel_counter(attr, cpu, NULL, on_overflow, context);
	revert_creds(caller);
	return event;
}

struct perf_event *invpkg_perf_create(const struct invpkg_code *code, unsigned int cpu,
				      enum invpkg_hold hold)
{
	struct perf_event_attr attr = {
		.type = code->type,
		.config = code->config,
		.disabled = hold == INVPKG_HOLD_NONE,
		.pinned = hold == INVPKG_HOLD_PINNED,
		.exclude_user = !!(code->flags & INVPKG_EVENT_EXCLUDE_USER),
		.exclude_kernel = !!(code->flags & INVPKG_EVENT_EXCLUDE_KERNEL),
		.exclude_hv = !!code->flags,
	};

	return invpkg_perf_open(&attr, cpu, NULL, NULL);
}

int invpkg_perf_init(void)
{
	perf_cred = prepare_kernel_cred(&init_task);
	return perf_cred ? 0 : -ENOMEM;
}

void invpkg_perf_exit(void)
{
	put_cred(perf_cred);
}
