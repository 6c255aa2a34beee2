// SPDX-License-Identifier: GPL-2.0
/* Works out how ticks of the architecture's clock convert to nanoseconds. */
#include <linux/math64.h>

#include "arch.h"
#include "clock.h"

u64 invpkg_tick_scale __read_mostly;

void invpkg_clock_init(void)
{
	invpkg_tick_scale = DIV64_U64_ROUND_CLOSEST((u64)NSEC_PER_SEC << 32, invpkg_clock_hz());
}
