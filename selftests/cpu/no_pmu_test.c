// SPDX-License-Identifier: GPL-2.0
/*
 * Without a PMU, time and switches are still counted, and events are absent with the reason.
 *
 * board: --kernel x86-64
 */
#include "cpu/fixture.h"

MODULE_FIXTURE(no_pmu, "");

TEST_F(no_pmu, events_are_absent_with_the_reason)
{
	struct invpkg_info info = dev_info();
	struct invpkg_self *counter;
	struct dev_session session;

	ASSERT_LE(1, info.nr_core_types);
	EXPECT_EQ(INVPKG_ABSENT_NO_PMU, info.core_types[0].absent);
	ASSERT_LE(2, info.nr_events);
	for (unsigned int i = 0; i < info.nr_events; i++) {
		EXPECT_EQ(INVPKG_ABSENT_NO_PMU, info.events[i].absent[0]);
		EXPECT_EQ(0, tally_process(getpid(), i).counted_ns);
	}

	ASSERT_EQ(0, dev_session_open(&session, INVPKG_TARGET_EXEC, 0, "cycles,r03"));
	EXPECT_EQ(INVPKG_ABSENT_NO_PMU, session.events[1].absent[0]);
	EXPECT_EQ(-EOPNOTSUPP, invpkg_self_open("cycles", &counter));
	EXPECT_EQ(0, run_shell("invpkg stat -e cycles -- true 2>&1 | grep -q 'no PMU'"));
}

static uint64_t cpu_time_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

TEST_F(no_pmu, run_time_lies_between_cpu_time_and_elapsed_time)
{
	const uint64_t work_ns = 200 * MILLION, sleep_ns = 100 * MILLION;
	uint64_t start_ns = monotonic_ns(), until;
	struct tally before = tally_process(getpid(), 0), counted;

	for (until = cpu_time_ns() + work_ns; cpu_time_ns() < until;)
		spin(100000);
	usleep(2 * sleep_ns / 1000);
	counted = tally_since(before, tally_process(getpid(), 0));
	EXPECT_BETWEEN(work_ns / 2, monotonic_ns() - start_ns - sleep_ns, counted.run_ns);
}

TEST_F(no_pmu, switches_are_counted)
{
	struct invpkg_watch *watch = listener_open();
	struct runner runner = runner_start(0);
	const struct invpkg_row *row;
	struct dev_session session;
	uint64_t switches;

	pin_to_cpu(0);
	ASSERT_EQ(0, dev_session_open(&session, INVPKG_TARGET_PROCESS, runner.pid, "cycles"));
	for (int i = 0; i < 100; i++)
		runner_run(runner, 1000);
	switches = process_number(runner.pid, "status", "voluntary_ctxt_switches") +
		   process_number(runner.pid, "status", "nonvoluntary_ctxt_switches");
	runner_stop(runner);

	row = dev_row(dev_session_rows(&session), INVPKG_ROW_PROCESS, runner.pid);
	EXPECT_BETWEEN(100, switches + 10, row->switches);
	EXPECT_LT(0, tally_row(row, 0).run_ns);
	EXPECT_BETWEEN(switches, switches + 10, listener_find(watch, runner.pid)->switches);
}

TEST_HARNESS_MAIN
