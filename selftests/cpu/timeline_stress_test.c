// SPDX-License-Identifier: GPL-2.0
/*
 * A timeline stays true while every CPU is busy, tasks come and go, its buffer fills,
 * CPUs go offline and its reads fail. No check here depends on when anything runs.
 *
 * board: --kernel debug --icount --gpu t860
 * board-all: --cache-model --parallel
 */
#include <search.h>

#include "fixture.h"
#include "invpkg_uapi/invpkg_timeline.h"

#define STEP_NS		MILLION
#define FAIL_NTH	"/proc/thread-self/fail-nth"
/* These are more than the counters, so they take turns, and the rows have variances. */
#define ROTATING	KNOWN_EVENTS ",r40,r41,r42,r43,r70,r71"
/* Each row's run time is rounded to nanoseconds, and each cut to a tick of the clock. */
#define ROUNDING_NS	64
/* The module pairs its clock with CLOCK_MONOTONIC to within this, at each end of an interval. */
#define PAIRING_NS	2000

MODULE_FIXTURE(timeline_stress, KNOWN_BASE);

struct task {
	uint64_t id;
	bool thread, ended;
	struct tally tally;
	uint64_t variance;
};

/* This is a tree, as the target starts tasks for as long as we take to look them up. */
static void *tasks;

/* What the processes' rows, and what the threads', have gained in the interval under way. */
static struct gain {
	uint64_t value, variance, run_ns, longest_ns;
	unsigned int nr_rows;
} of_processes, of_threads;

static struct {
	uint64_t end_ns;
	unsigned int nr_whole, nr_full, nr_late, nr_ended;
	bool partial;
} seen;

static int compare_tasks(const void *a, const void *b)
{
	return memcmp(a, b, offsetof(struct task, ended));
}

static struct task *task_of(const struct invpkg_row *row)
{
	struct task *task = calloc(1, sizeof(*task)), **found;

	must(task);
	task->id = row->id;
	task->thread = row->kind == INVPKG_ROW_THREAD;
	found = tsearch(task, &tasks, compare_tasks);
	must(found);
	if (*found != task)
		free(task);
	return *found;
}

static void take_row(const struct invpkg_row *row)
{
	struct gain *gain = row->kind == INVPKG_ROW_THREAD ? &of_threads : &of_processes;
	const __u64 *variances = invpkg_row_variances(row, 0);
	uint64_t variance = variances ? variances[row->nr_events - 1] + variances[USER_INSTRUCTIONS] : 0;
	struct tally now = tally_row(row, USER_INSTRUCTIONS);
	struct task *task = task_of(row);
	uint64_t run_ns = now.run_ns - task->tally.run_ns;

	must(!task->ended && now.value >= task->tally.value && now.run_ns >= task->tally.run_ns);
	gain->value += now.value - task->tally.value;
	gain->variance += variance - task->variance;
	gain->run_ns += run_ns;
	gain->longest_ns = run_ns > gain->longest_ns ? run_ns : gain->longest_ns;
	gain->nr_rows++;
	task->tally = now;
	task->variance = variance;
	task->ended = row->flags & INVPKG_ROW_FINAL;
	seen.nr_ended += task->ended && !task->thread;
}

static void take_interval(struct __test_metadata *_metadata, const struct invpkg_interval *interval)
{
	uint64_t length_ns = interval->end_ns - interval->start_ns;
	/* On the host's clock, the emulator can be held up between any two instructions. */
	uint64_t most_ns = length_ns + (board_has("--icount") ? 2 * PAIRING_NS : STEP_NS);

	ASSERT_EQ(seen.end_ns, interval->start_ns);
	ASSERT_TRUE(interval->flags || !interval->start_ns || length_ns == STEP_NS);
	ASSERT_EQ(of_processes.value, of_threads.value);
	ASSERT_EQ(of_processes.variance, of_threads.variance);
	ASSERT_LE(llabs((int64_t)(of_processes.run_ns - of_threads.run_ns)), ROUNDING_NS * of_threads.nr_rows);
	ASSERT_LE(of_threads.longest_ns, most_ns);
	ASSERT_LE(of_threads.run_ns, most_ns * cpu_count());
	seen.end_ns = interval->end_ns;
	seen.nr_whole += !interval->flags && of_processes.run_ns;
	seen.nr_full += !!(interval->flags & INVPKG_INTERVAL_FULL);
	seen.nr_late += !!(interval->flags & INVPKG_INTERVAL_LATE);
	seen.partial = interval->flags & INVPKG_INTERVAL_PARTIAL;
	of_processes = (struct gain){};
	of_threads = (struct gain){};
}

/* With @nth, that allocation or copy of the read fails. Returns whether the read did. */
static bool take(struct __test_metadata *_metadata, struct dev_session *session, unsigned int flags,
		 unsigned int nth)
{
	char number[16];
	int err;

	snprintf(number, sizeof(number), "%u", nth);
	must(!nth || !put_file(FAIL_NTH, number));
	err = dev_read(session->fd, INVPKG_IOC_TIMELINE_READ, 0, flags | INVPKG_READ_THREADS,
		       &session->reading);
	while (nth && put_file(FAIL_NTH, "0"))
		;
	must(!err || (nth && (err == -ENOMEM || err == -EFAULT)));
	if (err)
		return true;
	for_each_row(row, &session->reading) {
		if (row->kind == INVPKG_RECORD_INTERVAL)
			take_interval(_metadata, (const void *)row);
		else
			take_row(row);
	}
	return false;
}

static void *spin_briefly(void *unused)
{
	spin(300000);
	return NULL;
}

static void *spin_until(void *stop)
{
	while (!*(volatile bool *)stop)
		spin(100000);
	return NULL;
}

/* One thread spins throughout, while another starts threads and processes, and counts the latter. */
static pid_t start_target(struct gate go, bool *stop, unsigned int *nr_children)
{
	pid_t pid = fork_child();
	pthread_t steady, brief;

	if (pid)
		return pid;
	gate_wait(go);
	must(!pthread_create(&steady, NULL, spin_until, stop));
	while (!*(volatile bool *)stop) {
		must(!pthread_create(&brief, NULL, spin_briefly, NULL));
		spawn_and_reap(3);
		*nr_children += 3;
		pthread_join(brief, NULL);
		sleep_ms(random() % 4);
	}
	pthread_join(steady, NULL);
	_exit(0);
}

static void run(struct __test_metadata *_metadata, const char *events, bool faults)
{
	struct invpkg_timeline_start start = { .step_ns = STEP_NS, .size = INVPKG_TIMELINE_MIN_SIZE };
	unsigned int *nr_children = shared_memory(sizeof(*nr_children)), nr_failed = 0;
	bool *stop = shared_memory(sizeof(*stop));
	struct gate go = gate_new();
	pid_t pid = start_target(go, stop, nr_children);
	struct dev_session session;
	const struct invpkg_row *row;
	struct tally total;
	struct task *target;

	srandom(test_seed());
	dev_session_prepare(&session, INVPKG_TARGET_PROCESS, pid, events);
	session.request.flags |= INVPKG_SESSION_TIMELINE;
	ASSERT_EQ(0, dev_session_start(&session));
	ASSERT_EQ(0, try_ioctl(session.fd, INVPKG_IOC_TIMELINE_START, &start));
	gate_open(go);
	/* It goes on until it has met all that it is meant to test. */
	for (int i = 0; i < test_size(12, 300) || !seen.nr_full || !seen.nr_whole || faults != !!nr_failed; i++) {
		ASSERT_LT(i, 10000);
		/* A point takes over 100 bytes, so the longer sleep fills the buffer. */
		sleep_ms(i % 10 == 9 ? 170 : random() % 8);
		if (full_size() && cpu_count() > 1 && i % 20 == 10)
			set_cpu_online(1, i % 40 == 30);
		for (unsigned int nth = 1; take(_metadata, &session, 0, faults ? nth : 0); nth++)
			nr_failed++;
	}
	*stop = true;
	ASSERT_EQ(0, wait_child(pid));
	/* A plain read of the session, which knows nothing of intervals, gives the total. */
	row = dev_row(dev_session_rows(&session), INVPKG_ROW_PROCESS, pid);
	total = tally_row(row, USER_INSTRUCTIONS);
	target = task_of(row);
	while (!seen.partial)
		take(_metadata, &session, INVPKG_READ_SETTLE | INVPKG_READ_PARTIAL, 0);
	EXPECT_EQ(total.value, target->tally.value);
	EXPECT_EQ(total.run_ns, target->tally.run_ns);
	EXPECT_EQ(*nr_children + 1, seen.nr_ended);
	TH_LOG("%u whole intervals, %u full, %u late; %u processes; %u failed reads", seen.nr_whole,
	       seen.nr_full, seen.nr_late, seen.nr_ended, nr_failed);
}

TEST_F(timeline_stress, threads_add_up_in_every_interval)
{
	run(_metadata, ROTATING, false);
}

TEST_F(timeline_stress, a_failed_read_loses_nothing)
{
	static const char *const knobs[] = {
		"/sys/kernel/debug/failslab/ignore-gfp-wait", "/sys/kernel/debug/fail_page_alloc/ignore-gfp-wait",
	};

	for (int i = 0; i < 2; i++)
		ASSERT_EQ(0, put_file(knobs[i], "N"));
	run(_metadata, KNOWN_EVENTS, true);
}

TEST_HARNESS_MAIN
