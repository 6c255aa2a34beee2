// SPDX-License-Identifier: GPL-2.0
/* Sampling periods keep the rate of interrupts bounded, however fast the core is. */
#include <stdlib.h>

#include "capture/sample/private.h"
#include "kselftest_harness.h"

enum { CYCLES, MISSES, CLOCK };

static uint64_t period_of(unsigned int slot, struct sampler_config config, uint64_t hz)
{
	struct machine machine = {};
	uint64_t *periods, period;
	struct plan *plan;

	machine_add_core(&machine, "a76");
	plan = plan_new(&machine);
	plan_add_slot(plan, "cycles", GROUP_ALWAYS);
	plan_add_slot(plan, "cache-misses", GROUP_ALWAYS);
	plan_add_slot(plan, "task-clock", GROUP_ALWAYS);
	periods = choose_periods(plan, &config, hz);
	period = periods[slot];
	free(periods);
	plan_free(plan);
	return period;
}

TEST(a_fast_core_is_not_interrupted_more_often)
{
	struct sampler_config usual = {};

	for (uint64_t hz = 500000000; hz <= 6000000000; hz += 500000000) {
		EXPECT_LE(hz / period_of(CYCLES, usual, hz), 4000);
		EXPECT_LE(hz / 8 / period_of(MISSES, usual, hz), 16000);
	}
}

/* Each period is rounded up to a prime, so a second holds just under 99 of them. */
TEST(a_frequency_holds_at_any_clock)
{
	struct sampler_config config = { .frequency = 99 };

	EXPECT_EQ(98, 800000000 / period_of(CYCLES, config, 800000000));
	EXPECT_EQ(98, 3400000000 / period_of(CYCLES, config, 3400000000));
	EXPECT_EQ(98, 1000000000 / period_of(CLOCK, config, 3400000000));
}

TEST(the_clock_runs_no_faster_than_the_kernel_allows)
{
	struct sampler_config config = { .period = 7 };

	EXPECT_EQ(10000, period_of(CLOCK, config, 0));
}

TEST_HARNESS_MAIN
