// SPDX-License-Identifier: GPL-2.0
/*
 * PMUs that the module's own driver must not take, or cannot keep. Each board is one of
 * them: perf's driver fails to bind and then binds to a part of a core type, the counters
 * never move, or the registers all read as 0.
 *
 * board-all: --late-pmu --icount
 * board-all: --late-pmu --dead-pmu --icount
 * board-all: --no-pmu --dead-pmu --icount
 */
#include "cpu/fixture.h"
#include "cpu/late_pmu.h"

MODULE_FIXTURE(own_driver, KNOWN_BASE);

static void expect_uncounted(struct __test_metadata *_metadata, struct runner runner)
{
	struct tally counted = base_count_of(runner, MILLION);

	EXPECT_LT(0, counted.run_ns);
	EXPECT_EQ(0, counted.counted_ns);
}

/* Asking for a counter ten times a second would make 2,000 switches. */
static void expect_no_polling(struct __test_metadata *_metadata)
{
	long long before = file_number("/proc/stat", "ctxt");

	sleep(100);
	EXPECT_BETWEEN(0, 1900, file_number("/proc/stat", "ctxt") - before);
}

TEST_F(own_driver, counts_only_where_it_can)
{
	struct runner first = runner_start(0), last = runner_start(1);
	uint32_t generation = dev_info().generation;

	if (board_has("--dead-pmu")) {
		EXPECT_EQ(board_has("--no-pmu") ? INVPKG_ABSENT_NO_PMU : INVPKG_ABSENT_PMU_STILL,
			  dev_info().core_types[0].absent);
		expect_uncounted(_metadata, first);
		return;
	}
	ASSERT_EQ(0, bind_perf_to("pmu-of-no-cpu"));
	EXPECT_NE(generation, dev_info().generation);
	EXPECT_TRUE(dev_info().core_types[0].flags & INVPKG_CORE_OWN_DRIVER);
	EXPECT_EXACT(MILLION, base_count_of(first, MILLION));

	ASSERT_EQ(0, bind_perf_to("pmu-of-last-cpu"));
	EXPECT_EQ(INVPKG_CORE_NO_INTERRUPT, dev_info().core_types[0].flags);
	EXPECT_EQ(1 << 1, dev_info().core_types[0].cpus[0]);
	EXPECT_EXACT(MILLION, base_count_of(last, MILLION));
	expect_uncounted(_metadata, first);
	expect_no_polling(_metadata);

	/* A new load has room for a core type for each driver. */
	ASSERT_EQ(0, load_module(KNOWN_BASE));
	EXPECT_EXACT(MILLION, base_count_of(first, MILLION));
	EXPECT_EXACT(MILLION, base_count_of(last, MILLION));
}

TEST_HARNESS_MAIN
