/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeps 32-bit counters from wrapping where there is no overflow interrupt. A counter
 * starts 2^31 below zero, and is rewound, as the interrupt's handler would do it, once
 * it is half way up. Its overflow flag is thus set only if a rewind came 2^30 events
 * late, and so tells when a count cannot be trusted.
 */
#ifndef INVPKG_PMU_REWIND_H
#define INVPKG_PMU_REWIND_H

#include <linux/perf_event.h>

enum invpkg_rewind {
	INVPKG_REWIND_NOT_DUE,
	INVPKG_REWIND_DONE,
	/* It was done, but the counter may have wrapped since it was last read. */
	INVPKG_REWIND_LATE,
};

#ifdef CONFIG_ARM64
#define INVPKG_CAN_REWIND true
/* On the event's CPU, with interrupts off. */
enum invpkg_rewind invpkg_rewind(struct perf_event *event);
/* Says whether this CPU has counters to rewind, and so needs its tick while it is busy. */
void invpkg_rewind_keep_tick(bool keep);
#else
#define INVPKG_CAN_REWIND false
static inline enum invpkg_rewind invpkg_rewind(struct perf_event *event)
{
	return INVPKG_REWIND_NOT_DUE;
}

static inline void invpkg_rewind_keep_tick(bool keep) {}
#endif

#endif /* INVPKG_PMU_REWIND_H */
