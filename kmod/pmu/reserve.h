/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Getting counters. These calls, and counters.h for programming and
 * reading, are all that the layers above know of how the module comes to own a
 * counter. They may sleep, and need the CPU to stay online.
 */
#ifndef INVPKG_PMU_RESERVE_H
#define INVPKG_PMU_RESERVE_H

#include "counters.h"

/* Masks of one CPU's counters. */
struct invpkg_reserve_state {
	/* The counters that the module has now. */
	u8 held;
	/* Those of @held that can count no event but their present one. */
	u8 fixed;
	/* The counters that perf has taken away, or moved to where they cannot be programmed. */
	u8 lost;
	/* The counters that the module has given up to other users of perf. */
	u8 yielded;
};

struct invpkg_reserve_state invpkg_reserve_state(const struct invpkg_counters *counters);

/* Stops those counters of @mask that are perf's, so that a slice can end while that shows. */
void invpkg_reserve_stop(const struct invpkg_counters *counters, unsigned int mask);

/* The counters that the CPU holds, and another user of perf lacks. It needs no lock. */
u8 invpkg_reserve_owed(const struct invpkg_counters *counters, const struct invpkg_type *type);
/* The counters that the CPU should leave to other users of perf from now on. */
u8 invpkg_reserve_to_yield(struct invpkg_counters *counters, const struct invpkg_type *type);

/*
 * Fills @reservation with as many of the counters that @type wants as CPU @nr can
 * give, keeping those that @counters has. It stops those in reservation->yielded,
 * and asks again for the ones in @lost: the caller must first have ended any slice
 * that ran while they were lost.
 */
void invpkg_reserve_get(struct invpkg_reservation *reservation,
			const struct invpkg_counters *counters, unsigned int nr,
			const struct invpkg_type *type, unsigned int lost);
/* Gives back the counters that invpkg_counters_install() left in @reservation. */
void invpkg_reserve_put(struct invpkg_reservation *reservation);

#endif /* INVPKG_PMU_RESERVE_H */
