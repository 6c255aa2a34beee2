/* SPDX-License-Identifier: GPL-2.0 */
/* Holds each core type's slots as pinned perf events, on whichever CPUs are online. */
#ifndef INVPKG_PMU_RESERVE_H
#define INVPKG_PMU_RESERVE_H

#include "core_type.h"

/* Takes cpus_read_lock() and invpkg_lock, as most of this header needs. */
void invpkg_config_lock(void);
void invpkg_config_unlock(void);

/* Makes the type's CPUs follow its slots. A counter that cannot be had is tried again later. */
void invpkg_reserve_update(const struct invpkg_type *type);

struct invpkg_held {
	/* Slots that have a counter on every online CPU of the type, and on at least one. */
	u8 everywhere;
	u8 somewhere;
	/* Slots that are, on some CPU, on a counter that can count nothing else. */
	u8 fixed;
};

struct invpkg_held invpkg_reserve_held(const struct invpkg_type *type);
/* From any context, sched_switch included: a slot was found without a usable counter. */
void invpkg_reserve_retry(void);

int invpkg_reserve_init(void);
void invpkg_reserve_exit(void);

#endif /* INVPKG_PMU_RESERVE_H */
