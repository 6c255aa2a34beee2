/* SPDX-License-Identifier: GPL-2.0 */
/* What the tests of CPU counters share. */
#ifndef SELFTESTS_CPU_FIXTURE_H
#define SELFTESTS_CPU_FIXTURE_H

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "kselftest_harness.h"
#include "lib/device.h"
#include "lib/listener.h"
#include "lib/module.h"
#include "lib/peer.h"
#include "lib/process.h"
#include "lib/runner.h"
#include "lib/spin.h"

/* The harness copies a literal 0 into an int before it compares. */
#pragma GCC diagnostic ignored "-Wsign-compare"

/* An emulated board on a busy host is slow. The runner has the limit that matters. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT	3600

/*
 * A base set with an event whose count is known. Where a test only needs to fill
 * counters it takes codes from 0x40 up, which every board opens: a PMU does not
 * say which of those it has.
 */
#define KNOWN_EVENTS	"cycles,instructions,instructions:u,instructions:k"
#define KNOWN_BASE	"events=" KNOWN_EVENTS
enum { CYCLES, INSTRUCTIONS, USER_INSTRUCTIONS, KERNEL_INSTRUCTIONS, NR_KNOWN };

/* How far from a loop's length an exact count may be. */
#define SLACK		20

#define MILLION		1000000ULL

/* Whether root's self-reads use the registers: on arm64, since perf's own users can. */
static inline bool self_reads_are_direct(void)
{
	/* That setting comes with perf's driver, and every Linux 6 would have it. */
	return sizeof(long) == 8 && (!access("/proc/sys/kernel/perf_user_access", F_OK) ||
				     file_number("/proc/sys/kernel/osrelease", "") >= 6);
}

/* Maps the page of a session of root's. Where there can be none, checks that and returns NULL. */
static inline void *map_self_page(int fd)
{
	bool direct = self_reads_are_direct();
	void *page = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, fd, 0);

	must(direct ? page != MAP_FAILED : page == MAP_FAILED && errno == EOPNOTSUPP);
	return page == MAP_FAILED ? NULL : page;
}

/* After a failed assertion the harness may call this while the test still holds the device. */
static inline void unload_after_test(struct __test_metadata *_metadata)
{
	if (__test_passed(_metadata))
		EXPECT_EQ(0, unload_module());
}

/*
 * A fixture that loads the module with @parameters, which may use "variant".
 * The harness's parent process unloads it, when the test's descriptors are closed.
 */
#define MODULE_FIXTURE(name, parameters)			\
	FIXTURE(name) {						\
	};							\
	FIXTURE_SETUP(name)					\
	{							\
		ASSERT_EQ(0, load_module(parameters));		\
	}							\
	FIXTURE_TEARDOWN_PARENT(name)				\
	{							\
		for (int cpu = 1; cpu < cpu_count(); cpu++)	\
			set_cpu_online(cpu, true);		\
		unload_after_test(_metadata);			\
	}							\
	struct name##_takes_a_semicolon

/* The same, with each test run once on each way of reading the counters. */
#define BOTH_PATHS_FIXTURE(name)						\
	FIXTURE_VARIANT(name) {							\
		const char *parameters;						\
	};									\
	MODULE_FIXTURE(name, variant->parameters);				\
	FIXTURE_VARIANT_ADD(name, direct) { KNOWN_BASE };			\
	FIXTURE_VARIANT_ADD(name, portable) { KNOWN_BASE " portable=1" };	\
	struct name##_takes_a_semicolon

static inline bool has_real_a53(void)
{
	FILE *cpuinfo = getenv("INVPKG_BOARD") ? NULL : fopen("/proc/cpuinfo", "re");
	bool found = false;
	char line[256];

	while (cpuinfo && fgets(line, sizeof(line), cpuinfo))
		found |= !strncmp(line, "CPU part", 8) && strstr(line, "0xd03");
	if (cpuinfo)
		fclose(cpuinfo);
	return found;
}

static inline void expect_between(struct __test_metadata *_metadata, int line, const char *what,
				  int64_t low, int64_t high, int64_t actual)
{
	/* By erratum 855827, a real A53 may count a direct branch twice. spin() has one in 128. */
	if (actual > high && high < INT64_MAX / 2 && has_real_a53())
		high += high / 128;
	if (low <= actual && actual <= high)
		return;
	TH_LOG("line %d: %s is %" PRId64 ", not %" PRId64 " to %" PRId64,
	       line, what, actual, low, high);
	_metadata->exit_code = KSFT_FAIL;
}

static inline void expect_exact(struct __test_metadata *_metadata, int line, int64_t expected,
				struct tally tally)
{
	expect_between(_metadata, line, "the count", expected - SLACK, expected + SLACK, tally.value);
	expect_between(_metadata, line, "the run time", 1, INT64_MAX, tally.run_ns);
	/* A difference of two readings may round each time differently. */
	expect_between(_metadata, line, "the time not counted", -4, 4,
		       tally.run_ns - tally.counted_ns);
}

/* A count that is not exact must be too low, and its coverage must say so. */
static inline void expect_honest(struct __test_metadata *_metadata, int line, int64_t expected,
				 struct tally tally)
{
	if ((int64_t)(tally.run_ns - tally.counted_ns) <= 4)
		expect_exact(_metadata, line, expected, tally);
	else
		expect_between(_metadata, line, "the partial count", 0, expected + SLACK, tally.value);
}

#define EXPECT_BETWEEN(low, high, actual) \
	expect_between(_metadata, __LINE__, #actual, low, high, actual)
#define EXPECT_EXACT(expected, tally)	expect_exact(_metadata, __LINE__, expected, tally)
#define EXPECT_HONEST(expected, tally)	expect_honest(_metadata, __LINE__, expected, tally)

/* The base set's user instructions in one job of a runner. */
static inline struct tally base_count_of(struct runner runner, uint64_t instructions)
{
	struct tally before = tally_process(runner.pid, USER_INSTRUCTIONS);

	runner_run(runner, instructions);
	return tally_since(before, tally_process(runner.pid, USER_INSTRUCTIONS));
}

/* An event of one process in a session, since the session began. */
static inline struct tally session_count(struct dev_session *session, pid_t pid, unsigned int event)
{
	return tally_row(dev_row(dev_session_rows(session), INVPKG_ROW_PROCESS, pid), event);
}

static inline bool all_counters_held(void)
{
	struct invpkg_info info = dev_info();

	for (unsigned int type = 0; type < info.nr_core_types; type++)
		if (info.core_types[type].held != info.core_types[type].wanted)
			return false;
	return true;
}

static inline int unused_counters(void)
{
	int count;

	must(access(INVPKG_DEVICE, F_OK) || eventually(all_counters_held()));
	count = peer_unused_counters(0);
	/* That makes the module give way, which the next call must not meet half done. */
	sleep_ms(20);
	return count;
}

static inline int test_size(int small, int full)
{
	return full_size() ? full : small;
}

/* 0, or the negative errno value of an ioctl. */
static inline int try_ioctl(int fd, unsigned long command, void *argument)
{
	return ioctl(fd, command, argument) ? -errno : 0;
}

static inline void next_pid_is(pid_t pid)
{
	char last[16];

	snprintf(last, sizeof(last), "%d", pid - 1);
	must(!put_file("/proc/sys/kernel/ns_last_pid", last));
}

static inline int return_at_once(void *unused)
{
	return 0;
}

/* The cheapest processes that there are. */
static inline void spawn_and_reap(unsigned int count)
{
	while (count--) {
		static char stack[4096] __attribute__((aligned(16)));
		pid_t pid = clone(return_at_once, stack + sizeof(stack),
				  CLONE_VM | CLONE_VFORK | CLONE_FILES | SIGCHLD, NULL);

		must(pid > 0 && !wait_child(pid));
	}
}

/* The module has a package for each of the kernel's threads, and no others. */
static inline bool packages_match_threads(void)
{
	return dev_info().nr_threads == file_number("/proc/loadavg", "/");
}

#endif /* SELFTESTS_CPU_FIXTURE_H */
