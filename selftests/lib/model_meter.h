/* SPDX-License-Identifier: GPL-2.0 */
/* The meter register of the board's --cache-model, which counts an event whatever the PMU does. */
#ifndef SELFTESTS_MODEL_METER_H
#define SELFTESTS_MODEL_METER_H

#include <stdint.h>
#include <stdlib.h>

#define MODEL_L1_MISSES		0x03
#define MODEL_SYSREGS		0x3f0
#define MODEL_BARRIERS		0x3f1

#define MODEL_L1_BYTES		(32 * 1024)
#define MODEL_LINE_BYTES	64

#ifdef __aarch64__
static inline void model_meter_choose(uint64_t event)
{
	asm volatile("msr s3_3_c15_c15_7, %0" : : "r" (event) : "memory");
}

static inline uint64_t model_meter_read(void)
{
	uint64_t count;

	asm volatile("mrs %0, s3_3_c15_c15_7" : "=r" (count) : : "memory");
	return count;
}
#else
static inline void model_meter_choose(uint64_t event) { abort(); }
static inline uint64_t model_meter_read(void) { abort(); }
#endif

#endif /* SELFTESTS_MODEL_METER_H */
