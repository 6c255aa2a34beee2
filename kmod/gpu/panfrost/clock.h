/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Follows the rate of a GPU's clock, which its governor may change every 50 ms,
 * so that time on the GPU can be turned into cycles without asking the clock.
 */
#ifndef INVPKG_GPU_PANFROST_CLOCK_H
#define INVPKG_GPU_PANFROST_CLOCK_H

#include <linux/math64.h>
#include <linux/notifier.h>

struct device;

#define INVPKG_GPU_RATE_SHIFT 28

struct invpkg_gpu_clock {
	/* NULL while no clock is followed. */
	struct clk *clk;
	struct notifier_block notifier;
	/* @rate is in cycles a nanosecond, shifted left by INVPKG_GPU_RATE_SHIFT; 0 if unknown. */
	void (*set_rate)(u32 rate);
	/* The notifier has given a rate, which is newer than the one that was read at the start. */
	bool notified;
};

/* Both sleep. Between them, @set_rate gets the present rate and every later one, if it can. */
void invpkg_gpu_clock_follow(struct invpkg_gpu_clock *clock, struct device *dev,
			     void (*set_rate)(u32 rate));
void invpkg_gpu_clock_leave(struct invpkg_gpu_clock *clock);

/* Rounding both ends, and not the length, lets many short spans add up without a bias. */
static inline u64 invpkg_gpu_cycles_between(u64 from_ns, u64 to_ns, u32 rate)
{
	return mul_u64_u32_shr(to_ns, rate, INVPKG_GPU_RATE_SHIFT) -
	       mul_u64_u32_shr(from_ns, rate, INVPKG_GPU_RATE_SHIFT);
}

#endif /* INVPKG_GPU_PANFROST_CLOCK_H */
