// SPDX-License-Identifier: GPL-2.0
/*
 * Counts against loops of known length, and against perf's.
 *
 * board: --icount --idle --big-little
 * board-all: --icount --idle
 * board-all: --kernel armv7 --icount
 * board-all: --icount --big-little --one-pmu
 */
#include "cpu/fixture.h"

/* The counters are 32 bits wide, and perf rewrites each one every 2^31 events. */
#define OVERFLOWING	((1ULL << test_size(32, 33)) + 12345)

BOTH_PATHS_FIXTURE(exact);

/* Counts "loop" from its exec, in a session. */
static struct tally command_count(uint64_t instructions, int cpu)
{
	struct dev_session session;
	struct tally tally;
	pid_t pid;

	must(!dev_session_open(&session, INVPKG_TARGET_EXEC, 0, "instructions:u"));
	pid = start_loop(instructions, cpu);
	must(!wait_child(pid));
	tally = session_count(&session, pid, 0);
	dev_session_close(&session);
	return tally;
}

TEST_F(exact, command_alone)
{
	const uint64_t lengths[] = { 1000, MILLION, OVERFLOWING };

	for (size_t i = 0; i < ARRAY_SIZE(lengths); i++)
		EXPECT_EXACT(lengths[i], command_count(lengths[i], 0));
}

TEST_F(exact, on_each_cpu)
{
	for (int cpu = 0; cpu < cpu_count(); cpu++) {
		struct runner runner = runner_start(cpu);
		const struct invpkg_row *row;
		struct dev_session session;

		ASSERT_EQ(0, dev_session_open(&session, INVPKG_TARGET_PROCESS, runner.pid,
					      "instructions:u"));
		EXPECT_EXACT(MILLION, base_count_of(runner, MILLION));

		/* All of it stands under this CPU's core type. */
		row = dev_row(dev_session_rows(&session), INVPKG_ROW_PROCESS, runner.pid);
		for (int type = 0; type < row->nr_core_types; type++) {
			const struct invpkg_counts *counts = invpkg_row_counts(row, type);

			if (type == dev_core_type(cpu))
				EXPECT_BETWEEN(MILLION, MILLION + SLACK, counts->event[0].value);
			else
				EXPECT_BETWEEN(0, 0, counts->event[0].value + counts->run_ns);
		}
		dev_session_close(&session);
		runner_stop(runner);
	}
}

/* The base set and a session count the same loop, which is preempted again and again. */
TEST_F(exact, beside_competitors)
{
	const uint64_t lengths[] = { 1000, MILLION, OVERFLOWING };
	struct runner runner = runner_start(0);
	pid_t hog = start_hog(0);

	for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
		long long before = process_number(runner.pid, "status", "nonvoluntary_ctxt_switches");
		pid_t waker = start_waker(0, lengths[i] > MILLION ? 50000 : 300);
		struct dev_session session;

		ASSERT_EQ(0, dev_session_open(&session, INVPKG_TARGET_THREAD, runner.pid,
					      "instructions:u"));
		EXPECT_EXACT(lengths[i], base_count_of(runner, lengths[i]));
		EXPECT_EXACT(lengths[i], session_count(&session, runner.pid, 0));
		if (lengths[i] > MILLION) {
			EXPECT_LT(before + 10, process_number(runner.pid, "status",
							      "nonvoluntary_ctxt_switches"));
		}
		dev_session_close(&session);
		kill_child(waker);
	}
	kill_child(hog);
}

TEST_F(exact, summed_over_core_types_under_migration)
{
	const uint64_t length = 1000 * MILLION;
	struct runner runner = runner_start(0);
	const struct invpkg_row *row;
	struct dev_session session;

	ASSERT_EQ(0, dev_session_open(&session, INVPKG_TARGET_PROCESS, runner.pid,
				      "instructions:u"));
	start_mover(runner.pid, 2000);
	EXPECT_EXACT(length, base_count_of(runner, length));
	EXPECT_EXACT(length, session_count(&session, runner.pid, 0));

	row = dev_row(&session.reading, INVPKG_ROW_PROCESS, runner.pid);
	EXPECT_LE(4, row->migrations);
	if (board_has("--big-little"))
		EXPECT_EQ(2, row->nr_core_types);
	for (int type = 0; type < row->nr_core_types; type++)
		EXPECT_BETWEEN(1, length + SLACK, invpkg_row_counts(row, type)->event[0].value);
}

#define STEP	100000

static void step_for_ever(uint64_t *steps)
{
	struct sched_param priority = { .sched_priority = 1 };

	pin_to_cpu(1);
	must(!sched_setscheduler(0, SCHED_FIFO, &priority));
	for (uint64_t done = 1;; done++) {
		spin(STEP);
		__atomic_store_n(steps, done, __ATOMIC_RELEASE);
	}
}

/* The thread is on another CPU and hardly ever switches, but says how far it has got. */
TEST_F(exact, running_thread_is_current)
{
	uint64_t *steps = shared_memory(sizeof(*steps));
	pid_t pid;

	pin_to_cpu(0);
	pid = fork_child();
	if (!pid)
		step_for_ever(steps);

	for (uint64_t low = 0, i = 0; i < 5; i++) {
		uint64_t value, high;

		ASSERT_TRUE(eventually(__atomic_load_n(steps, __ATOMIC_ACQUIRE) > low + 10));
		low = __atomic_load_n(steps, __ATOMIC_ACQUIRE);
		value = tally_process(pid, USER_INSTRUCTIONS).value;
		high = __atomic_load_n(steps, __ATOMIC_ACQUIRE) + 2;
		EXPECT_BETWEEN(low * STEP, high * (STEP + SLACK), value);
	}
}

TEST_F(exact, user_and_kernel_add_up)
{
	struct runner runner = runner_start(0);
	struct reading reading = { 0 };
	const struct invpkg_row *row;
	uint64_t parts;

	runner_run(runner, MILLION);
	ASSERT_EQ(0, dev_read_base(runner.pid, 0, &reading));
	row = dev_row(&reading, INVPKG_ROW_PROCESS, runner.pid);
	parts = tally_row(row, USER_INSTRUCTIONS).value + tally_row(row, KERNEL_INSTRUCTIONS).value;
	/* The registers are read one after another, with the kernel's count running. */
	EXPECT_BETWEEN(parts - 2000, parts + 2000, tally_row(row, INSTRUCTIONS).value);
	EXPECT_LT(10000, tally_row(row, KERNEL_INSTRUCTIONS).value);
}

TEST_F(exact, reader_itself_is_current)
{
	struct tally before = tally_process(getpid(), USER_INSTRUCTIONS);

	spin(MILLION);
	EXPECT_BETWEEN(MILLION, MILLION + 20000,
		       tally_process(getpid(), USER_INSTRUCTIONS).value - before.value);
}

/* perf's count and the time just before and just after a reading of everything. */
struct bracket {
	uint64_t perf[2], ns[2];
	struct tally sum;
};

static uint64_t perf_sum(const int *fds)
{
	uint64_t sum = 0;

	for (int cpu = 0; cpu < cpu_count(); cpu++)
		sum += peer_read(fds[cpu]);
	return sum;
}

static struct bracket read_bracketed(const int *fds, int device, unsigned long command,
				     unsigned int event, struct reading *reading)
{
	struct bracket bracket;

	bracket.ns[0] = monotonic_ns();
	bracket.perf[0] = perf_sum(fds);
	must(!dev_read(device, command, 0, 0, reading));
	bracket.perf[1] = perf_sum(fds);
	bracket.ns[1] = monotonic_ns();
	bracket.sum = tally_all(reading, event);
	return bracket;
}

static void expect_whole_machine(struct __test_metadata *_metadata, int device,
				 unsigned long command, unsigned int event)
{
	const int cpus = cpu_count();
	struct reading reading = { 0 };
	struct bracket first, last;
	struct tally counted;
	int fds[CPU_SETSIZE] = { 0 };

	for (int cpu = 0; cpu < cpus; cpu++) {
		struct perf_event_attr attr = peer_event(cpu, ARM_INSTRUCTIONS);

		attr.pinned = 1;
		fds[cpu] = peer_open(&attr, -1, cpu, -1);
	}
	must(!dev_read(device, command, 0, 0, &reading));

	first = read_bracketed(fds, device, command, event, &reading);
	for (int cpu = 0; cpu < cpus; cpu++)
		must(!wait_child(start_loop(50 * MILLION, cpu)));
	spawn_and_reap(10);
	sleep_ms(200);
	last = read_bracketed(fds, device, command, event, &reading);

	counted = tally_since(first.sum, last.sum);
	EXPECT_BETWEEN(last.perf[0] - first.perf[1], last.perf[1] - first.perf[0], counted.value);
	EXPECT_BETWEEN(cpus * (last.ns[0] - first.ns[1]), cpus * (last.ns[1] - first.ns[0]),
		       counted.run_ns);
	EXPECT_EQ(1, dev_count_rows(&reading, INVPKG_ROW_IDLE));
	EXPECT_BETWEEN(100 * MILLION, INT64_MAX,
		       tally_row(dev_row(&reading, INVPKG_ROW_IDLE, 0), event).run_ns);
	for (int cpu = 0; cpu < cpus; cpu++)
		close(fds[cpu]);
}

TEST_F(exact, tasks_plus_idle_equal_the_cpus)
{
	struct dev_session session;

	expect_whole_machine(_metadata, dev_open(), INVPKG_IOC_READ, INSTRUCTIONS);

	ASSERT_EQ(0, dev_session_open(&session, INVPKG_TARGET_ALL, 0, "instructions"));
	expect_whole_machine(_metadata, session.fd, INVPKG_IOC_SESSION_READ, 0);
}

/* Each sample stops and restarts the PMU, and each new event may move ours. */
TEST_F(exact, beside_perf_and_perf_after_us)
{
	const uint64_t length = 100 * MILLION;
	struct runner runner = runner_start(0);
	int perf = peer_user_instructions(runner.pid, 0);
	int sampler = peer_sample(0, 500000);
	uint64_t before;

	EXPECT_EXACT(length, base_count_of(runner, length));
	EXPECT_BETWEEN(length, length + SLACK, peer_read(perf));
	EXPECT_LE(length, peer_read(sampler));
	close(sampler);

	ASSERT_EQ(0, unload_module());
	before = peer_read(perf);
	runner_run(runner, length);
	EXPECT_BETWEEN(length, length + SLACK, peer_read(perf) - before);

	/* These land on the counters that were ours. */
	for (int i = 0; i < 4; i++) {
		perf = peer_user_instructions(runner.pid, 0);
		runner_run(runner, MILLION);
		EXPECT_BETWEEN(MILLION, MILLION + SLACK, peer_read(perf));
	}
}

TEST_HARNESS_MAIN
