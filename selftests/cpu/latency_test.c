// SPDX-License-Identifier: GPL-2.0
/*
 * No loop holds interrupts off for longer as threads grow. A timer samples the
 * CPU, and the longest gap between samples is the longest such stretch. Under
 * --icount on one CPU that is a count of instructions, not a timing.
 *
 * Nor does any loop keep a real-time thread waiting, on a kernel that does not
 * preempt itself.
 *
 * board-all: --kernel 6.12 --icount --cpus 1
 * board-all: --kernel 5.10 --icount --cpus 1
 */
#include <malloc.h>
#include <sys/mman.h>

#include "cpu/fixture.h"
#include "lib/crowd.h"

#define PERIOD_NS	50000
#define RING_BYTES	(16 << 20)

MODULE_FIXTURE(latency, "");

/* Linux 5.14 renamed the setting. */
static int limit_page_lists(unsigned int fraction)
{
	return run_shell("for file in /proc/sys/vm/percpu_pagelist*fraction; do echo %u > $file; done",
			 fraction);
}

struct sample {
	struct perf_event_header header;
	uint64_t time;
};

/* 0 if the operation was over before a second sample. */
static uint64_t longest_gap_ns(void (*operation)(pid_t crowd), pid_t crowd)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = PERIOD_NS,
		.sample_type = PERF_SAMPLE_TIME,
		.disabled = 1,
	};
	size_t size = getpagesize() + RING_BYTES;
	int fd = peer_open(&attr, -1, 0, -1);
	struct perf_event_mmap_page *ring;
	uint64_t last = 0, longest = 0;
	const struct sample *sample;

	ring = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	must(ring != MAP_FAILED && !ioctl(fd, PERF_EVENT_IOC_ENABLE, 0));
	operation(crowd);
	must(!ioctl(fd, PERF_EVENT_IOC_DISABLE, 0) && ring->data_head < RING_BYTES - 4096);

	for (uint64_t at = 0; at < ring->data_head; at += sample->header.size) {
		sample = (void *)((char *)ring + getpagesize() + at);
		/* perf throttles the timer while the tick is stopped in idle. */
		if (sample->header.type == PERF_RECORD_SAMPLE && last && sample->time - last > longest)
			longest = sample->time - last;
		last = sample->header.type == PERF_RECORD_SAMPLE ? sample->time : 0;
	}
	munmap(ring, size);
	close(fd);
	return longest;
}

struct sleeper {
	uint64_t longest_ns;
	bool stop;
};

static void *sleep_often(void *data)
{
	struct sleeper *sleeper = data;
	uint64_t last = monotonic_ns();

	while (!__atomic_load_n(&sleeper->stop, __ATOMIC_RELAXED)) {
		uint64_t now;

		usleep(2 * PERIOD_NS / 1000);
		now = monotonic_ns();
		if (now - last > sleeper->longest_ns)
			sleeper->longest_ns = now - last;
		last = now;
	}
	return NULL;
}

/* The longest time between two wake-ups of a real-time thread. */
static uint64_t longest_wait_ns(void (*operation)(pid_t crowd), pid_t crowd)
{
	struct sleeper sleeper = { 0 };
	pthread_attr_t attr;
	pthread_t thread;

	must(!pthread_attr_init(&attr) && !pthread_attr_setinheritsched(&attr, PTHREAD_EXPLICIT_SCHED) &&
	     !pthread_attr_setschedpolicy(&attr, SCHED_FIFO) &&
	     !pthread_attr_setschedparam(&attr, &(struct sched_param){ .sched_priority = 90 }) &&
	     !pthread_create(&thread, &attr, sleep_often, &sleeper));
	operation(crowd);
	/* A session is freed a grace period after it is closed. */
	sleep_ms(100);
	__atomic_store_n(&sleeper.stop, true, __ATOMIC_RELAXED);
	must(!pthread_join(thread, NULL));
	return sleeper.longest_ns;
}

static void reload(pid_t crowd)
{
	must(!load_module(""));
}

static void read_everything(pid_t crowd)
{
	struct invpkg_rows *rows = NULL;
	struct reading reading = { 0 };

	must(!dev_read_base(0, INVPKG_READ_THREADS, &reading));
	must(!invpkg_dump(0, INVPKG_READ_THREADS, &rows));
	must(!run_shell("cat " INVPKG_DEVICE " > /dev/null"));
}

static void change_events(pid_t crowd)
{
	must(!set_base_events(KNOWN_EVENTS));
}

static void use_sessions(pid_t crowd)
{
	struct dev_session one, all;

	must(!dev_session_open(&one, INVPKG_TARGET_PROCESS, crowd, "r40,r41"));
	must(!dev_session_open(&all, INVPKG_TARGET_ALL, 0, "r40"));
	dev_session_rows(&one);
	dev_session_rows(&all);
	for (int i = 0; i < 2; i++)
		must(!dev_read(all.fd, INVPKG_IOC_SESSION_READ, 0, INVPKG_READ_CHANGES, &all.reading));
	dev_session_close(&one);
	dev_session_close(&all);
}

static const struct {
	const char *name;
	void (*run)(pid_t crowd);
} operations[] = {
	{ "reload", reload },
	{ "read", read_everything },
	{ "change events", change_events },
	{ "sessions", use_sessions },
};

TEST_F(latency, does_not_grow_with_threads)
{
	uint64_t few[ARRAY_SIZE(operations)];
	pid_t crowd = crowd_start(20, CROWD_THREADS);

	/* The page allocator would otherwise give back up to 2,000 pages with interrupts off. */
	ASSERT_EQ(0, limit_page_lists(100000));
	for (size_t i = 0; i < ARRAY_SIZE(operations); i++)
		few[i] = longest_gap_ns(operations[i].run, crowd) ?: PERIOD_NS;
	crowd_stop(crowd);

	crowd = crowd_start(20000, CROWD_THREADS);
	for (size_t i = 0; i < ARRAY_SIZE(operations); i++) {
		uint64_t many = longest_gap_ns(operations[i].run, crowd);

		TH_LOG("%s: %" PRIu64 " ns with 20 threads, %" PRIu64 " with 20,000",
		       operations[i].name, few[i], many);
		EXPECT_NE(0, many);
		/* Five instructions for each thread would show. */
		EXPECT_GT(few[i] + 2 * PERIOD_NS, many);
	}
	crowd_stop(crowd);
	EXPECT_EQ(0, limit_page_lists(0));
}

TEST_F(latency, of_a_real_time_thread_does_not_grow_with_tasks)
{
	uint64_t few[ARRAY_SIZE(operations)];
	pid_t crowd = crowd_start(20, CROWD_THREADS);

	/* The kernel unmaps the test's own buffers without a break, which is not the module's doing. */
	ASSERT_TRUE(mallopt(M_MMAP_MAX, 0) && mallopt(M_TRIM_THRESHOLD, -1));
	ASSERT_EQ(0, limit_page_lists(100000));
	for (size_t i = 0; i < ARRAY_SIZE(operations); i++)
		few[i] = longest_wait_ns(operations[i].run, crowd);
	crowd_stop(crowd);

	for (enum crowd_kind kind = CROWD_THREADS; kind <= CROWD_PROCESSES; kind++) {
		crowd = crowd_start(10000, kind);
		for (size_t i = 0; i < ARRAY_SIZE(operations); i++) {
			uint64_t many = longest_wait_ns(operations[i].run, crowd);

			TH_LOG("%s: %" PRIu64 " ns with 20 threads, %" PRIu64 " with 10,000 %s",
			       operations[i].name, few[i], many,
			       kind == CROWD_THREADS ? "threads" : "processes");
			/* Twenty instructions for each task would show. */
			EXPECT_GT(few[i] + 4 * PERIOD_NS, many);
		}
		crowd_stop(crowd);
	}
	EXPECT_EQ(0, limit_page_lists(0));
}

TEST_HARNESS_MAIN
