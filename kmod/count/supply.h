/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps every online CPU supplied with the counters that its core type wants. */
#ifndef INVPKG_COUNT_SUPPLY_H
#define INVPKG_COUNT_SUPPLY_H

#include "pmu/core_type.h"

/*
 * Gets or gives back counters on each CPU of @type, to match type->wanted. A
 * counter that cannot be had is tried again later. Needs invpkg_config_lock().
 */
void invpkg_supply_update(const struct invpkg_type *type);
/* Gives back all counters of @type until its next update. Needs the same lock. */
void invpkg_supply_drop(const struct invpkg_type *type);
/* Gives way on CPU @nr, if another user of perf has lacked a counter there. Likewise. */
void invpkg_supply_review(unsigned int nr);

/* Masks of a core type's counters. */
struct invpkg_held {
	/* Those that the module has on every online CPU of the type, and on at least one. */
	u8 everywhere;
	u8 somewhere;
	/* Those that, on some CPU, can count no event but their present one. */
	u8 fixed;
	/* Those that, on some CPU, have been given up to other users of perf. */
	u8 yielded;
	/* Those that some CPU lacks, and not merely while one task with perf events runs there. */
	u8 refused;
};

/* Needs invpkg_config_lock(). */
struct invpkg_held invpkg_supply_held(const struct invpkg_type *type);
/* The most counters that others use on a CPU of @type beside task @pid, or 0 for us. Likewise. */
unsigned int invpkg_supply_taken(const struct invpkg_type *type, pid_t pid);
/* Reports that a CPU lacks a counter. It may be called from any context, even sched_switch. */
void invpkg_supply_retry(void);

int invpkg_supply_init(void);
void invpkg_supply_exit(void);

#endif /* INVPKG_COUNT_SUPPLY_H */
