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

/*
 * One period in which a module was loaded. Its initialisation gets an entry of its own,
 * because the kernel frees that code afterwards.
 */
struct kernel_module {
	/* The module's name, in brackets. */
	char *name;
	/* The inode of its directory in sysfs, which each load creates anew. */
	uint64_t inode;
	/* Where its code starts, and the size of its code and data together. */
	uint64_t base, size;
	/*
	 * The module was certainly loaded from @from_ns to @until_ns. @gone_ns is when
	 * we saw that it had gone, or 0.
	 */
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

/*
 * Update the list, and drop the modules that were gone by @oldest_ns. Returns whether
 * any module is fresh.
 */
bool kernel_modules_look(struct kernel_modules *modules, uint64_t oldest_ns);
/* The fresh module of this name, or NULL. */
struct kernel_module *kernel_modules_fresh(struct kernel_modules *modules, const char *name);
/* Call this once the fresh modules have their symbols, as labels whose limits are not set. */
void kernel_modules_settle(struct kernel_modules *modules);
void kernel_modules_free(struct kernel_modules *modules);

#endif
