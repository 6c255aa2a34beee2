// SPDX-License-Identifier: GPL-2.0
/* Measures the CPU's clock, which decides how often a period ends, where cpufreq does not tell it. */
#include <unistd.h>

#include "private.h"

#define SPIN_NS		(2 * NSEC_PER_MSEC)

static int open_own_cycles(bool user_only)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.read_format = READ_FORMAT,
		.exclude_kernel = user_only,
		.exclude_hv = user_only,
	};

	return ring_open_event(&(struct ring){ .cpu = -1 }, &attr, 0);
}

uint64_t measure_hz(void)
{
	struct perf_totals before = {}, after = {};
	int fd = open_own_cycles(false);

	if (fd < 0)
		fd = open_own_cycles(true);
	if (fd < 0)
		return 0;
	perf_read_totals(fd, &before);
	for (uint64_t end_ns = now_ns() + SPIN_NS; now_ns() < end_ns;)
		;
	perf_read_totals(fd, &after);
	close(fd);
	if (after.running_ns <= before.running_ns)
		return 0;
	return (after.value - before.value) * NSEC_PER_SEC / (after.running_ns - before.running_ns);
}
