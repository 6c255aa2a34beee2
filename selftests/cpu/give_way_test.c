// SPDX-License-Identifier: GPL-2.0
/*
 * The base set gives way to other users of perf. They count five events of a loop with a
 * known mix, and so need every counter but those for cycles and instructions.
 *
 * board: --icount --cache-model
 */
#include "cpu/fixture.h"

#define PASSES		MILLION
#define NR_EVENTS	5
/* The longest that another user of perf may go without its counters. */
#define PROMISED_NS	(10 * MILLION)

enum { BASE_LOADS = 2, BASE_STORES };

static const uint64_t codes[NR_EVENTS] = { 0x70, 0x71, 0x74, 0x75, 0x7e };
static const uint64_t per_pass[NR_EVENTS] = {
	MIX_LOADS, MIX_STORES, MIX_SIMD, MIX_FLOATS, MIX_DMBS
};

struct rival {
	int fd[NR_EVENTS];
};

struct perf_reading {
	uint64_t value, enabled_ns, running_ns;
};

/* Opens a group, or else pinned events, on a task or on a CPU. */
static struct rival rival_open(pid_t pid, int cpu, bool pinned)
{
	struct rival rival;

	for (int i = 0; i < NR_EVENTS; i++) {
		struct perf_event_attr attr = peer_event(0, codes[i]);

		attr.exclude_kernel = 1;
		attr.pinned = pinned;
		attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
		rival.fd[i] = peer_open(&attr, pid, cpu, pinned || !i ? -1 : rival.fd[0]);
	}
	return rival;
}

/* A pinned event that found no counter reads as end of file, and so as zeros here. */
static struct perf_reading rival_read(const struct rival *rival, int i)
{
	struct perf_reading reading = { 0 };

	must(read(rival->fd[i], &reading, sizeof(reading)) >= 0);
	return reading;
}

static void rival_close(const struct rival *rival)
{
	for (int i = NR_EVENTS; i--;)
		close(rival->fd[i]);
}

static struct tally base_count_of_mix(struct runner runner, unsigned int event)
{
	struct tally before = tally_process(runner.pid, event);

	runner_mix(runner, PASSES);
	runner_wait(runner);
	return tally_since(before, tally_process(runner.pid, event));
}

FIXTURE_VARIANT(base) {
	const char *parameters;
};

MODULE_FIXTURE(base, variant->parameters);
FIXTURE_VARIANT_ADD(base, direct) { "events=cycles,instructions,r70:u,r71:u" };
FIXTURE_VARIANT_ADD(base, portable) { "events=cycles,instructions,r70:u,r71:u portable=1" };

/* The runner's first job is beside @rival, and its second after it. */
static void expect_yield_and_return(struct __test_metadata *_metadata, struct runner runner,
				    struct rival rival, uint64_t most_lost_ns)
{
	struct tally loads = base_count_of_mix(runner, BASE_LOADS), instructions;

	for (int i = 0; i < NR_EVENTS; i++) {
		struct perf_reading reading = rival_read(&rival, i);
		uint64_t lost_ns = reading.enabled_ns - reading.running_ns;

		EXPECT_BETWEEN(0, most_lost_ns, lost_ns);
		/* An instruction takes a nanosecond. */
		EXPECT_BETWEEN(per_pass[i] * (PASSES - lost_ns / MIX_INSTRUCTIONS), INT64_MAX,
			       reading.value);
	}
	EXPECT_HONEST(MIX_LOADS * PASSES, loads);
	EXPECT_BETWEEN(0, PROMISED_NS, loads.counted_ns);
	instructions = tally_process(runner.pid, INSTRUCTIONS);
	EXPECT_EQ(instructions.run_ns, instructions.counted_ns);
	EXPECT_EQ(2, dev_info().core_types[0].yielded);
	EXPECT_EQ(0, run_shell("invpkg doctor | grep -q 'given 2 of its 4 counters'"));

	rival_close(&rival);
	ASSERT_TRUE(eventually(all_counters_held()));
	EXPECT_EXACT(MIX_LOADS * PASSES, base_count_of_mix(runner, BASE_LOADS));
}

TEST_F(base, group_on_a_task)
{
	struct runner runner = runner_start(0);

	expect_yield_and_return(_metadata, runner, rival_open(runner.pid, -1, false), PROMISED_NS);
}

TEST_F(base, group_on_a_real_time_task)
{
	struct sched_param priority = { .sched_priority = 1 };
	struct runner runner = runner_start(0);

	pin_to_cpu(1);
	ASSERT_EQ(0, sched_setscheduler(runner.pid, SCHED_FIFO, &priority));
	expect_yield_and_return(_metadata, runner, rival_open(runner.pid, -1, false), PROMISED_NS);
}

TEST_F(base, group_on_a_cpu)
{
	struct runner runner = runner_start(0);

	expect_yield_and_return(_metadata, runner, rival_open(-1, 0, false), PROMISED_NS);
}

TEST_F(base, pinned_events_on_a_task_lose_nothing)
{
	struct runner runner = runner_start(0);

	expect_yield_and_return(_metadata, runner, rival_open(runner.pid, -1, true), 0);
}

TEST_F(base, stays_away_while_the_task_sleeps)
{
	struct runner runner = runner_start(0);
	struct rival rival = rival_open(runner.pid, -1, false);
	struct perf_reading first, second;

	base_count_of_mix(runner, BASE_LOADS);
	first = rival_read(&rival, 0);
	sleep_ms(500);
	base_count_of_mix(runner, BASE_LOADS);
	second = rival_read(&rival, 0);
	EXPECT_BETWEEN(MIX_LOADS * PASSES, MIX_LOADS * PASSES + SLACK, second.value - first.value);
	EXPECT_EQ(second.enabled_ns - first.enabled_ns, second.running_ns - first.running_ns);
}

/* The session keeps the counters from being given up, so perf takes and returns them unasked. */
TEST_F(base, counter_that_was_away_within_a_slice_is_not_exact)
{
	struct sched_param priority = { .sched_priority = 1 };
	struct runner runner = runner_start(0);
	struct dev_session session;
	struct peer_hoard hoard;
	struct tally counted;

	pin_to_cpu(1);
	ASSERT_EQ(0, sched_setscheduler(runner.pid, SCHED_FIFO, &priority));
	ASSERT_EQ(0, dev_session_open(&session, INVPKG_TARGET_THREAD, runner.pid, "r70:u,r71:u"));
	runner_mix(runner, 4 * PASSES);
	sleep_ms(5);
	hoard = peer_take_counters(0);
	EXPECT_EQ(NR_EVENTS, hoard.count);
	sleep_ms(5);
	peer_release_counters(&hoard);
	ASSERT_FALSE(runner_done(runner));
	runner_wait(runner);

	counted = session_count(&session, runner.pid, 0);
	EXPECT_BETWEEN(0, counted.run_ns - 5 * MILLION, counted.counted_ns);
	EXPECT_HONEST(MIX_LOADS * 4 * PASSES, counted);
}

TEST_HARNESS_MAIN
