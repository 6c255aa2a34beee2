// SPDX-License-Identifier: GPL-2.0
/*
 * Many threads and many processes. The full sizes take too long on the debug
 * kernel. Its allocator also holds freed memory back, so there the test counts
 * the module's objects, and elsewhere the kernel's kilobytes.
 *
 * board: --icount --idle --kmemleak
 */
#include "cpu/fixture.h"
#include "lib/crowd.h"

MODULE_FIXTURE(load, KNOWN_BASE);

/* What each of the module's pools keeps in reserve. */
#define RESERVE		64

static unsigned int size_of(unsigned int small, unsigned int full)
{
	if (!full_size())
		return small;
	return debug_kernel() ? full / 20 : full;
}

static long long kernel_kb(void)
{
	/* Much is freed only after a grace period. */
	sleep(2);
	run_shell("for cache in /sys/kernel/slab/*/shrink; do echo 1 > $cache; done");
	/* The kernel keeps the address ranges of threads' stacks for as long as it likes. */
	return file_number("/proc/meminfo", "SUnreclaim") +
	       file_number("/proc/meminfo", "VmallocUsed") -
	       file_number("/sys/kernel/slab/vmap_area/slabs", "") * getpagesize() / 1024;
}

/*
 * The objects in one of the module's caches. The debug kernel's allocator holds
 * freed ones back until the cache is shrunk, and merges no cache with another.
 */
static long long objects_in(const char *cache)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/kernel/slab/%s/shrink", cache);
	must(!put_file(path, "1"));
	snprintf(path, sizeof(path), "/sys/kernel/slab/%s/objects", cache);
	return file_number(path, "");
}

/*
 * A live thread or process has one object. The rows "idle", "untracked" and
 * "exited" are like processes: the first two have a thread for each CPU, and the
 * last has one.
 */
static bool only_live_packages_are_kept(void)
{
	long long threads = objects_in("invpkg_thread"), processes = objects_in("invpkg_process");
	struct invpkg_info info = dev_info();

	threads -= info.nr_threads + 2 * cpu_count() + 1;
	processes -= info.nr_processes + 3;
	return threads == RESERVE && processes == RESERVE;
}

/*
 * The kernel's own caches have grown too, so the start to compare with is a fresh
 * load. What an unload would not free is for kmemleak and the slab's own checks.
 */
static void expect_memory_back(struct __test_metadata *_metadata)
{
	long long used_kb;

	EXPECT_TRUE(eventually(packages_match_threads()));
	if (debug_kernel()) {
		EXPECT_TRUE(eventually(only_live_packages_are_kept()));
		return;
	}
	used_kb = kernel_kb();
	ASSERT_EQ(0, load_module(KNOWN_BASE));
	used_kb -= kernel_kb();
	TH_LOG("%lld kB more than after a fresh load", used_kb);
	/* That is 25 bytes for each thread, or 5 for each process. */
	EXPECT_GT(500, used_kb);
}

TEST_F(load, live_threads)
{
	const unsigned int count = size_of(200, 20000);
	struct runner runner = runner_start(0);
	struct reading reading = { 0 };
	struct dev_session session;
	pid_t crowd;

	crowd = crowd_start(count, CROWD_THREADS);
	for (int pass = 0; pass < 2; pass++) {
		ASSERT_EQ(0, dev_read_base(crowd, INVPKG_READ_THREADS, &reading));
		EXPECT_EQ(count + 1, dev_count_rows(&reading, INVPKG_ROW_THREAD));
		EXPECT_EQ(0, dev_info().untracked);
		EXPECT_EXACT(MILLION, base_count_of(runner, MILLION));
		/* The first pass saw them born, and the second finds them at load. */
		if (!pass)
			ASSERT_EQ(0, load_module(KNOWN_BASE));
	}

	ASSERT_EQ(0, dev_session_open(&session, INVPKG_TARGET_PROCESS, crowd, "instructions"));
	crowd_stop(crowd);
	EXPECT_EQ(count + 1, dev_count_rows(dev_session_rows(&session), INVPKG_ROW_THREAD));
	dev_session_close(&session);
	expect_memory_back(_metadata);
}

TEST_F(load, short_lived_processes)
{
	const unsigned int count = size_of(300, 100000);
	struct invpkg_watch *watch = listener_open();
	const struct invpkg_row *row;
	unsigned int finals = 0;
	pid_t parents[2];

	for (int cpu = 0; cpu < 2; cpu++) {
		parents[cpu] = fork_child();
		if (!parents[cpu]) {
			pin_to_cpu(cpu);
			spawn_and_reap(count / 2);
			_exit(0);
		}
	}
	while (finals < count && (row = listener_next(watch, 60000))) {
		struct tally tally = tally_row(row, USER_INSTRUCTIONS);

		if (row->ppid != parents[0] && row->ppid != parents[1])
			continue;
		finals++;
		ASSERT_TRUE(tally.value > 0 && tally.value < 100 && tally.counted_ns == tally.run_ns);
	}
	EXPECT_EQ(count, finals);
	EXPECT_EQ(0, invpkg_watch_lost(watch));
	EXPECT_EQ(0, dev_info().untracked);
	EXPECT_EQ(0, wait_child(parents[0]) + wait_child(parents[1]));
	invpkg_watch_close(watch);
	expect_memory_back(_metadata);
}

TEST_HARNESS_MAIN
