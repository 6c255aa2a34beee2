// SPDX-License-Identifier: GPL-2.0
/*
 * read-cost library|ioctl|empty-ioctl|perf-pages|perf-read EVENTS
 *
 * Prints the cost for a thread to read its own four counters, with the loop around it.
 */
#include <err.h>
#include <invpkg.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/counting.h"
#include "lib/device.h"
#include "lib/meter.h"
#include "lib/peer.h"
#include "lib/process.h"

#define NR_EVENTS	4
#define USER_ACCESS	"/proc/sys/kernel/perf_user_access"

static struct invpkg_self *self;
static struct dev_session session;
static int fds[BENCH_MAX_EVENTS];
static struct perf_event_mmap_page *pages[NR_EVENTS];
static struct invpkg_self_values out;

static inline void barrier(void)
{
	asm volatile("" : : : "memory");
}

static void read_library(unsigned int count)
{
	while (count--)
		invpkg_self_read(self, (uint64_t *)out.value);
}

static void read_ioctl(unsigned int count)
{
	while (count--)
		ioctl(session.fd, INVPKG_IOC_SELF_READ, &out);
}

/* The kernel answers this one itself, so it is the least that any ioctl can cost. */
static void empty_ioctl(unsigned int count)
{
	while (count--)
		ioctl(fds[0], FIOCLEX);
}

static void read_perf_group(unsigned int count)
{
	while (count--)
		(void)!read(fds[0], &out, sizeof(out));
}

static inline uint64_t read_register(unsigned int number)
{
	uint64_t value = 0;

#ifdef __aarch64__
#define READ(n, name)	case n: asm volatile("mrs %0, " name : "=r" (value)); break
	switch (number) {
	READ(0, "pmevcntr0_el0");
	READ(1, "pmevcntr1_el0");
	READ(2, "pmevcntr2_el0");
	READ(3, "pmevcntr3_el0");
	READ(4, "pmevcntr4_el0");
	READ(5, "pmevcntr5_el0");
	READ(31, "pmccntr_el0");
	}
#endif
	return value;
}

/* The sequence that <linux/perf_event.h> gives, without its scaling by time. */
static inline uint64_t read_page(const struct perf_event_mmap_page *page)
{
	uint32_t sequence, index;
	uint64_t count;

	do {
		sequence = page->lock;
		barrier();
		index = page->index;
		count = page->offset;
		if (page->cap_user_rdpmc && index) {
			unsigned int shift = 64 - page->pmc_width;

			count += (int64_t)(read_register(index - 1) << shift) >> shift;
		}
		barrier();
	} while (page->lock != sequence);
	return count;
}

static void read_perf_pages(unsigned int count)
{
	while (count--) {
		out.value[0] = read_page(pages[0]);
		out.value[1] = read_page(pages[1]);
		out.value[2] = read_page(pages[2]);
		out.value[3] = read_page(pages[3]);
	}
}

static double measure(void (*run)(unsigned int count))
{
	double cost = bench_least(run, 200, 40);
	uint64_t before = out.value[1];

	/* The second event is instructions, so a read that works sees it rise. */
	run(1);
	must(out.value[1] > before);
	return cost;
}

static double measure_perf_pages(const char *events)
{
	bool was_allowed = file_number(USER_ACCESS, "") == 1;
	double cost;

	must(!put_file(USER_ACCESS, "1"));
	must(bench_perf_group(events, BENCH_USER_READ, fds) == NR_EVENTS);
	for (int i = 0; i < NR_EVENTS; i++) {
		pages[i] = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, fds[i], 0);
		must(pages[i] != MAP_FAILED && pages[i]->cap_user_rdpmc && pages[i]->index);
	}
	cost = measure(read_perf_pages);
	must(was_allowed || !put_file(USER_ACCESS, "0"));
	return cost;
}

static double cost_of(const char *how, const char *events)
{
	if (!strcmp(how, "library")) {
		must(!invpkg_self_open(events, &self) && invpkg_self_is_direct(self));
		return measure(read_library);
	}
	if (!strcmp(how, "ioctl")) {
		must(!dev_session_open(&session, INVPKG_TARGET_SELF, 0, events));
		return measure(read_ioctl);
	}
	if (!strcmp(how, "empty-ioctl")) {
		fds[0] = dev_open();
		return bench_least(empty_ioctl, 200, 40);
	}
	if (!strcmp(how, "perf-pages"))
		return measure_perf_pages(events);
	must(!strcmp(how, "perf-read") && bench_perf_group(events, 0, fds) == NR_EVENTS);
	return measure(read_perf_group);
}

int main(int argc, char **argv)
{
	if (argc != 3)
		errx(2, "usage: read-cost library|ioctl|empty-ioctl|perf-pages|perf-read EVENTS");
	bench_meter_open(bench_cpu());
	printf("%.1f\n", cost_of(argv[1], argv[2]));
	return 0;
}
