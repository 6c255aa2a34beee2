// SPDX-License-Identifier: GPL-2.0
/*
 * Events that differ between two kinds of core.
 *
 * board: --cache-model --big-little
 * board-all: --cache-model --big-little --one-pmu
 */
#include "cpu/fixture.h"

#define LITTLE_CPU	0
#define BIG_CPU		2
#define ARM_INST_SPEC	0x1b	/* the A72 has it, and the A53 does not */

MODULE_FIXTURE(core_types, KNOWN_BASE);

TEST_F(core_types, are_told_apart)
{
	struct invpkg_info info = dev_info();
	const struct invpkg_core_type *little = &info.core_types[dev_core_type(LITTLE_CPU)];
	const struct invpkg_core_type *big = &info.core_types[dev_core_type(BIG_CPU)];

	ASSERT_EQ(2, info.nr_core_types);
	EXPECT_EQ(0x3, little->cpus[0]);
	EXPECT_EQ(0xc, big->cpus[0]);
	EXPECT_EQ(0xd03, little->midr >> 4 & 0xfff);
	EXPECT_EQ(0xd08, big->midr >> 4 & 0xfff);
	EXPECT_EQ(peer_event(LITTLE_CPU, 0).type, little->perf_type);
	EXPECT_EQ(peer_event(BIG_CPU, 0).type, big->perf_type);
	EXPECT_EQ(0, little->advertised[0] >> ARM_INST_SPEC & 1);
	EXPECT_EQ(1, big->advertised[0] >> ARM_INST_SPEC & 1);
}

TEST_F(core_types, each_counts_its_own_code)
{
	const int little = dev_core_type(LITTLE_CPU), big = dev_core_type(BIG_CPU);
	struct runner runner = runner_start(LITTLE_CPU);
	const struct invpkg_counts *on_little, *on_big;
	const struct invpkg_row *row;
	struct dev_session session;

	dev_session_prepare(&session, INVPKG_TARGET_THREAD, runner.pid, "mine,r1b:u,instructions:u");
	session.events[0].kind = INVPKG_EVENT_RAW;
	session.events[0].flags = INVPKG_EVENT_EXCLUDE_KERNEL;
	session.events[0].config[little] = ARM_INSTRUCTIONS;
	session.events[0].config[big] = ARM_INST_SPEC;
	session.events[2].absent[big] = INVPKG_ABSENT_BY_CALLER;
	ASSERT_EQ(0, dev_session_start(&session));
	EXPECT_EQ(INVPKG_ABSENT_UNSUPPORTED, session.events[1].absent[little]);
	EXPECT_EQ(INVPKG_PRESENT, session.events[1].absent[big]);

	runner_run(runner, MILLION);
	runner_move(runner, BIG_CPU);
	runner_run(runner, 2 * MILLION);

	row = dev_row(dev_session_rows(&session), INVPKG_ROW_PROCESS, runner.pid);
	on_little = invpkg_row_counts(row, little);
	on_big = invpkg_row_counts(row, big);
	EXPECT_BETWEEN(MILLION, MILLION + SLACK, on_little->event[0].value);
	EXPECT_BETWEEN(2 * MILLION, 2 * MILLION + SLACK, on_big->event[0].value);
	EXPECT_EQ(0, on_little->event[1].counted_ns);
	EXPECT_EQ(on_big->run_ns, on_big->event[1].counted_ns);
	EXPECT_EQ(on_little->run_ns, on_little->event[2].counted_ns);
	EXPECT_EQ(0, on_big->event[2].counted_ns);
}

TEST_F(core_types, self_read_says_when_a_core_lacked_the_event)
{
	struct invpkg_self *counter;
	uint64_t value, missed_ns;

	pin_to_cpu(BIG_CPU);
	ASSERT_EQ(0, invpkg_self_open("r1b:u", &counter));
	EXPECT_EQ(0, invpkg_self_read(counter, &value));

	pin_to_cpu(LITTLE_CPU);
	spin(MILLION);
	EXPECT_EQ(-ENODATA, invpkg_self_read(counter, &value));
	pin_to_cpu(BIG_CPU);
	EXPECT_EQ(-ENODATA, invpkg_self_read(counter, &value));
	EXPECT_GT(MILLION, value);
	EXPECT_EQ(0, invpkg_self_missed_ns(counter, &missed_ns));
	EXPECT_LT(0, missed_ns);
}

TEST_F(core_types, self_read_takes_the_names_of_the_command)
{
	struct invpkg_self *counter;
	uint64_t before[2], after[2];

	pin_to_cpu(BIG_CPU);
	EXPECT_EQ(-EOPNOTSUPP, invpkg_self_open("stall_slot", &counter));
	EXPECT_EQ(-ENOENT, invpkg_self_open("inst_retired:x", &counter));
	ASSERT_EQ(0, invpkg_self_open("INST_RETIRED:u,l1d_cache_refill:u", &counter));
	ASSERT_EQ(0, invpkg_self_read(counter, before));
	spin(MILLION);
	ASSERT_EQ(0, invpkg_self_read(counter, after));
	EXPECT_BETWEEN(MILLION, MILLION + 1000, after[0] - before[0]);
	EXPECT_GT(10, after[1] - before[1]);

	/* Both cores mean the same by both events. */
	pin_to_cpu(LITTLE_CPU);
	spin(MILLION);
	EXPECT_EQ(0, invpkg_self_read(counter, after));
}

TEST_F(core_types, self_read_adds_no_event_that_differs_between_them)
{
	struct invpkg_self *counter;
	uint64_t value;

	/* Both have this code. No table says that it counts the same on both, though the model's does. */
	pin_to_cpu(BIG_CPU);
	ASSERT_EQ(0, invpkg_self_open("r3f0", &counter));
	EXPECT_EQ(0, invpkg_self_read(counter, &value));
	pin_to_cpu(LITTLE_CPU);
	EXPECT_EQ(-ENODATA, invpkg_self_read(counter, &value));
}

TEST_HARNESS_MAIN
