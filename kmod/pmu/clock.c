// SPDX-License-Identifier: GPL-2.0
/* Converts ticks of the architecture's clock to nanoseconds. */
#include <linux/math64.h>

#include "arch.h"
#include "clock.h"

/* The number of nanoseconds in 2^32 ticks. */
static u64 tick_scale __read_mostly;

u64 invpkg_ticks_to_ns(u64 ticks)
{
	return mul_u64_u64_shr(ticks, tick_scale, 32);
}

void invpkg_clock_init(void)
{
	tick_scale = DIV64_U64_ROUND_CLOSEST((u64)NSEC_PER_SEC << 32, invpkg_clock_hz());
}
