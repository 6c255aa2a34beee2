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

/* Fills @code with what each event of @base is on @type. Needs invpkg_config_lock(). */
int invpkg_base_resolve(struct invpkg_base *base, const struct invpkg_type *type,
			struct invpkg_code *code);
/* Makes @type want a counter for each @code that it has, and no others. Under invpkg_lock. */
void invpkg_base_apply(struct invpkg_type *type, const struct invpkg_code *code);
/* Does both for the present base set, unless @type has it already. */
int invpkg_base_extend(struct invpkg_type *type);
/* Makes @base the base set. Needs invpkg_config_lock(), and that no session is open. */
int invpkg_base_change(const struct invpkg_base *base);

#endif /* INVPKG_COUNT_BASE_H */
