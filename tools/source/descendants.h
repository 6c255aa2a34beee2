/* SPDX-License-Identifier: GPL-2.0 */
/* The running descendants of a target's processes, for whatever does not go through the module. */
#ifndef SOURCE_DESCENDANTS_H
#define SOURCE_DESCENDANTS_H

#include "target.h"

/*
 * Lists them in @target->descendants. One that is also among @target->ids is taken out
 * of those, as it would be counted twice.
 */
void target_find_descendants(struct target *target);

#endif
