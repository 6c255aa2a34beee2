/* SPDX-License-Identifier: GPL-2.0 */
#ifndef INVPKG_COUNT_HOOKS_H
#define INVPKG_COUNT_HOOKS_H

#include <linux/tracepoint.h>

/* A probe on one of the kernel's tracepoints, which modules can find only by name. */
struct invpkg_probe {
	const char *name;
	void *function;
	struct tracepoint *tracepoint;
};

int invpkg_probe_register(struct invpkg_probe *probe);
/* The probe may still be running; invpkg_hooks_exit() waits for it. */
void invpkg_probe_unregister(struct invpkg_probe *probe);

int invpkg_hooks_init(void);
void invpkg_hooks_exit(void);

#endif /* INVPKG_COUNT_HOOKS_H */
