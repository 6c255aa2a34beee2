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

/* An event that only counts never calls its handler, which serves to tell ours from others'. */
static void mark_of_ours(struct perf_event *event, struct perf_sample_data *data,
			 struct pt_regs *regs)
{
}

bool invpkg_perf_is_ours(const struct perf_event *event)
{
	return event->overflow_handler == mark_of_ours;
}

struct perf_event *invpkg_perf_create(const struct invpkg_code *code, unsigned int cpu,
				      enum invpkg_perf_mode mode)
{
	struct perf_event_attr attr = {
		.type = code->type,
		.config = code->config,
		.disabled = mode == INVPKG_PERF_DISABLED,
		.pinned = mode == INVPKG_PERF_PINNED,
		.exclude_user = !!(code->flags & INVPKG_EVENT_EXCLUDE_USER),
		.exclude_kernel = !!(code->flags & INVPKG_EVENT_EXCLUDE_KERNEL),
		.exclude_hv = !!code->flags,
	};

	return invpkg_perf_open(&attr, cpu, mark_of_ours, NULL);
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
