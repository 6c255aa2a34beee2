/* SPDX-License-Identifier: GPL-2.0 */
/* PMUv3 beside the arm_pmu driver. ../arch.h says what each function is for. */
#ifndef INVPKG_PMU_ARM64_REGISTERS_H
#define INVPKG_PMU_ARM64_REGISTERS_H

#include <clocksource/arm_arch_timer.h>
#include <linux/delay.h>

#include "pmu/arm_pmu.h"

/* Each entry of invpkg_arm_readers has room for a BTI landing pad where one is needed. */
#define INVPKG_ARM_READER_SIZE		(IS_ENABLED(CONFIG_ARM64_BTI_KERNEL) ? 16 : 8)

/*
 * perf rewrites a register at every overflow, and may move its event to another counter.
 * To follow that takes an event's hw.idx, hw.prev_count and count, which lie in three cache
 * lines. But whenever the driver changes any of them it writes all of hw.prev_count, and of
 * a 32-bit event it reads back only the lower half. So we empty the count, and keep a mark
 * in the top bits of hw.prev_count: the counter's entry in invpkg_arm_readers. For as long
 * as the mark is there, that one word says all. The driver leaves those bits all 0 or all 1.
 */
#define INVPKG_ARM_MARK_SHIFT		58
#define INVPKG_ARM_MARKS		(1 << (64 - INVPKG_ARM_MARK_SHIFT))
#define INVPKG_ARM_MARK_ZERO		1
#define INVPKG_ARM_MARK_FIRST		2

#define INVPKG_ARCH_ZERO_EVENT \
	{ .hw.prev_count = LOCAL64_INIT((u64)INVPKG_ARM_MARK_ZERO << INVPKG_ARM_MARK_SHIFT) }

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

bool invpkg_arch_needs_care(void);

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
	unsigned int mark = INVPKG_ARM_MARK_FIRST + event->hw.idx;

	return invpkg_arm_call(invpkg_arm_readers + mark * INVPKG_ARM_READER_SIZE, 0).value;
}

/* Fails if an event has lost its mark. */
static __always_inline bool invpkg_arm_read_marked(const struct invpkg_counting *counting,
						   u64 *total, unsigned int nr)
{
	const char *readers = invpkg_arm_readers;
	struct invpkg_arm_reading reading = {};

	/* Without this the compiler works the address out again for each event. */
	OPTIMIZER_HIDE_VAR(readers);
#pragma GCC unroll 8
	for (unsigned int i = 0; i < nr; i++) {
		u64 previous = local64_read(&counting[i].event->hw.prev_count);
		u64 mark = previous >> INVPKG_ARM_MARK_SHIFT;

		reading = invpkg_arm_call(readers + mark * INVPKG_ARM_READER_SIZE, reading.failed);
		total[i] = (u32)(reading.value - previous);
	}
	return !reading.failed;
}

/*
 * Puts the mark in an event. It fails if the event has no counter, since the driver would
 * give a stopped event's counter away without writing hw.prev_count.
 */
static __always_inline bool invpkg_arm_mark(struct invpkg_counting *counting)
{
	struct perf_event *event = counting->event;
	u64 previous = local64_read(&event->hw.prev_count);
	u64 mark = previous >> INVPKG_ARM_MARK_SHIFT;

	if (mark && mark != INVPKG_ARM_MARKS - 1)
		return true;
	if (event->hw.idx < 0 || event->hw.state & PERF_HES_STOPPED)
		return false;
	counting->last -= local64_read(&event->count);
	local64_set(&event->count, 0);
	mark = INVPKG_ARM_MARK_FIRST + event->hw.idx;
	local64_set(&event->hw.prev_count, mark << INVPKG_ARM_MARK_SHIFT | (u32)previous);
	return true;
}

static __always_inline bool invpkg_arch_read(struct invpkg_counting *counting, u64 *total,
					     unsigned int nr)
{
	while (unlikely(!invpkg_arm_read_marked(counting, total, nr)))
		for (unsigned int i = 0; i < nr; i++)
			if (!invpkg_arm_mark(&counting[i]))
				return false;
	return true;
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
