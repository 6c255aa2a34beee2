/* SPDX-License-Identifier: GPL-2.0 */
/* Which counter counts which of a session's events, and when. Arithmetic only. */
#ifndef INVPKG_SESSION_LAYOUT_H
#define INVPKG_SESSION_LAYOUT_H

#include <linux/types.h>

#include "count/plan.h"

/* The counters on offer, as masks that do not overlap. */
struct invpkg_offer {
	/* What the fixed and the borrowable ones count already. */
	u64 key[INVPKG_MAX_COUNTERS];
	u8 fixed;
	u8 free;
	u8 borrowable;
};

struct invpkg_request {
	struct invpkg_event *events;
	/* One for each event; 0 for an absent one. */
	u64 *key;
	unsigned int nr_events;
};

/*
 * Fills @rounds, which has room for INVPKG_MAX_ROUNDS, and returns their number:
 * at least 1, or an error. A group that can never fit gets no counter in any round,
 * and clears *@complete.
 */
int invpkg_layout_pack(const struct invpkg_request *request, const struct invpkg_offer *offer,
		       struct invpkg_round *rounds, bool *complete);

#endif /* INVPKG_SESSION_LAYOUT_H */
