// SPDX-License-Identifier: GPL-2.0
/*
 * A session's timeline: every interval is there for a reader that comes late, the
 * intervals add up, and a buffer that fills merges them and loses nothing.
 *
 * board: --kernel debug --icount --gpu t860
 */
#include <pthread.h>
#include <sys/wait.h>

#include "fixture.h"
#include "invpkg_uapi/invpkg_timeline.h"

#define STEP_NS		MILLION
#define MAX_INTERVALS	20000

MODULE_FIXTURE(timeline, KNOWN_BASE);

/* What the processes' rows gained in each interval, with the quiet ones written out. */
static struct step {
	uint64_t start_ns, end_ns, run_ns, instructions;
	unsigned int flags;
} steps[MAX_INTERVALS];
static unsigned int nr_steps, nr_finals;
static struct tally seen[1024];

static void take_row(const struct invpkg_row *row, struct step *step)
{
	struct tally now = tally_row(row, USER_INSTRUCTIONS), *before = &seen[row->id % 1024];

	must(now.value >= before->value && now.run_ns >= before->run_ns);
	step->run_ns += now.run_ns - before->run_ns;
	step->instructions += now.value - before->value;
	*before = now;
	nr_finals += !!(row->flags & INVPKG_ROW_FINAL);
}

static void take_interval(const struct invpkg_interval *interval)
{
	uint64_t start_ns = interval->start_ns;

	must(start_ns == (nr_steps ? steps[nr_steps - 1].end_ns : 0));
	do {
		struct step *step = &steps[nr_steps++];

		must(nr_steps < MAX_INTERVALS);
		step->start_ns = start_ns;
		step->end_ns = interval->flags & INVPKG_INTERVAL_QUIET ? start_ns + STEP_NS :
									 interval->end_ns;
		step->flags = interval->flags & ~INVPKG_INTERVAL_QUIET;
		start_ns = step->end_ns;
	} while (start_ns < interval->end_ns);
}

static void take(struct dev_session *session, unsigned int flags)
{
	do {
		must(!dev_read(session->fd, INVPKG_IOC_TIMELINE_READ, 0, flags | INVPKG_READ_THREADS,
			       &session->reading));
		for_each_row(row, &session->reading) {
			if (row->kind == INVPKG_RECORD_INTERVAL)
				take_interval((const void *)row);
			else if (row->kind == INVPKG_ROW_PROCESS)
				take_row(row, &steps[nr_steps]);
		}
	} while (flags && !(steps[nr_steps - 1].flags & INVPKG_INTERVAL_PARTIAL));
}

static void open_on(struct dev_session *session, pid_t pid)
{
	dev_session_prepare(session, INVPKG_TARGET_PROCESS, pid, KNOWN_EVENTS);
	session->request.flags |= INVPKG_SESSION_TIMELINE;
	must(!dev_session_start(session));
}

static int start(struct dev_session *session, uint64_t step_ns, uint64_t size)
{
	struct invpkg_timeline_start request = { .step_ns = step_ns, .size = size };

	return ioctl(session->fd, INVPKG_IOC_TIMELINE_START, &request) ? -errno : 0;
}

/* A child on the last CPU that sleeps for 20 ms, and then spins for @ms of the clock. */
static pid_t start_spinner(struct gate go, unsigned int ms)
{
	pid_t pid = fork_child();

	if (pid)
		return pid;
	pin_to_cpu(cpu_count() - 1);
	gate_wait(go);
	sleep_ms(20);
	for (uint64_t end_ns = monotonic_ns() + ms * MILLION; monotonic_ns() < end_ns;)
		for (int i = 0; i < 10000; i++)
			asm volatile("");
	_exit(0);
}

/* A plain read of the session, which knows nothing of intervals, gives the total. */
static void finish(struct __test_metadata *_metadata, struct dev_session *session)
{
	struct tally total = tally_all(dev_session_rows(session), USER_INSTRUCTIONS);
	uint64_t instructions = 0, run_ns = 0;

	take(session, INVPKG_READ_SETTLE | INVPKG_READ_PARTIAL);
	for (unsigned int i = 0; i < nr_steps; i++) {
		instructions += steps[i].instructions;
		run_ns += steps[i].run_ns;
	}
	EXPECT_EQ(total.value, instructions);
	EXPECT_EQ(total.run_ns, run_ns);
}

TEST_F(timeline, a_late_reader_gets_every_interval)
{
	unsigned int full = 0, empty = 0, merged = 0;
	struct gate go = gate_new();
	pid_t pid = start_spinner(go, 100);
	struct dev_session session;

	open_on(&session, pid);
	ASSERT_EQ(0, start(&session, STEP_NS, 1 << 20));
	gate_open(go);
	ASSERT_EQ(0, wait_child(pid));
	finish(_metadata, &session);

	for (unsigned int i = 1; i < nr_steps - 1; i++) {
		uint64_t length_ns = steps[i].end_ns - steps[i].start_ns;

		/* The debug kernel may keep interrupts off for long as a process ends. */
		merged += !!steps[i].flags;
		EXPECT_TRUE(steps[i].flags == INVPKG_INTERVAL_LATE || length_ns == STEP_NS);
		EXPECT_LE(steps[i].run_ns, length_ns + STEP_NS / 1000);
		full += steps[i].run_ns > STEP_NS / 2;
		empty += !steps[i].run_ns;
	}
	EXPECT_LE(merged, 3);
	EXPECT_GE(full, 90);
	EXPECT_GE(empty, 18);
	EXPECT_EQ(1, nr_finals);
}

TEST_F(timeline, a_full_buffer_merges_intervals_and_says_so)
{
	struct gate go = gate_new();
	pid_t pid = start_spinner(go, 200);
	unsigned int whole = 0, merged = 0;
	struct dev_session session;

	/* A point takes over 100 bytes, so 200 do not fit. */
	open_on(&session, pid);
	ASSERT_EQ(0, start(&session, STEP_NS, INVPKG_TIMELINE_MIN_SIZE));
	gate_open(go);
	EXPECT_EQ(1, poll(&(struct pollfd){ session.fd, POLLIN, 0 }, 1, -1));
	EXPECT_EQ(0, waitpid(pid, NULL, WNOHANG));
	ASSERT_EQ(0, wait_child(pid));
	/* This parts the merged interval from the last one, which is not a whole step. */
	sleep_ms(3);
	finish(_metadata, &session);

	for (unsigned int i = 1; i < nr_steps - 1; i++) {
		uint64_t length_ns = steps[i].end_ns - steps[i].start_ns;

		EXPECT_EQ(length_ns > STEP_NS, steps[i].flags != 0);
		EXPECT_LE(steps[i].run_ns, length_ns + STEP_NS / 1000);
		merged += !!(steps[i].flags & INVPKG_INTERVAL_FULL);
		whole += steps[i].run_ns && !steps[i].flags;
	}
	EXPECT_EQ(1, merged);
	EXPECT_GE(whole, 40);
}

TEST_F(timeline, processes_come_and_go_while_it_is_read)
{
	struct gate go = gate_new();
	struct dev_session session;
	pid_t pid = fork_child();

	if (!pid) {
		gate_wait(go);
		for (int i = 0; i < 40; i++) {
			pid_t child = fork_child();

			if (!child)
				_exit(0);
			must(!wait_child(child));
		}
		_exit(0);
	}
	open_on(&session, pid);
	ASSERT_EQ(0, start(&session, STEP_NS, INVPKG_TIMELINE_MIN_SIZE));
	gate_open(go);
	while (!waitpid(pid, NULL, WNOHANG)) {
		sleep_ms(3);
		take(&session, 0);
	}
	take(&session, INVPKG_READ_SETTLE | INVPKG_READ_PARTIAL);
	EXPECT_EQ(41, nr_finals);
}

static void *spin_for_20_ms(void *data)
{
	for (uint64_t end_ns = monotonic_ns() + 20 * MILLION; monotonic_ns() < end_ns;)
		;
	return NULL;
}

TEST_F(timeline, a_process_stands_for_its_thread_until_it_has_two)
{
	unsigned int nr_sole = 0, nr_sole_later = 0, nr_first = 0, nr_second = 0;
	struct gate go = gate_new();
	struct dev_session session;
	pid_t pid = fork_child();
	bool is_sole = false;
	pthread_t second;

	if (!pid) {
		pin_to_cpu(cpu_count() - 1);
		gate_wait(go);
		spin_for_20_ms(NULL);
		must(!pthread_create(&second, NULL, spin_for_20_ms, NULL) && !pthread_join(second, NULL));
		spin_for_20_ms(NULL);
		_exit(0);
	}
	open_on(&session, pid);
	ASSERT_EQ(0, start(&session, STEP_NS, 1 << 20));
	gate_open(go);
	ASSERT_EQ(0, wait_child(pid));
	ASSERT_EQ(0, dev_read(session.fd, INVPKG_IOC_TIMELINE_READ, 0,
			      INVPKG_READ_THREADS | INVPKG_READ_OMIT_SOLE, &session.reading));
	for_each_row(row, &session.reading) {
		if (row->kind == INVPKG_ROW_THREAD) {
			EXPECT_FALSE(is_sole);
			*(row->tid == pid ? &nr_first : &nr_second) += 1;
		} else if (row->kind == INVPKG_ROW_PROCESS) {
			is_sole = row->flags & INVPKG_ROW_SOLE_THREAD;
			*(nr_second ? &nr_sole_later : &nr_sole) += is_sole;
		}
	}
	/* Each of the three parts has 20 intervals, of which the debug kernel may merge a few. */
	EXPECT_GE(nr_sole, 15);
	EXPECT_GE(nr_second, 15);
	EXPECT_GE(nr_first, 15);
	EXPECT_EQ(0, nr_sole_later);
}

TEST_F(timeline, bad_requests_are_refused)
{
	struct dev_session plain, session, large[4];

	ASSERT_EQ(0, dev_session_open(&plain, INVPKG_TARGET_PROCESS, getpid(), KNOWN_EVENTS));
	EXPECT_EQ(-EINVAL, start(&plain, STEP_NS, 1 << 20));
	open_on(&session, getpid());
	EXPECT_EQ(-EINVAL, dev_read(session.fd, INVPKG_IOC_TIMELINE_READ, 0, 0, &session.reading));
	EXPECT_EQ(-EINVAL, start(&session, STEP_NS - 1, 1 << 20));
	EXPECT_EQ(-EINVAL, start(&session, STEP_NS, 3 << 20));
	EXPECT_EQ(-EINVAL, start(&session, STEP_NS, 2 * INVPKG_TIMELINE_MAX_SIZE));
	EXPECT_EQ(0, start(&session, STEP_NS, 1 << 20));
	EXPECT_EQ(-EBUSY, start(&session, STEP_NS, 1 << 20));
	EXPECT_EQ(-EBUSY, dev_read(session.fd, INVPKG_IOC_SESSION_READ, 0, INVPKG_READ_CHANGES,
				   &session.reading));

	/* Beside that megabyte, the user's 256 MB have room for three of the largest. */
	for (int i = 0; i < 4; i++) {
		open_on(&large[i], getpid());
		EXPECT_EQ(i < 3 ? 0 : -EDQUOT, start(&large[i], 1000 * STEP_NS, INVPKG_TIMELINE_MAX_SIZE));
	}
	dev_session_close(&large[0]);
	EXPECT_EQ(0, start(&large[3], 1000 * STEP_NS, INVPKG_TIMELINE_MAX_SIZE));
}

TEST_HARNESS_MAIN
