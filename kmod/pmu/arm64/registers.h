/* SPDX-License-Identifier: GPL-2.0 */
/* PMUv3 beside the arm_pmu driver. ../arch.h says what each function is for. */
#ifndef INVPKG_PMU_ARM64_REGISTERS_H
#define INVPKG_PMU_ARM64_REGISTERS_H

#include <clocksource/arm_arch_timer.h>
#include <linux/delay.h>

#include "util/compat.h"

#define INVPKG_ARM_CYCLE_COUNTER	31

/* Each entry of invpkg_arm_readers has room for a BTI landing pad where one is needed. */
#define INVPKG_ARM_READER_SIZE		(IS_ENABLED(CONFIG_ARM64_BTI_KERNEL) ? 16 : 8)
#define INVPKG_ARCH_ZERO_IDX		(-2)

extern const char invpkg_arm_readers[];

static inline u64 invpkg_clock(void)
{
	return arch_timer_read_counter();
}

/* No ISB: an exception or a context switch lies between any two calls. */
static __always_inline u64 invpkg_clock_quick(void)
{
	return read_sysreg(cntvct_el0);
}

/* The timer's rate as udelay() knows it. Firmware often gets CNTFRQ_EL0 wrong. */
static inline u64 invpkg_clock_hz(void)
{
	return (u64)loops_per_jiffy * HZ;
}

bool invpkg_arch_identify(struct invpkg_core_type *info);
bool invpkg_arch_needs_care(void);
u64 invpkg_arch_key(const struct invpkg_core_type *info, const struct perf_event *event);
bool invpkg_arch_is_instructions(u64 key);
bool invpkg_arch_is_cycles(u64 key);
bool invpkg_arch_program(struct perf_event *event, u64 key);

static inline u16 invpkg_arch_code(u64 key)
{
	return key;
}

static inline void invpkg_arch_sync(void)
{
	isb();
}

/* @idx is an event's hw.idx, and not negative. */
static __always_inline unsigned int invpkg_arm_counter(int idx)
{
	return INVPKG_ARM_IDX_BIAS ? (idx - INVPKG_ARM_IDX_BIAS) & 31 : idx;
}

struct invpkg_arm_reading {
	u64 value;
	u64 failed;
};

/* Touches no memory, since a sanitiser's call for that would overwrite both registers. */
static __always_inline struct invpkg_arm_reading invpkg_arm_call(const void *reader, u64 failed)
{
	register u64 x17 asm("x17") = failed;
	register u64 x16 asm("x16");
	u64 value;

	asm volatile("blr %2" : "=r" (x16), "+r" (x17) : "r" (reader) : "x30");
	value = x16;
	failed = x17;
	return (struct invpkg_arm_reading){ value, failed };
}

/* The whole register of an event that has a counter. */
static inline u64 invpkg_arm_read_register(const struct perf_event *event)
{
	const char *reader = invpkg_arm_readers + event->hw.idx * INVPKG_ARM_READER_SIZE;

	return invpkg_arm_call(reader, 0).value;
}

/*
 * perf rewrites the register at every overflow, at least every 2^31 events, and
 * may move the event to another counter, so nothing here can be remembered.
 */
static __always_inline bool invpkg_arch_read(struct perf_event * const *events, u64 *total,
					     unsigned int nr)
{
	const char *readers = invpkg_arm_readers;
	struct invpkg_arm_reading reading = {};

	/* Or the compiler works the address out again for each event. */
	OPTIMIZER_HIDE_VAR(readers);
#pragma GCC unroll 8
	for (unsigned int i = 0; i < nr; i++) {
		struct perf_event *event = events[i];

		reading = invpkg_arm_call(readers + (long)event->hw.idx * INVPKG_ARM_READER_SIZE,
					  reading.failed);
		total[i] = (u32)(reading.value - local64_read(&event->hw.prev_count));
		total[i] += local64_read(&event->count);
	}
	return !reading.failed;
}

static inline u64 invpkg_arch_user_access(void)
{
	return read_sysreg(pmuserenr_el0);
}

/* The return to user space synchronises this. */
static inline void invpkg_arch_set_user_access(u64 value)
{
	write_sysreg(value, pmuserenr_el0);
}

static inline bool invpkg_arch_can_retype(const struct perf_event *event)
{
	int idx = READ_ONCE(event->hw.idx);

	return idx >= 0 && invpkg_arm_counter(idx) < INVPKG_ARM_CYCLE_COUNTER;
}

/*
 * perf starts a counter at most 2^31 below zero and rewrites it once it passes
 * zero, so as a signed number the register never wraps.
 */
static inline bool invpkg_arch_self_step(struct perf_event *event, u64 total,
					 struct invpkg_self_step *step)
{
	unsigned int counter = invpkg_arm_counter(event->hw.idx);
	s32 reading = total - local64_read(&event->count) + local64_read(&event->hw.prev_count);

	if (counter > INVPKG_ARM_CYCLE_COUNTER)
		return false;
	step->total = -(s64)reading;
	step->action = (INVPKG_STEP_COUNTER + counter) * INVPKG_STEP_STRIDE;
	return true;
}

#endif /* INVPKG_PMU_ARM64_REGISTERS_H */
