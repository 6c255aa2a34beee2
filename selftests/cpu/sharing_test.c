// SPDX-License-Identifier: GPL-2.0
/*
 * Counters that come and go: hotplug, power-down, perf, and the "events" parameter.
 *
 * board: --icount --idle
 * board-all: --icount --idle --big-little
 * board-all: --kernel armv7 --icount
 */
#include "cpu/fixture.h"

#define CPUIDLE_USAGE	"/sys/devices/system/cpu/cpu1/cpuidle/state1/usage"

BOTH_PATHS_FIXTURE(power);

static int last_cpu(void)
{
	return cpu_count() - 1;
}

TEST_F(power, cpu_comes_back_counting)
{
	struct runner runner = runner_start(last_cpu());
	struct dev_session session;

	ASSERT_EQ(0, dev_session_open(&session, INVPKG_TARGET_THREAD, runner.pid,
				      "instructions:u"));
	set_cpu_online(last_cpu(), false);
	EXPECT_EXACT(MILLION, base_count_of(runner, MILLION));
	set_cpu_online(last_cpu(), true);
	runner_move(runner, last_cpu());
	EXPECT_EXACT(MILLION, base_count_of(runner, MILLION));
	EXPECT_BETWEEN(2 * MILLION, 2 * (MILLION + SLACK),
		       session_count(&session, runner.pid, 0).value);
}

/* On big.LITTLE that hides a whole kind of core from the load. */
TEST_F(power, cpus_offline_at_load)
{
	struct runner runner = runner_start(0);

	for (int cpu = 1; cpu < cpu_count(); cpu++)
		set_cpu_online(cpu, false);
	ASSERT_EQ(0, load_module(variant->parameters));
	EXPECT_EXACT(MILLION, base_count_of(runner, MILLION));

	for (int cpu = 1; cpu < cpu_count(); cpu++) {
		set_cpu_online(cpu, true);
		runner_move(runner, cpu);
		EXPECT_EXACT(MILLION, base_count_of(runner, MILLION));
	}
}

TEST_F(power, cpu_goes_from_under_a_running_thread)
{
	const uint64_t length = 2000 * MILLION;
	struct runner runner = runner_start(last_cpu());
	struct tally before = tally_process(runner.pid, USER_INSTRUCTIONS);

	pin_to_cpu(0);
	runner_spin(runner, length);
	for (int i = 0; i < 3; i++) {
		sleep_ms(20);
		set_cpu_online(last_cpu(), false);
		set_cpu_online(last_cpu(), true);
		runner_move(runner, last_cpu());
	}
	runner_wait(runner);
	before = tally_since(before, tally_process(runner.pid, USER_INSTRUCTIONS));
	/* Linux 5.10 leaves a thread on the departing CPU until after perf has shut down there. */
	if (kernel_is_5_10())
		EXPECT_HONEST(length, before);
	else
		EXPECT_EXACT(length, before);
}

/* A power-down is counted as it ends, and on a quiet system nothing else may end it. */
static long long power_downs(void)
{
	pin_to_cpu(1);
	pin_to_cpu(0);
	return file_number(CPUIDLE_USAGE, "");
}

static void wait_for_power_down(void)
{
	long long before = power_downs();

	must(before >= 0 && eventually(power_downs() > before));
}

TEST_F(power, idle_power_down_loses_nothing)
{
	struct runner runner = runner_start(1);
	struct reading reading = { 0 };
	struct dev_session session;
	struct tally idle;

	pin_to_cpu(0);
	ASSERT_EQ(0, dev_session_open(&session, INVPKG_TARGET_THREAD, runner.pid,
				      "instructions:u"));
	for (int i = 0; i < 10; i++) {
		/* Debian's 5.10 has no driver for the board's idle state. */
		if (board_has("--idle") && !kernel_is_5_10())
			wait_for_power_down();
		EXPECT_EXACT(MILLION, base_count_of(runner, MILLION));
	}
	EXPECT_BETWEEN(10 * MILLION, 10 * (MILLION + SLACK),
		       session_count(&session, runner.pid, 0).value);

	/* A register that came back as zero would be booked to idle as 2^31 events. */
	ASSERT_EQ(0, dev_read_base(0, 0, &reading));
	idle = tally_row(dev_row(&reading, INVPKG_ROW_IDLE, 0), USER_INSTRUCTIONS);
	EXPECT_EQ(0, idle.value);
}

BOTH_PATHS_FIXTURE(perf);

TEST_F(perf, holds_every_counter_then_lets_go)
{
	struct runner runner = runner_start(0), elsewhere = runner_start(1);
	struct dev_session session;
	struct peer_hoard hoard;
	struct tally counted;

	ASSERT_EQ(0, unload_module());
	hoard = peer_take_counters(0);
	ASSERT_EQ(0, load_module(variant->parameters));
	ASSERT_EQ(0, dev_session_open(&session, INVPKG_TARGET_THREAD, runner.pid,
				      "instructions:u"));

	counted = base_count_of(runner, MILLION);
	EXPECT_EQ(0, counted.value);
	EXPECT_EQ(0, counted.counted_ns);
	EXPECT_LT(0, counted.run_ns);
	EXPECT_EQ(0, session_count(&session, runner.pid, 0).counted_ns);
	EXPECT_EQ(0, dev_info().core_types[dev_core_type(0)].held);
	EXPECT_EQ(NR_KNOWN, dev_info().core_types[dev_core_type(0)].wanted);
	EXPECT_EXACT(MILLION, base_count_of(elsewhere, MILLION));

	peer_release_counters(&hoard);
	ASSERT_TRUE(eventually(all_counters_held()));
	EXPECT_EXACT(2 * MILLION, base_count_of(runner, 2 * MILLION));

	/* The total has what was counted, and says that it is not all. */
	counted = session_count(&session, runner.pid, 0);
	EXPECT_BETWEEN(2 * MILLION, 2 * MILLION + SLACK, counted.value);
	EXPECT_BETWEEN(1, counted.run_ns - 1000, counted.counted_ns);
}

TEST_F(perf, takes_and_releases_the_rest_while_we_count)
{
	const uint64_t length = 500 * MILLION;
	struct runner runner = runner_start(0);
	struct tally before = tally_process(runner.pid, USER_INSTRUCTIONS);

	pin_to_cpu(1);
	runner_spin(runner, length);
	do {
		EXPECT_LT(0, peer_free_counters(0));
		sleep_ms(20);
	} while (!runner_done(runner));
	EXPECT_EXACT(length, tally_since(before, tally_process(runner.pid, USER_INSTRUCTIONS)));
}

MODULE_FIXTURE(parameter, "");

TEST_F(parameter, default_set_leaves_the_rest_to_perf)
{
	struct invpkg_info info = dev_info();
	int counters = info.core_types[0].counters + 1, present = 0;

	EXPECT_EQ(4, info.nr_events);
	EXPECT_STREQ("cycles", info.events[0].name);
	EXPECT_STREQ("instructions", info.events[1].name);
	EXPECT_FALSE(info.flags & INVPKG_INFO_PORTABLE);
	for (unsigned int i = 0; i <= INSTRUCTIONS; i++)
		present += !info.events[i].absent[0];
	EXPECT_EQ(counters - present, peer_free_counters(0));

	ASSERT_EQ(0, unload_module());
	EXPECT_EQ(counters, unused_counters());
	ASSERT_EQ(0, load_module("portable=1"));
	EXPECT_TRUE(dev_info().flags & INVPKG_INFO_PORTABLE);
}

TEST_F(parameter, new_events_never_inherit_old_counts)
{
	struct runner runner = runner_start(0);
	uint32_t generation = dev_info().generation;
	struct reading reading = { 0 };
	struct tally counted;

	runner_run(runner, 5 * MILLION);
	ASSERT_EQ(0, set_base_events("cycles,instructions:u,instructions\n"));
	EXPECT_NE(generation, dev_info().generation);
	EXPECT_STREQ("instructions:u", dev_info().events[1].name);

	runner_run(runner, MILLION);
	ASSERT_EQ(0, dev_read_base(runner.pid, 0, &reading));
	EXPECT_EQ(dev_info().generation,
		  dev_row(&reading, INVPKG_ROW_PROCESS, runner.pid)->generation);
	counted = tally_process(runner.pid, 1);
	EXPECT_BETWEEN(MILLION, MILLION + SLACK, counted.value);
	EXPECT_BETWEEN(1, counted.run_ns, counted.counted_ns);
}

TEST_F(parameter, none_gives_every_counter_back)
{
	struct runner runner = runner_start(0);
	int counters = dev_info().core_types[0].counters + 1;
	struct dev_session session;
	struct tally before;

	ASSERT_EQ(0, set_base_events("none"));
	EXPECT_EQ(0, dev_info().nr_events);
	EXPECT_EQ(counters, unused_counters());

	before = tally_process(runner.pid, 0);
	ASSERT_EQ(0, dev_session_open(&session, INVPKG_TARGET_THREAD, runner.pid,
				      "instructions:u"));
	runner_run(runner, MILLION);
	EXPECT_EXACT(MILLION, session_count(&session, runner.pid, 0));
	EXPECT_LT(before.run_ns, tally_process(runner.pid, 0).run_ns);
	dev_session_close(&session);
	EXPECT_EQ(counters, unused_counters());

	ASSERT_EQ(0, set_base_events(KNOWN_EVENTS));
	EXPECT_EXACT(MILLION, base_count_of(runner, MILLION));
}

TEST_F(parameter, change_under_a_session_is_refused_or_harmless)
{
	struct runner runner = runner_start(0);
	struct dev_session session;
	int err;

	ASSERT_EQ(0, dev_session_open(&session, INVPKG_TARGET_THREAD, runner.pid,
				      "instructions:u"));
	runner_spin(runner, 200 * MILLION);
	err = set_base_events("cycles,r40,r41");
	runner_wait(runner);
	EXPECT_TRUE(!err || err == -EBUSY);
	EXPECT_HONEST(200 * MILLION, session_count(&session, runner.pid, 0));
}

TEST_F(parameter, bad_list_changes_nothing)
{
	static const char *const lists[] = {
		"cylces", "cycles:x", "r", "rxyz", "r11112222333344445", "cycles,none",
		"r1,r2,r3,r4,r5,r6,r7,r8", "a-name-that-is-longer-than-any-event-name-can-be",
	};
	uint32_t generation = dev_info().generation;

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		EXPECT_GT(0, set_base_events(lists[i])) {
			TH_LOG("took \"%s\"", lists[i]);
		}
	}
	EXPECT_EQ(generation, dev_info().generation);
	EXPECT_EQ(4, dev_info().nr_events);
	EXPECT_NE(0, load_module("events=cylces"));
	EXPECT_NE(0, access(INVPKG_DEVICE, F_OK));
}

/* No Cortex-A core has event 0x3f, and perf would open it and read 0. */
TEST_F(parameter, event_that_the_core_lacks_is_absent)
{
	struct runner runner = runner_start(0);

	/* ARMv7's PMU is not asked for its events, so there the command's tables must tell. */
	if (!dev_info().core_types[0].advertised[0]) {
		EXPECT_EQ(0, run_shell("invpkg stat --json -e r3f -- true 2>&1 |\n"
				       "jq -e '.total.counts.r3f | .value == null and .reason != null'"));
		return;
	}
	ASSERT_EQ(0, set_base_events("cycles,r3f"));
	runner_run(runner, MILLION);
	EXPECT_EQ(INVPKG_ABSENT_UNSUPPORTED, dev_info().events[1].absent[0]);
	EXPECT_EQ(0, tally_process(runner.pid, 1).counted_ns);
	EXPECT_LT(0, tally_process(runner.pid, 0).counted_ns);
}

TEST_HARNESS_MAIN
