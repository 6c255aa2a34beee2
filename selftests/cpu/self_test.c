// SPDX-License-Identifier: GPL-2.0
/*
 * A thread reads its own counters, whatever happens to it meanwhile.
 *
 * board: --icount --idle --big-little
 * board: --kernel 6.12 --icount --big-little
 * board-all: --cache-model --parallel
 */
#include <sys/stat.h>
#include <sys/time.h>

#include "cpu/fixture.h"

#define EVENTS		"cycles,instructions:u,instructions,cycles:u"
enum { SELF_CYCLES, SELF_USER, SELF_ALL, SELF_OTHER, NR_SELF };

/* User instructions from one read to the next, were both to fall back to the ioctl. */
#define READ_SLACK	400

MODULE_FIXTURE(reads, "");

static struct invpkg_self *counter;

static void open_counter(void)
{
	must(!invpkg_self_open(EVENTS, &counter));
}

/* What the counter makes of a loop. */
static uint64_t count_loop(uint64_t instructions)
{
	uint64_t before[NR_SELF], after[NR_SELF];

	must(!invpkg_self_read(counter, before));
	spin(instructions);
	must(!invpkg_self_read(counter, after));
	return after[SELF_USER] - before[SELF_USER];
}

#define EXPECT_LOOP(length)	EXPECT_BETWEEN(length, (length) + READ_SLACK, count_loop(length))

TEST_F(reads, loops_are_exact)
{
	uint64_t values[NR_SELF];

	spin(MILLION);
	open_counter();
	EXPECT_EQ(self_reads_are_direct(), invpkg_self_is_direct(counter));
	ASSERT_EQ(0, invpkg_self_read(counter, values));
	EXPECT_BETWEEN(1, 20000, values[SELF_USER]);

	EXPECT_LOOP(1000);
	EXPECT_LOOP(MILLION);
	/* No switch need come in between to refresh the page. */
	EXPECT_LOOP((1ULL << 33) + 12345);
}

/* A system call takes hundreds of instructions. Only an interrupt may spoil a try. */
TEST_F(reads, stay_out_of_the_kernel)
{
	uint64_t before[NR_SELF], after[NR_SELF];
	int clean = 0;

	open_counter();
	for (int i = 0; i < 100; i++) {
		ASSERT_EQ(0, invpkg_self_read(counter, before) ?: invpkg_self_read(counter, after));
		clean += after[SELF_ALL] - before[SELF_ALL] == after[SELF_USER] - before[SELF_USER];
	}
	EXPECT_BETWEEN(self_reads_are_direct() ? 50 : 0, self_reads_are_direct() ? 100 : 0, clean);
}

struct walk {
	uint64_t reads, back, jumps, errors;
};

/* @most is the largest true step in user instructions. */
static struct walk walk_counter(uint64_t reads, uint64_t most, bool (*enough)(void))
{
	uint64_t last[NR_SELF], now[NR_SELF];
	struct walk walk = { 0 };

	must(!invpkg_self_read(counter, last));
	for (; walk.reads < reads || (enough && !enough()); walk.reads++) {
		walk.errors += !!invpkg_self_read(counter, now);
		walk.jumps += now[SELF_USER] - last[SELF_USER] - 1 >= most;
		for (int i = 0; i < NR_SELF; i++) {
			walk.back += now[i] < last[i];
			/* A stale base would add about 2^31. */
			walk.jumps += now[i] - last[i] >= 1 << 30;
			last[i] = now[i];
		}
	}
	return walk;
}

static void expect_steady(struct __test_metadata *_metadata, struct walk walk)
{
	EXPECT_EQ(0, walk.back);
	EXPECT_EQ(0, walk.jumps);
	EXPECT_EQ(0, walk.errors);
}

static void sample_every_cpu(void)
{
	for (int cpu = 0; cpu < cpu_count(); cpu++)
		peer_sample(cpu, 400009);
}

static bool enough_migrations(void)
{
	static int last_cpu, migrations;
	int cpu = sched_getcpu();

	migrations += cpu != last_cpu;
	last_cpu = cpu;
	return migrations > 8;
}

TEST_F(reads, steady_under_migration_beside_sampling)
{
	uint64_t reads = full_size() ? 10 * MILLION : 100000, before[NR_SELF], after[NR_SELF];
	struct tally base;

	ASSERT_EQ(0, set_base_events(KNOWN_EVENTS));
	open_counter();
	sample_every_cpu();
	start_mover(getpid(), 300);
	/* Binds the symbol, which would look like a jump. */
	sched_getcpu();

	base = tally_process(getpid(), USER_INSTRUCTIONS);
	ASSERT_EQ(0, invpkg_self_read(counter, before));
	expect_steady(_metadata, walk_counter(reads, 2 * READ_SLACK, enough_migrations));
	ASSERT_EQ(0, invpkg_self_read(counter, after));
	base = tally_since(base, tally_process(getpid(), USER_INSTRUCTIONS));

	EXPECT_BETWEEN(base.value - 20000, base.value, after[SELF_USER] - before[SELF_USER]);
}

static volatile sig_atomic_t signals, bad_in_handler;

static void read_in_handler(int signal)
{
	static uint64_t last;
	uint64_t values[NR_SELF];

	/* NOLINTNEXTLINE(bugprone-signal-handler): it promises to be safe */
	bad_in_handler += invpkg_self_read(counter, values) || values[SELF_USER] <= last;
	last = values[SELF_USER];
	signals++;
}

static bool enough_signals(void)
{
	return signals >= 100;
}

TEST_F(reads, steady_under_signals_that_read_too)
{
	struct itimerval often = { { 0, 997 }, { 0, 997 } }, never = { 0 };

	open_counter();
	signal(SIGALRM, read_in_handler);
	setitimer(ITIMER_REAL, &often, NULL);
	/* A slow emulator can fit many signals between two reads. */
	expect_steady(_metadata, walk_counter(1000, 100000, enough_signals));
	setitimer(ITIMER_REAL, &never, NULL);
	EXPECT_EQ(0, bad_in_handler);
}

TEST_F(reads, steady_across_idle_and_hotplug)
{
	uint64_t before[NR_SELF], after[NR_SELF];

	pin_to_cpu(1);
	open_counter();
	for (int i = 0; i < 10; i++) {
		ASSERT_EQ(0, invpkg_self_read(counter, before));
		if (i == 5) {
			set_cpu_online(1, false);
			set_cpu_online(1, true);
			pin_to_cpu(1);
		}
		sleep_ms(20);
		ASSERT_EQ(0, invpkg_self_read(counter, after));
		EXPECT_BETWEEN(1, 20000, after[SELF_USER] - before[SELF_USER]);
		EXPECT_LOOP(MILLION);
	}
}

TEST_F(reads, steady_while_other_sessions_come_and_go)
{
	pid_t target = getpid(), pid;
	int status = -1;

	pin_to_cpu(1);
	open_counter();
	pid = fork_child();
	if (!pid) {
		struct dev_session session;

		pin_to_cpu(0);
		for (int i = 0; i < 3; i++) {
			must(!dev_session_open(&session, INVPKG_TARGET_THREAD, target, "r41"));
			dev_session_close(&session);
		}
		_exit(0);
	}
	while (!waitpid(pid, &status, WNOHANG)) {
		expect_steady(_metadata, walk_counter(full_size() ? 2000 : 100, 2 * READ_SLACK, NULL));
		EXPECT_LOOP(MILLION);
	}
	EXPECT_EQ(0, status);
}

static void *read_from_another_thread(void *err)
{
	uint64_t values[NR_SELF];

	*(int *)err = invpkg_self_read(counter, values);
	return NULL;
}

TEST_F(reads, belong_to_one_thread)
{
	uint64_t before[NR_SELF], after[NR_SELF];
	pthread_t thread;
	int err = 0;
	pid_t pid;

	open_counter();
	ASSERT_EQ(0, pthread_create(&thread, NULL, read_from_another_thread, &err));
	pthread_join(thread, NULL);
	EXPECT_EQ(-ESRCH, err);

	ASSERT_EQ(0, invpkg_self_read(counter, before));
	pid = fork_child();
	if (!pid) {
		must(invpkg_self_read(counter, after) == -ESRCH);
		invpkg_self_close(counter);
		open_counter();
		_exit(count_loop(50 * MILLION) - 50 * MILLION > READ_SLACK);
	}
	EXPECT_EQ(0, wait_child(pid));
	ASSERT_EQ(0, invpkg_self_read(counter, after));
	EXPECT_BETWEEN(1, 50000, after[SELF_USER] - before[SELF_USER]);
	EXPECT_LOOP(MILLION);
}

TEST_F(reads, use_the_ioctl_where_registers_are_not_allowed)
{
	ASSERT_EQ(0, load_module("portable=1"));
	open_counter();
	EXPECT_EQ(0, invpkg_self_is_direct(counter));
	EXPECT_LOOP(MILLION);
	invpkg_self_close(counter);

	ASSERT_EQ(0, load_module(""));
	ASSERT_EQ(0, chmod(INVPKG_DEVICE, 0666));
	become_user(UID_USER);
	open_counter();
	EXPECT_EQ(0, invpkg_self_is_direct(counter));
	EXPECT_LOOP(MILLION);
}

TEST_F(reads, open_says_why_it_fails)
{
	EXPECT_EQ(-ENOENT, invpkg_self_open("cycles,cylces", &counter));
	EXPECT_EQ(-EOPNOTSUPP, invpkg_self_open("r3f", &counter));
	EXPECT_EQ(-ENOSPC, invpkg_self_open("r40,r41,r42,r43,r50,r51", &counter));
	ASSERT_EQ(0, unload_module());
	EXPECT_EQ(-ENODEV, invpkg_self_open("cycles", &counter));
}

TEST_HARNESS_MAIN
