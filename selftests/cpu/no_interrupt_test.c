// SPDX-License-Identifier: GPL-2.0
/*
 * Counts where perf has no PMU, or one whose overflow interrupt does not come. Until the
 * last test binds its driver, --late-pmu is a board with no PMU node.
 *
 * board: --late-pmu --icount --idle --big-little
 * board: --kernel 6.12 --no-pmu-irq --icount
 * board-all: --no-pmu --icount
 * board-all: --wrong-pmu-irq --icount --idle --big-little
 * board-all: --kernel 6.12 --no-pmu --icount --el2 --append nohz_full=1
 */
#include "cpu/fixture.h"
#include "cpu/late_pmu.h"

/* A 32-bit counter wraps twice on the way. */
#define OVERFLOWING	((1ULL << 33) + 12345)

static bool perf_has_no_pmu(void)
{
	return (board_has("--no-pmu") && !board_has("--no-pmu-irq")) || board_has("--late-pmu");
}

static int last_cpu(void)
{
	return cpu_count() - 1;
}

BOTH_PATHS_FIXTURE(counts);

TEST_F(counts, on_each_cpu_and_after_hotplug)
{
	struct invpkg_info info = dev_info();
	struct runner runner = runner_start(0);

	EXPECT_EQ(board_has("--big-little") ? 2 : 1, info.nr_core_types);
	for (unsigned int type = 0; type < info.nr_core_types; type++) {
		EXPECT_EQ(INVPKG_CORE_NO_INTERRUPT |
			  (perf_has_no_pmu() ? INVPKG_CORE_OWN_DRIVER : 0),
			  info.core_types[type].flags);
	}
	for (int cpu = 0; cpu < cpu_count(); cpu++) {
		if (cpu) {
			set_cpu_online(cpu, false);
			set_cpu_online(cpu, true);
		}
		runner_move(runner, cpu);
		/* With --idle, the CPU powers down meanwhile. */
		sleep_ms(50);
		EXPECT_EXACT(MILLION, base_count_of(runner, MILLION));
	}
}

MODULE_FIXTURE(wrap, KNOWN_BASE);

/* Nothing preempts a real-time thread, so no switch or reader can do the rewinding. */
TEST_F(wrap, base_set_session_and_self_read_pass_it)
{
	struct sched_param priority = { .sched_priority = 1 };
	struct tally before, cycles;
	struct invpkg_self *counter;
	uint64_t first, last;

	pin_to_cpu(last_cpu());
	ASSERT_EQ(0, sched_setscheduler(0, SCHED_FIFO, &priority));
	ASSERT_EQ(0, invpkg_self_open("r08:u,cycles:u", &counter));
	before = tally_process(getpid(), USER_INSTRUCTIONS);
	cycles = tally_process(getpid(), CYCLES);
	for (int i = 0; i < 2; i++) {
		uint64_t values[2], length = i ? OVERFLOWING : MILLION;

		ASSERT_EQ(0, invpkg_self_read(counter, values));
		first = values[0];
		spin(length);
		ASSERT_EQ(0, invpkg_self_read(counter, values));
		last = values[0];
		EXPECT_BETWEEN(length, length + 300, last - first);
	}
	EXPECT_EQ(self_reads_are_direct(), invpkg_self_is_direct(counter));

	before = tally_since(before, tally_process(getpid(), USER_INSTRUCTIONS));
	EXPECT_BETWEEN(OVERFLOWING + MILLION, OVERFLOWING + MILLION + 100000, before.value);
	EXPECT_BETWEEN(-4, 4, before.run_ns - before.counted_ns);
	/* A cycle is a nanosecond. */
	cycles = tally_since(cycles, tally_process(getpid(), CYCLES));
	EXPECT_BETWEEN(cycles.run_ns - MILLION, cycles.run_ns + MILLION, cycles.value);
}

static struct tally idle_tally(unsigned int event)
{
	struct reading reading = { 0 };

	must(!dev_read_base(0, 0, &reading));
	return tally_row(dev_row(&reading, INVPKG_ROW_IDLE, 0), event);
}

static long long interrupts_in_sleep(unsigned int seconds)
{
	long long before = file_number("/proc/stat", "intr");

	sleep(seconds);
	return file_number("/proc/stat", "intr") - before;
}

MODULE_FIXTURE(idle, "events=cycles,instructions,instructions:u,cycles:k");

/* A timer that kept one CPU's counters from wrapping would fire at least 50 times in 100 s. */
TEST_F(idle, takes_no_wake_ups)
{
	long long with, without;
	char wake_ups[16] = "";
	FILE *tracer;

	sleep(28);
	tracer = popen("$SELFTESTS/lib/module-wake-ups 102", "re");
	ASSERT_NE(NULL, tracer);
	sleep(2);
	with = interrupts_in_sleep(100);
	EXPECT_NE(NULL, fgets(wake_ups, sizeof(wake_ups), tracer));
	EXPECT_STREQ("0\n", wake_ups);
	ASSERT_EQ(0, pclose(tracer));

	/* Only our debug kernel is quiet enough for 50 interrupts of any other origin to show. */
	if (!debug_kernel())
		return;
	ASSERT_EQ(0, unload_module());
	sleep(30);
	without = interrupts_in_sleep(100);
	EXPECT_BETWEEN(0, without + without / 10 + 25, with);
}

/* Unless it powers down, a sleeping CPU counts a cycle each nanosecond, and wraps in 4.3 s. */
TEST_F(idle, long_sleep_is_exact_or_says_that_it_is_not)
{
	struct tally cycles = idle_tally(0), general = idle_tally(3);

	sleep(100);
	cycles = tally_since(cycles, idle_tally(0));
	general = tally_since(general, idle_tally(3));
	EXPECT_BETWEEN(-4, 4, cycles.run_ns - cycles.counted_ns);
	/* Debian's 5.10 has no driver for the board's idle state. */
	if (board_has("--idle") && !kernel_is_5_10()) {
		EXPECT_BETWEEN(1, cycles.run_ns / 10, cycles.value);
		return;
	}
	EXPECT_BETWEEN(cycles.run_ns - 10 * MILLION, cycles.run_ns + 10 * MILLION, cycles.value);
	EXPECT_BETWEEN(general.counted_ns - 10 * MILLION, general.counted_ns + 10 * MILLION,
		       general.value);
}

MODULE_FIXTURE(session, "events=cycles,instructions");

TEST_F(session, rotates)
{
	const uint64_t length = 200 * MILLION;
	struct runner runner = runner_start(last_cpu());
	struct dev_session session;
	struct tally counted;

	ASSERT_EQ(0, dev_session_open(&session, INVPKG_TARGET_THREAD, runner.pid,
				      "instructions:u,r40,r41,r42,r43,r44,r45,r46"));
	runner_run(runner, length);
	counted = session_count(&session, runner.pid, 0);
	ASSERT_LT(0, counted.counted_ns);
	EXPECT_BETWEEN(45, 55, counted.counted_ns * 100 / counted.run_ns);
	EXPECT_BETWEEN(length * 0.98, length * 1.02,
		       (double)counted.value * counted.run_ns / counted.counted_ns);
}

MODULE_FIXTURE(with_driver, KNOWN_BASE);

/* This lasts until a reboot, so it comes last. */
TEST_F(with_driver, module_and_perf_count_side_by_side)
{
	struct runner runner = runner_start(0);
	struct dev_session session;
	int perf;

	if (perf_has_no_pmu() && !board_has("--late-pmu")) {
		EXPECT_NE(0, run_shell("perf stat -e r08 true 2>&1 | grep -q '[0-9] *r08'"));
		return;
	}
	ASSERT_EQ(0, dev_session_open(&session, INVPKG_TARGET_THREAD, runner.pid,
				      "instructions:u,cycles:u"));
	runner_run(runner, MILLION);
	if (board_has("--late-pmu")) {
		set_cpu_online(last_cpu(), false);
		ASSERT_EQ(0, bind_perf_to("pmu"));
		EXPECT_EQ(0, dev_info().core_types[0].flags);
		EXPECT_STREQ("armv8_pmuv3", dev_info().core_types[0].pmu);
		set_cpu_online(last_cpu(), true);
		EXPECT_EXACT(MILLION, base_count_of(runner_start(last_cpu()), MILLION));
	}

	perf = peer_user_instructions(runner.pid, 0);
	EXPECT_EXACT(2 * MILLION, base_count_of(runner, 2 * MILLION));
	EXPECT_BETWEEN(2 * MILLION, 2 * MILLION + SLACK, peer_read(perf));
	EXPECT_BETWEEN(3 * MILLION, 3 * MILLION + 2 * SLACK,
		       session_count(&session, runner.pid, 0).value);
}

TEST_HARNESS_MAIN
