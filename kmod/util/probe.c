// SPDX-License-Identifier: GPL-2.0
/* Finds one of the kernel's tracepoints by name, and attaches a probe to it. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/printk.h>
#include <linux/string.h>

#include "probe.h"

static void match_name(struct tracepoint *tracepoint, void *data)
{
	struct invpkg_probe *probe = data;

	if (!probe->tracepoint && !strcmp(tracepoint->name, probe->name))
		probe->tracepoint = tracepoint;
}

int invpkg_probe_register(struct invpkg_probe *probe)
{
	if (!probe->tracepoint)
		for_each_kernel_tracepoint(match_name, probe);
	if (!probe->tracepoint) {
		pr_err("this kernel has no %s tracepoint\n", probe->name);
		return -EOPNOTSUPP;
	}
	return tracepoint_probe_register(probe->tracepoint, probe->function, NULL);
}

void invpkg_probe_unregister(struct invpkg_probe *probe)
{
	tracepoint_probe_unregister(probe->tracepoint, probe->function, NULL);
}

int invpkg_probes_register(struct invpkg_probe *const *probes, unsigned int nr)
{
	for (unsigned int i = 0; i < nr; i++) {
		int err = invpkg_probe_register(probes[i]);

		if (err) {
			invpkg_probes_unregister(probes, i);
			return err;
		}
	}
	return 0;
}

void invpkg_probes_unregister(struct invpkg_probe *const *probes, unsigned int nr)
{
	while (nr--)
		invpkg_probe_unregister(probes[nr]);
	tracepoint_synchronize_unregister();
}
