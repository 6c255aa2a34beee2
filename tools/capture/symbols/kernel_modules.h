/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which loadable modules the kernel has had, and when. perf does not report
 * them, so we look from time to time. A module is taken to be there only
 * between two looks that both saw it: before and after, its addresses may
 * have been another's.
 */
#ifndef CAPTURE_KERNEL_MODULES_H
#define CAPTURE_KERNEL_MODULES_H

#include "symbols.h"

/* One stay of a module. Its initialisation is a stay of its own, as that code is then freed. */
struct kernel_module {
	/* In brackets. */
	char *name;
	/* Of its directory in sysfs, which each load makes anew. */
	uint64_t inode;
	/* Where its code starts, and the size of its code and data together. */
	uint64_t base, size;
	/* It was there from the first time to the second, and gone by the third, if that is set. */
	uint64_t from_ns, until_ns, gone_ns;
	bool loading, present;
	/* Its symbols have yet to be read. */
	bool fresh;
	struct symbols symbols;
};

struct kernel_modules {
	/* Where proc and sys are: "" but in tests. */
	const char *root;
	struct kernel_module *list;
	size_t count;
	uint64_t digest;
};

/* Returns whether any module is fresh. Nobody will ask about a time before @oldest_ns. */
bool kernel_modules_look(struct kernel_modules *modules, uint64_t oldest_ns);
/* The fresh module of this name, or NULL. */
struct kernel_module *kernel_modules_fresh(struct kernel_modules *modules, const char *name);
/* Call this once the fresh modules have their symbols, as labels whose limits are not set. */
void kernel_modules_settle(struct kernel_modules *modules);
void kernel_modules_free(struct kernel_modules *modules);

#endif
