// SPDX-License-Identifier: GPL-2.0
/* Finds drm_sched's tracepoint in the kernel, or in a module as that comes and goes. */
#include <linux/module.h>
#include <linux/tracepoint.h>

#include "sched_probe.h"

static void *probe;
/* The tracepoint that has our probe. Init, exit and the notifier change it, never at once. */
static struct tracepoint *queue_tracepoint;

/* The scheduler exports none of its tracepoints, and has renamed this one. */
static void attach(struct tracepoint *tracepoint, void *data)
{
	if (queue_tracepoint || (strcmp(tracepoint->name, "drm_sched_job_queue") &&
				 strcmp(tracepoint->name, "drm_sched_job")))
		return;
	if (tracepoint_probe_register(tracepoint, probe, NULL))
		pr_warn("invpkg: no memory to follow GPU jobs\n");
	else
		WRITE_ONCE(queue_tracepoint, tracepoint);
}

static void detach(struct tracepoint *tracepoint)
{
	if (!tracepoint || tracepoint != queue_tracepoint)
		return;
	tracepoint_probe_unregister(tracepoint, probe, NULL);
	WRITE_ONCE(queue_tracepoint, NULL);
}

/* The kernel also calls this for each loaded module, as we register and as we unregister. */
static int on_module(struct notifier_block *block, unsigned long event, void *data)
{
	const struct module *module = ((struct tp_module *)data)->mod;

	for (unsigned int i = 0; i < module->num_tracepoints; i++) {
		struct tracepoint *tracepoint = tracepoint_ptr_deref(&module->tracepoints_ptrs[i]);

		if (event == MODULE_STATE_COMING)
			attach(tracepoint, NULL);
		else if (event == MODULE_STATE_GOING)
			detach(tracepoint);
	}
	return NOTIFY_OK;
}

static struct notifier_block module_notifier = { .notifier_call = on_module };

bool invpkg_jobs_traced(void)
{
	return READ_ONCE(queue_tracepoint);
}

int invpkg_sched_probe_init(void *function)
{
	probe = function;
	for_each_kernel_tracepoint(attach, NULL);
	return register_tracepoint_module_notifier(&module_notifier);
}

void invpkg_sched_probe_exit(void)
{
	unregister_tracepoint_module_notifier(&module_notifier);
	detach(queue_tracepoint);
	tracepoint_synchronize_unregister();
}
