/* SPDX-License-Identifier: GPL-2.0 */
/* A fresh module, log and model for each test, and none of them left over. */
#ifndef SELFTESTS_GPU_FIXTURE_H
#define SELFTESTS_GPU_FIXTURE_H

#include "kselftest_harness.h"

#include "lib/gpu-session.h"
#include "lib/module.h"

/* The debug kernel on a busy host needs more than the harness allows. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 300

FIXTURE(gpu)
{
	bool begun;
};

FIXTURE_SETUP(gpu)
{
	if (!model_name())
		SKIP(return, "no Mali model");
	setvbuf(stdout, NULL, _IOLBF, 0);
	model_defaults();
	ASSERT_EQ(0, load_module(""));
	model_clear_log();
	self->begun = true;
}

FIXTURE_TEARDOWN(gpu)
{
	if (!self->begun)
		return;
	/* Whatever the test left open would hold the module. */
	closefrom(3);
	EXPECT_EQ(0, unload_module());
	model_defaults();
	driver_allow_profilers(false);
	driver_power_cycle();
}

static inline struct gpu_load frames_at_60_hz(unsigned long frames, uint64_t vertex_us,
					      uint64_t fragment_us)
{
	return (struct gpu_load){
		.passes = { gpu_pass_typical(1, vertex_us), gpu_pass_typical(0, fragment_us) },
		.nr_passes = 2,
		.frames = frames,
		.rate = 60,
	};
}

#endif
