/* SPDX-License-Identifier: GPL-2.0 */
/* Which slot counts which of a session's events, and when. Arithmetic only. */
#ifndef INVPKG_COUNT_LAYOUT_H
#define INVPKG_COUNT_LAYOUT_H

#include <linux/types.h>

#include "uapi/invpkg.h"

#define INVPKG_NO_SLOT U8_MAX

/* Events that are on the counters at the same time. */
struct invpkg_round {
	u64 key[INVPKG_MAX_COUNTERS];
	/* Not 0, and equal in rounds that set the slots of one core type up alike. */
	u64 shape;
	/* Masks: the slots that it uses, and the base set's that it turns to other events. */
	u8 slots;
	u8 borrowed;
	/* For each of the session's events; INVPKG_NO_SLOT if its group sits this round out. */
	u8 slot_of[INVPKG_MAX_EVENTS];
};

/* The slots on offer, as masks that do not overlap. */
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
 * at least 1, or an error. A group that can never fit gets no slot in any round,
 * and clears *@complete.
 */
int invpkg_layout_plan(const struct invpkg_request *request, const struct invpkg_offer *offer,
		       struct invpkg_round *rounds, bool *complete);

#endif /* INVPKG_COUNT_LAYOUT_H */
