// SPDX-License-Identifier: GPL-2.0
/*
 * kbase-jobs arithmetic|texture SLOT COUNT BUSY_US PERIOD_US: work of a known cost for kbase.
 *
 * On a job manager, each of COUNT jobs is a priced job of the Mali model that lasts
 * BUSY_US, and keeps that unit of each core busy for half of the time. A dummy CSF GPU
 * runs nothing, so there a group takes a slot for BUSY_US, and half way through it
 * injects the same cost for one core; with the SLOT "idle" it injects nothing.
 * A job starts every PERIOD_US, or with 0 when the last has ended.
 */
#include <err.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "board/qemu/mali-test.h"

#define CALL(direction, number, argument) \
	call(_IOC(direction, 0x80, number, sizeof(argument)), &(argument))
#define IN		_IOC_WRITE
#define BOTH		(_IOC_READ | _IOC_WRITE)
#define PAGE		4096
#define TRACKING_PAGE	(3 << 12)
#define SHARED_MEMORY	(0xf | 1 << 13)

enum {
	HANDSHAKE_JM, SET_FLAGS, JOB_SUBMIT, MEM_ALLOC = 5, INJECT = 32, QUEUE_REGISTER = 36,
	QUEUE_KICK, QUEUE_BIND = 39, QUEUE_TERMINATE = 41, GROUP_CREATE, GROUP_TERMINATE,
	HANDSHAKE_CSF = 52,
};

static int device;

static void call(unsigned long request, void *argument)
{
	if (ioctl(device, request, argument) < 0)
		err(1, "ioctl %lu", _IOC_NR(request));
}

static void *map(size_t size, int protection, uint64_t offset)
{
	void *memory = mmap(NULL, size, protection, MAP_SHARED, device, (off_t)offset);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	return memory;
}

/* Returns whether the GPU is a CSF one. */
static bool open_device(void)
{
	uint32_t version = 0, flags = 0;
	bool csf;

	device = open("/dev/mali0", O_RDWR | O_CLOEXEC);
	if (device < 0)
		err(1, "/dev/mali0");
	csf = ioctl(device, _IOWR(0x80, HANDSHAKE_JM, uint32_t), &version) < 0;
	if (csf)
		CALL(BOTH, HANDSHAKE_CSF, version);
	CALL(IN, SET_FLAGS, flags);
	return csf;
}

/* The page has the same address for the CPU and the GPU. */
static void *allocate_page(void)
{
	uint64_t request[4] = { 1, 1, 0, SHARED_MEMORY };

	map(PAGE, PROT_NONE, TRACKING_PAGE);
	CALL(BOTH, MEM_ALLOC, request);
	return map(PAGE, PROT_READ | PROT_WRITE, request[1] & ~(uint64_t)(PAGE - 1));
}

static void run_job(void *page, enum mali_cost unit, bool fragment, uint64_t cycles)
{
	struct {
		struct mali_job_header header;
		struct mali_work work;
	} job = {
		.header.control = MALI_CONTROL_64BIT | MALI_CONTROL_TYPE(MALI_JOB_NULL) |
				  MALI_CONTROL_INDEX(1),
		.work = { MALI_WORK_MAGIC, getpid(), cycles, { [MALI_COST_CORE] = cycles } },
	};
	struct {
		uint64_t sequence, chain, unused[4];
		uint8_t number, priority, device, slot;
		uint32_t requirements;
		uint64_t pad;
	} atom = { .chain = (uintptr_t)page, .number = 1, .requirements = fragment ? 1 : 6 };
	struct {
		uint64_t atoms;
		uint32_t count, stride;
	} submission = { (uintptr_t)&atom, 1, sizeof(atom) };
	uint32_t event[6];

	job.work.cost[unit] = cycles / 2;
	memcpy(page, &job, sizeof(job));
	CALL(IN, JOB_SUBMIT, submission);
	if (read(device, event, sizeof(event)) < 0)
		err(1, "read");
	if (event[0] != MALI_STATUS_DONE)
		errx(1, "a job ended with %#x", event[0]);
}

/* The dummy takes 65 values for each block, from counter 4 on. Ten blocks precede the cores'. */
static void inject(enum mali_cost unit, uint32_t cycles)
{
	static uint32_t values[42][65];
	uint64_t request[2] = { (uintptr_t)values, sizeof(values) };

	values[0][4 - 4] = cycles;
	values[10][26 - 4] = cycles;
	values[10][(unit == MALI_COST_ARITHMETIC ? 28 : 43) - 4] = cycles / 2;
	CALL(IN, INJECT, request);
}

static void run_group(void *ring, enum mali_cost unit, bool idle, uint32_t us)
{
	struct {
		uint64_t masks[3];
		uint8_t streams, priority, most[3], pad[3];
	} group = { { 1, ~0ULL, ~0ULL }, 1, 1, { 1, 64, 64 }, {} };
	uint64_t address = (uintptr_t)ring, queue[2] = { address, PAGE | 1ULL << 32 };
	uint64_t handle, binding[2] = { address }, *pages;

	CALL(BOTH, GROUP_CREATE, group);
	handle = group.masks[0] & 0xff;
	binding[1] = handle;
	CALL(IN, QUEUE_REGISTER, queue);
	CALL(BOTH, QUEUE_BIND, binding);
	pages = map(3 * (size_t)PAGE, PROT_READ | PROT_WRITE, binding[0] & ~(uint64_t)(PAGE - 1));
	/* This is the queue's insert offset, on the page after the doorbell. */
	pages[PAGE / sizeof(*pages)] = 64;
	CALL(IN, QUEUE_KICK, address);
	usleep(us / 2);
	if (!idle)
		inject(unit, us * MALI_CYCLES_PER_US);
	usleep(us / 2);
	CALL(IN, GROUP_TERMINATE, handle);
	munmap(pages, 3 * (size_t)PAGE);
	CALL(IN, QUEUE_TERMINATE, address);
}

static void await_period(struct timespec *start, unsigned long period_us)
{
	start->tv_sec += (time_t)(period_us / 1000000);
	start->tv_nsec += (long)(period_us % 1000000 * 1000);
	start->tv_sec += start->tv_nsec / 1000000000;
	start->tv_nsec %= 1000000000;
	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, start, NULL);
}

int main(int argc, char **argv)
{
	unsigned long us, period_us;
	struct timespec start;
	enum mali_cost unit;
	void *page;
	bool csf;

	if (argc != 6)
		errx(2, "usage: kbase-jobs arithmetic|texture SLOT COUNT BUSY_US PERIOD_US");
	unit = *argv[1] == 'a' ? MALI_COST_ARITHMETIC : MALI_COST_TEXTURE;
	us = strtoul(argv[4], NULL, 10);
	period_us = strtoul(argv[5], NULL, 10);
	csf = open_device();
	page = allocate_page();
	clock_gettime(CLOCK_MONOTONIC, &start);
	for (unsigned long left = strtoul(argv[3], NULL, 10); left; left--) {
		if (csf)
			run_group(page, unit, *argv[2] == 'i', us);
		else
			run_job(page, unit, *argv[2] == '0', (uint64_t)us * MALI_CYCLES_PER_US);
		if (period_us && left > 1)
			await_period(&start, period_us);
	}
	return 0;
}
