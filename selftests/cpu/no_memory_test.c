// SPDX-License-Identifier: GPL-2.0
/*
 * Each allocation or copy that the module makes, or has the kernel make, fails in turn.
 *
 * board: --kernel debug --icount --idle --kmemleak
 * board-all: --no-pmu --icount --idle --kmemleak
 */
#include "cpu/fixture.h"
#include "lib/crowd.h"

#define DEBUGFS		"/sys/kernel/debug/"
#define FAIL_NTH	"/proc/thread-self/fail-nth"

static void tune(const char *allocator, const char *knob, const char *value)
{
	char path[128];

	snprintf(path, sizeof(path), DEBUGFS "%s/%s", allocator, knob);
	must(!put_file(path, value));
}

/* Only what has a module on its stack may fail. On arm64, modules lie below the kernel. */
static void aim_at_modules(const char *allocator)
{
	FILE *symbols = fopen("/proc/kallsyms", "re");
	char kernel[32] = "0x";

	must(symbols && fscanf(symbols, "%16s", kernel + 2) == 1);
	fclose(symbols);
	tune(allocator, "require-start", "0xffff800000000000");
	tune(allocator, "require-end", kernel);
	tune(allocator, "times", "-1");
	tune(allocator, "verbose", "0");
}

/* The kernel itself leaks a new cache's name if this function fails. */
static void spare_slab_sysfs(void)
{
	must(!run_shell("set -- $(grep -A1 ' sysfs_slab_add$' /proc/kallsyms)\n"
			"echo 0x$1 > " DEBUGFS "failslab/reject-start &&\n"
			"echo 0x$4 > " DEBUGFS "failslab/reject-end"));
}

static void fail_every_allocation(bool fail)
{
	tune("failslab", "probability", fail ? "100" : "0");
}

FIXTURE(no_memory) {
};

FIXTURE_SETUP(no_memory)
{
	ASSERT_EQ(0, load_module(KNOWN_BASE));
	aim_at_modules("failslab");
	spare_slab_sysfs();
	aim_at_modules("fail_page_alloc");
	aim_at_modules("fail_usercopy");
	tune("failslab", "ignore-gfp-wait", "N");
	tune("fail_page_alloc", "ignore-gfp-wait", "N");
	tune("fail_page_alloc", "min-order", "0");
	tune("fail_page_alloc", "ignore-gfp-highmem", "N");
}

FIXTURE_TEARDOWN_PARENT(no_memory)
{
	fail_every_allocation(false);
	unload_after_test(_metadata);
}

/* Runs @operation with its @nth allocation failing. False if it made fewer. */
static bool fail_nth(unsigned int nth, int (*operation)(void), int *err)
{
	char number[16];
	bool failed;

	snprintf(number, sizeof(number), "%u", nth);
	must(!put_file(FAIL_NTH, number));
	*err = operation();
	failed = !file_number(FAIL_NTH, "");
	must(!put_file(FAIL_NTH, "0"));
	return failed;
}

/* The short form takes a few, at ever longer strides. */
#define for_each_failure(operation, err)					\
	for (unsigned int nth = 1; fail_nth(nth, operation, &(err)) || (must(nth > 1), 0); \
	     nth = full_size() ? nth + 1 : nth * 4)

static struct runner runner;
static struct dev_session session;

static int load(void)
{
	return load_module(KNOWN_BASE);
}

TEST_F(no_memory, at_load)
{
	int counters, err;

	runner = runner_start(0);
	ASSERT_EQ(0, unload_module());
	counters = unused_counters();
	for_each_failure(load, err) {
		if (!err)
			EXPECT_HONEST(MILLION, base_count_of(runner, MILLION));
		ASSERT_EQ(0, unload_module());
		EXPECT_EQ(counters, unused_counters());
	}
	EXPECT_EQ(0, err);
	EXPECT_EXACT(MILLION, base_count_of(runner, MILLION));
}

static int follow_runner(void)
{
	dev_session_prepare(&session, INVPKG_TARGET_PROCESS, runner.pid, "instructions:u,r40,r41");
	session.fd = open(INVPKG_DEVICE, O_RDONLY | O_CLOEXEC);
	return session.fd < 0 ? -errno :
	       try_ioctl(session.fd, INVPKG_IOC_SESSION_OPEN, &session.request);
}

TEST_F(no_memory, for_a_session)
{
	int counters = unused_counters(), err;

	runner = runner_start(0);
	for_each_failure(follow_runner, err) {
		EXPECT_HONEST(MILLION, base_count_of(runner, MILLION));
		if (!err)
			EXPECT_HONEST(MILLION, session_count(&session, runner.pid, 0));
		dev_session_close(&session);
		EXPECT_EQ(counters, unused_counters());
	}
	ASSERT_EQ(0, err);
	runner_run(runner, MILLION);
	EXPECT_EXACT(MILLION, session_count(&session, runner.pid, 0));
}

/* Whatever succeeds must be whole. */
static int read_every_way(void)
{
	struct invpkg_rows *rows = NULL;
	struct invpkg_watch *watch = NULL;
	struct invpkg_self *counter = NULL;
	struct invpkg *device = NULL;
	uint64_t value = 0;
	char text[64];
	int err, fd;

	err = invpkg_open(&device) ?: invpkg_read(device, runner.pid, 0, &rows);
	must(err || invpkg_rows_next(rows, NULL));
	err = err ?: invpkg_dump(runner.pid, 0, &rows);
	must(err || invpkg_rows_next(rows, NULL));
	err = err ?: invpkg_watch_open(&watch);
	err = err ?: invpkg_self_open("instructions:u", &counter);
	err = err ?: invpkg_self_read(counter, &value);
	must(err || value);

	fd = open(INVPKG_DEVICE, O_RDONLY | O_CLOEXEC);
	must(fd < 0 || read(fd, text, sizeof(text)));
	close(fd);
	invpkg_self_close(counter);
	invpkg_watch_close(watch);
	invpkg_rows_free(rows);
	invpkg_close(device);
	return err;
}

TEST_F(no_memory, for_a_reader)
{
	int err;

	runner = runner_start(0);
	for_each_failure(read_every_way, err)
		EXPECT_EXACT(MILLION, base_count_of(runner, MILLION));
	EXPECT_EQ(0, err);
}

static int change_events(void)
{
	return set_base_events("cycles,r40,instructions:u,r41");
}

static int replug(void)
{
	set_cpu_online(1, false);
	return put_file("/sys/devices/system/cpu/cpu1/online", "1");
}

/* Under either base set, the third event counts user instructions. */
TEST_F(no_memory, for_new_events)
{
	int err;

	runner = runner_start(0);
	for_each_failure(change_events, err) {
		EXPECT_HONEST(MILLION, base_count_of(runner, MILLION));
		ASSERT_EQ(0, set_base_events(KNOWN_EVENTS));
		EXPECT_EXACT(MILLION, base_count_of(runner, MILLION));
	}
	EXPECT_EQ(0, err);
}

TEST_F(no_memory, for_a_cpu_that_comes_online)
{
	runner = runner_start(1);
	fail_every_allocation(true);
	/* Our lack of memory must not keep a CPU offline. */
	EXPECT_EQ(0, replug());
	fail_every_allocation(false);
	set_cpu_online(1, true);

	runner_move(runner, 1);
	EXPECT_HONEST(MILLION, base_count_of(runner, MILLION));
	EXPECT_EQ(0, replug());
	runner_move(runner, 1);
	EXPECT_EXACT(MILLION, base_count_of(runner, MILLION));
}

static bool flagged_incomplete(const struct reading *reading)
{
	for_each_row(row, reading)
		if (row->flags & INVPKG_ROW_INCOMPLETE)
			return true;
	return false;
}

/* Probes draw on a reserve, which enough live tasks use up. */
TEST_F(no_memory, for_new_tasks)
{
	struct invpkg_watch *watch = listener_open();
	struct reading reading = { 0 };
	const struct reading *rows;
	pid_t crowd = 0, missed = 0;

	ASSERT_EQ(0, dev_session_open(&session, INVPKG_TARGET_PROCESS, getpid(), "instructions:u"));
	for (unsigned int count = 150; !dev_info().untracked; count *= 2) {
		ASSERT_GT(5000, count);
		if (crowd)
			crowd_stop(crowd);
		fail_every_allocation(true);
		crowd = crowd_start(count, CROWD_THREADS);
		missed = spawn_loop(100 * MILLION);
		must(!wait_child(missed));
		fail_every_allocation(false);
	}

	rows = dev_session_rows(&session);
	EXPECT_EQ(NULL, dev_find(rows, INVPKG_ROW_PROCESS, missed));
	EXPECT_TRUE(flagged_incomplete(rows));
	ASSERT_EQ(0, dev_read_base(0, 0, &reading));
	EXPECT_BETWEEN(100 * MILLION, 101 * MILLION,
		       tally_row(dev_row(&reading, INVPKG_ROW_UNTRACKED, 0), USER_INSTRUCTIONS).value);

	crowd_stop(crowd);
	runner = runner_start(0);
	EXPECT_EXACT(MILLION, base_count_of(runner, MILLION));
	runner_stop(runner);
	listener_find(watch, runner.pid);
}

/*
 * This also covers the tests that ran earlier in this boot. kmemleak reports an
 * object only once it is five seconds old and two scans have missed it.
 */
TEST_F(no_memory, and_nothing_has_leaked)
{
	ASSERT_EQ(0, unload_module());
	sleep(6);
	for (int i = 0; i < 2; i++)
		ASSERT_EQ(0, put_file(DEBUGFS "kmemleak", "scan"));
	EXPECT_EQ(1, run_shell("grep -m 60 . " DEBUGFS "kmemleak"));
}

TEST_HARNESS_MAIN
