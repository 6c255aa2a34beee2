// SPDX-License-Identifier: GPL-2.0
/*
 * Chooses the clock of run time. The generic timer is much cheaper to read than the
 * scheduler's clock, but many 32-bit boards lack it, or their firmware has not set it up.
 */
#include <linux/delay.h>
#include <linux/timex.h>
#include <asm/cputype.h>

#include "pmu/arch.h"

#define PFR1_GENERIC_TIMER	GENMASK(19, 16)

DEFINE_STATIC_KEY_FALSE(invpkg_arm_has_timer);

/* If udelay() counts on the timer, the kernel trusts it, and knows its rate. */
static bool timer_drives_delays(void)
{
	unsigned long before, after;
	u32 ticks;

	if (__LINUX_ARM_ARCH__ < 7 ||
	    !(read_cpuid_ext(CPUID_EXT_PFR1) & PFR1_GENERIC_TIMER) || read_current_timer(&before))
		return false;
	isb();
	ticks = invpkg_arm_read_timer();
	isb();
	read_current_timer(&after);
	return ticks - before <= after - before;
}

u64 invpkg_clock_hz(void)
{
	if (!timer_drives_delays())
		return NSEC_PER_SEC;
	static_branch_enable(&invpkg_arm_has_timer);
	return (u64)arm_delay_ops.ticks_per_jiffy * HZ;
}
