/* SPDX-License-Identifier: GPL-2.0 */
/* The base set: the events that every thread counts. */
#ifndef INVPKG_COUNT_BASE_H
#define INVPKG_COUNT_BASE_H

#include "pmu/core_type.h"

/* Under invpkg_lock. */
struct invpkg_base {
	struct invpkg_event events[INVPKG_MAX_BASE_EVENTS];
	unsigned int nr_events;
	u32 generation;
};

extern struct invpkg_base invpkg_base;

/* Works out the base set's slots on a core type, unless that is done. Under invpkg_lock. */
int invpkg_base_extend(struct invpkg_type *type);
/* Under invpkg_lock. The caller sets the flags that depend on who asks. */
void invpkg_base_describe(struct invpkg_info *info);

/* The set can change between these two calls, and before the module starts. */
void invpkg_base_start(void);
void invpkg_base_stop(void);

#endif /* INVPKG_COUNT_BASE_H */
