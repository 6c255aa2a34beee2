/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which round of its session a thread counts, and for how long. A fixed order
 * and length would fall into step with a periodic program, and show each round
 * the same part of every frame. So a thread goes through cycles: each gives
 * every round one turn, and its order and the length of its turns are random.
 */
#ifndef INVPKG_COUNT_ROTATION_H
#define INVPKG_COUNT_ROTATION_H

#include "member.h"

/* The bytes that a member of @plan needs after its words. */
size_t invpkg_rotation_size(const struct invpkg_plan *plan);

/*
 * Between two slices of the running thread, on core type @type: aims the member
 * at the next round if its turn is over. Returns the nanoseconds after which to
 * call again.
 */
u32 invpkg_rotation_advance(struct invpkg_member *member, unsigned int type);
/* Adds the turn so far to the member's variances. Call inside the running thread's seqcount. */
void invpkg_rotation_end_turn(struct invpkg_member *member);

void invpkg_rotation_init(void);

#endif /* INVPKG_COUNT_ROTATION_H */
