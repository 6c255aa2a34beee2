/* SPDX-License-Identifier: GPL-2.0 */
/* Run time is kept in ticks of invpkg_clock(), and becomes nanoseconds only when it is read. */
#ifndef INVPKG_PMU_CLOCK_H
#define INVPKG_PMU_CLOCK_H

#include <linux/types.h>

u64 invpkg_ticks_to_ns(u64 ticks);
void invpkg_clock_init(void);

#endif /* INVPKG_PMU_CLOCK_H */
