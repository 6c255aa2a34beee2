/* SPDX-License-Identifier: GPL-2.0 */
/* Run time is kept in ticks of invpkg_clock(), and becomes nanoseconds only when it is read. */
#ifndef INVPKG_PMU_CLOCK_H
#define INVPKG_PMU_CLOCK_H

#include <linux/math64.h>

/* The number of nanoseconds in 2^32 ticks. */
extern u64 invpkg_tick_scale;

static inline u64 invpkg_ticks_to_ns(u64 ticks)
{
	return mul_u64_u64_shr(ticks, invpkg_tick_scale, 32);
}

void invpkg_clock_init(void);

#endif /* INVPKG_PMU_CLOCK_H */
