/* SPDX-License-Identifier: GPL-2.0 */
/* Tests whether a CPU's counters move. */
#ifndef INVPKG_PMU_TICKING_H
#define INVPKG_PMU_TICKING_H

#include "uapi/invpkg.h"

/* Why @cpu's PMU cannot count, INVPKG_PRESENT if no fault is seen, or an error. */
int invpkg_ticking_check(const struct invpkg_core_type *info, unsigned int cpu);

#endif /* INVPKG_PMU_TICKING_H */
