// SPDX-License-Identifier: GPL-2.0
/*
 * The base set and sessions give way to other users of perf. These count up to five events of
 * a loop with a known mix, and then need every counter but those for cycles and instructions.
 *
 * The debug kernel's own checks can take a session past the time that is promised.
 *
 * board: --kernel 6.12 --icount --cache-model
 * board-all: --icount --cache-model
 * board-all: --kernel 6.1 --icount --cache-model
 * board-all: --kernel latest --icount --cache-model
 * board-all: --kernel rt --icount --cache-model
 */
#include <sys/ioctl.h>
#include <sys/stat.h>

#include "cpu/fixture.h"

#define PASSES		MILLION
#define NR_EVENTS	5
#define CGROUPS		"/sys/fs/cgroup"
/* The longest that another user of perf may go without its counters. */
#define PROMISED_NS	(10 * MILLION)

#define BASE_SET	"events=cycles,instructions,r70:u,r71:u"
/* The base set's two events, and one for each counter that it leaves. */
#define ALL_EVENTS	"r70:u,r71:u,r74:u,r75:u,r7e:u"
#define LAST_EVENT	(NR_EVENTS - 1)

enum { BASE_LOADS = 2, BASE_STORES };

enum rival_kind { GROUP, PINNED, LEFTOVERS };

static const uint64_t codes[NR_EVENTS] = { 0x70, 0x71, 0x74, 0x75, 0x7e };
static const uint64_t per_pass[NR_EVENTS] = {
	MIX_LOADS, MIX_STORES, MIX_SIMD, MIX_FLOATS, MIX_DMBS
};

struct rival {
	int nr, fd[NR_EVENTS];
};

struct perf_reading {
	uint64_t value, enabled_ns, running_ns;
};

static struct perf_event_attr rival_event(int i)
{
	struct perf_event_attr attr = peer_event(0, codes[i]);

	attr.exclude_kernel = 1;
	attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	return attr;
}

/* Opens the first @nr events, on a task or on a CPU. */
static struct rival rival_open(pid_t pid, int cpu, enum rival_kind kind, int nr)
{
	struct rival rival = { .nr = nr };

	for (int i = 0; i < nr; i++) {
		struct perf_event_attr attr = rival_event(i);

		attr.pinned = kind == PINNED;
		attr.aux_watermark = kind == LEFTOVERS ? INVPKG_PERF_LEFTOVERS : 0;
		rival.fd[i] = peer_open(&attr, pid, cpu, kind == GROUP && i ? rival.fd[0] : -1);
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
	for (int i = rival->nr; i--;)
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
FIXTURE_VARIANT_ADD(base, direct) { BASE_SET };
FIXTURE_VARIANT_ADD(base, portable) { BASE_SET " portable=1" };

/* The rival has counted one job, but for at most @most_lost_ns. */
static void expect_served(struct __test_metadata *_metadata, const struct rival *rival,
			  uint64_t most_lost_ns)
{
	for (int i = 0; i < rival->nr; i++) {
		struct perf_reading reading = rival_read(rival, i);
		uint64_t lost_ns = reading.enabled_ns - reading.running_ns;

		EXPECT_BETWEEN(0, most_lost_ns, lost_ns);
		/* An instruction takes a nanosecond. */
		EXPECT_BETWEEN(per_pass[i] * (PASSES - lost_ns / MIX_INSTRUCTIONS), INT64_MAX,
			       reading.value);
	}
}

/* The runner's first job is beside @rival, and its second after it. */
static void expect_yield_and_return(struct __test_metadata *_metadata, struct runner runner,
				    struct rival rival, uint64_t most_lost_ns)
{
	struct tally loads = base_count_of_mix(runner, BASE_LOADS), instructions;

	expect_served(_metadata, &rival, most_lost_ns);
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

	expect_yield_and_return(_metadata, runner, rival_open(runner.pid, -1, GROUP, NR_EVENTS),
				PROMISED_NS);
}

TEST_F(base, group_on_a_real_time_task)
{
	struct sched_param priority = { .sched_priority = 1 };
	struct runner runner = runner_start(0);

	pin_to_cpu(1);
	ASSERT_EQ(0, sched_setscheduler(runner.pid, SCHED_FIFO, &priority));
	expect_yield_and_return(_metadata, runner, rival_open(runner.pid, -1, GROUP, NR_EVENTS),
				PROMISED_NS);
}

TEST_F(base, group_on_a_cpu)
{
	struct runner runner = runner_start(0);

	expect_yield_and_return(_metadata, runner, rival_open(-1, 0, GROUP, NR_EVENTS), PROMISED_NS);
}

TEST_F(base, pinned_events_on_a_task_lose_nothing)
{
	struct runner runner = runner_start(0);

	expect_yield_and_return(_metadata, runner, rival_open(runner.pid, -1, PINNED, NR_EVENTS), 0);
}

TEST_F(base, stays_away_while_the_task_sleeps)
{
	struct runner runner = runner_start(0);
	struct rival rival = rival_open(runner.pid, -1, GROUP, NR_EVENTS);
	struct perf_reading first, second;

	base_count_of_mix(runner, BASE_LOADS);
	first = rival_read(&rival, 0);
	sleep_ms(500);
	base_count_of_mix(runner, BASE_LOADS);
	second = rival_read(&rival, 0);
	EXPECT_BETWEEN(MIX_LOADS * PASSES, MIX_LOADS * PASSES + SLACK, second.value - first.value);
	EXPECT_EQ(second.enabled_ns - first.enabled_ns, second.running_ns - first.running_ns);
}

/* Two real-time threads keep the module's workers off, so perf takes and returns counters unasked. */
TEST_F(base, counter_that_was_away_within_a_slice_is_not_exact)
{
	struct sched_param priority = { .sched_priority = 1 };
	struct runner runner = runner_start(0);
	struct dev_session session;
	struct tally counted;
	struct rival rival;

	pin_to_cpu(1);
	ASSERT_EQ(0, sched_setscheduler(runner.pid, SCHED_FIFO, &priority));
	ASSERT_EQ(0, dev_session_open(&session, INVPKG_TARGET_THREAD, runner.pid, "r70:u,r71:u"));
	runner_mix(runner, 4 * PASSES);
	sleep_ms(5);
	ASSERT_EQ(0, sched_setscheduler(0, SCHED_FIFO, &priority));
	rival = rival_open(-1, 0, PINNED, NR_EVENTS);
	spin(5 * MILLION);
	/* On PREEMPT_RT, closing an event would wait for RCU, and so for the runner's end. */
	for (int i = 0; i < NR_EVENTS; i++) {
		EXPECT_NE(0U, rival_read(&rival, i).running_ns);
		ASSERT_EQ(0, ioctl(rival.fd[i], PERF_EVENT_IOC_DISABLE, 0));
	}
	spin(10 * MILLION);
	ASSERT_FALSE(runner_done(runner));
	runner_wait(runner);

	counted = session_count(&session, runner.pid, 0);
	EXPECT_BETWEEN(0, counted.run_ns - 5 * MILLION, counted.counted_ns);
	EXPECT_HONEST(MIX_LOADS * 4 * PASSES, counted);
}

static struct tally session_count_of_mix(struct dev_session *session, struct runner runner,
					 unsigned int event)
{
	struct tally before = session_count(session, runner.pid, event);

	runner_mix(runner, PASSES);
	runner_wait(runner);
	return tally_since(before, session_count(session, runner.pid, event));
}

/* As expect_yield_and_return(), for a session that has every counter. */
static void expect_session_yields(struct __test_metadata *_metadata, struct dev_session *session,
				  struct runner runner, struct rival rival, uint64_t most_lost_ns)
{
	struct tally barriers = session_count_of_mix(session, runner, LAST_EVENT);

	expect_served(_metadata, &rival, most_lost_ns);
	EXPECT_HONEST(MIX_DMBS * PASSES, barriers);
	EXPECT_BETWEEN(0, PROMISED_NS, barriers.counted_ns);

	rival_close(&rival);
	ASSERT_TRUE(eventually(all_counters_held()));
	EXPECT_EXACT(MIX_DMBS * PASSES, session_count_of_mix(session, runner, LAST_EVENT));
	dev_session_close(session);
}

TEST_F(base, session_gives_way_too)
{
	struct runner runner = runner_start(0);
	struct dev_session session;

	for (enum rival_kind kind = GROUP; kind <= PINNED; kind++) {
		for (int on_cpu = 0; on_cpu < 2; on_cpu++) {
			ASSERT_EQ(0, dev_session_open(&session, INVPKG_TARGET_THREAD, runner.pid,
						      ALL_EVENTS));
			expect_session_yields(_metadata, &session, runner,
					      rival_open(on_cpu ? -1 : runner.pid, 0, kind, NR_EVENTS),
					      kind == GROUP ? PROMISED_NS : 0);
		}
	}
}

MODULE_FIXTURE(session, BASE_SET);

TEST_F(session, gives_way_to_a_cgroup)
{
	struct runner runner = runner_start(0);
	struct rival rival = { .nr = NR_EVENTS };
	struct dev_session session;
	char pid[16];
	int cgroup;

	/* New cgroups get perf's controller only once the root's controllers have changed. */
	ASSERT_EQ(0, put_file(CGROUPS "/cgroup.subtree_control", "+pids"));
	ASSERT_EQ(0, put_file(CGROUPS "/cgroup.subtree_control", "-pids"));
	ASSERT_EQ(0, mkdir(CGROUPS "/rival", 0700));
	snprintf(pid, sizeof(pid), "%d", runner.pid);
	ASSERT_EQ(0, put_file(CGROUPS "/rival/cgroup.procs", pid));
	cgroup = open(CGROUPS "/rival", O_RDONLY | O_CLOEXEC);

	ASSERT_EQ(0, dev_session_open(&session, INVPKG_TARGET_THREAD, runner.pid, ALL_EVENTS));
	for (int i = 0; i < NR_EVENTS; i++) {
		struct perf_event_attr attr = rival_event(i);

		rival.fd[i] = (int)syscall(SYS_perf_event_open, &attr, cgroup, 0,
					   i ? rival.fd[0] : -1, PERF_FLAG_PID_CGROUP);
		ASSERT_LE(0, rival.fd[i]);
	}
	EXPECT_EQ(0, dev_info().core_types[0].taken);
	expect_session_yields(_metadata, &session, runner, rival, PROMISED_NS);
	EXPECT_EQ(0, put_file(CGROUPS "/cgroup.procs", pid));
	EXPECT_EQ(0, rmdir(CGROUPS "/rival"));
}

TEST_F(session, keeps_what_nobody_lacks)
{
	struct runner runner = runner_start(0);
	struct dev_session session;
	struct rival rival;

	ASSERT_EQ(0, dev_session_open(&session, INVPKG_TARGET_THREAD, runner.pid, "r7e:u"));
	rival = rival_open(runner.pid, -1, GROUP, NR_EVENTS - 1);
	EXPECT_EXACT(MIX_DMBS * PASSES, session_count_of_mix(&session, runner, 0));
	expect_served(_metadata, &rival, PROMISED_NS);
}

TEST_F(session, keeps_its_counters_from_events_that_want_leftovers)
{
	struct runner runner = runner_start(0);
	struct dev_session session;

	ASSERT_EQ(0, dev_session_open(&session, INVPKG_TARGET_THREAD, runner.pid, ALL_EVENTS));
	rival_open(runner.pid, -1, LEFTOVERS, NR_EVENTS);
	EXPECT_EXACT(MIX_DMBS * PASSES, session_count_of_mix(&session, runner, LAST_EVENT));
}

TEST_F(session, does_not_wait_for_a_task_that_sleeps)
{
	struct runner runner = runner_start(0), other = runner_start(0);
	struct dev_session session;
	struct rival rival;

	ASSERT_EQ(0, dev_session_open(&session, INVPKG_TARGET_THREAD, runner.pid, ALL_EVENTS));
	rival = rival_open(other.pid, -1, GROUP, NR_EVENTS);
	base_count_of_mix(other, BASE_LOADS);
	expect_served(_metadata, &rival, PROMISED_NS);
	EXPECT_EQ(NR_EVENTS, dev_info().core_types[0].yielded);
	ASSERT_TRUE(eventually(all_counters_held()));
	EXPECT_EXACT(MIX_DMBS * PASSES, session_count_of_mix(&session, runner, LAST_EVENT));
}

TEST_F(session, opens_beside_a_busy_rival_on_another_cpu)
{
	struct runner runner = runner_start(0), other = runner_start(1);
	struct rival rival = rival_open(other.pid, -1, PINNED, NR_EVENTS);
	struct dev_session session;

	pin_to_cpu(0);
	runner_mix(other, 20 * PASSES);
	ASSERT_TRUE(eventually(dev_info().core_types[0].yielded));
	ASSERT_EQ(0, dev_session_open(&session, INVPKG_TARGET_THREAD, runner.pid, ALL_EVENTS));
	ASSERT_FALSE(runner_done(other));
	EXPECT_EXACT(MIX_DMBS * PASSES, session_count_of_mix(&session, runner, LAST_EVENT));
	runner_wait(other);
	expect_served(_metadata, &rival, 0);
}

/* The rival leaves one counter, on which the five events take turns. */
TEST_F(session, leaves_the_target_its_own_events)
{
	struct runner runner = runner_start(0);
	struct rival rival = rival_open(runner.pid, -1, GROUP, NR_EVENTS - 1);
	struct dev_session session;
	struct tally barriers;

	ASSERT_EQ(0, dev_session_open(&session, INVPKG_TARGET_THREAD, runner.pid, ALL_EVENTS));
	EXPECT_EQ(NR_EVENTS, session.request.rounds[0]);
	barriers = session_count_of_mix(&session, runner, LAST_EVENT);
	expect_served(_metadata, &rival, PROMISED_NS);
	EXPECT_BETWEEN(15, 25, barriers.counted_ns * 100 / barriers.run_ns);
}

TEST_HARNESS_MAIN
