// SPDX-License-Identifier: GPL-2.0
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/peer.h"
#include "lib/process.h"

/* Whether a list such as "0-1,4" holds @cpu. */
static bool list_has_cpu(const char *path, int cpu)
{
	FILE *file = fopen(path, "re");
	char list[256] = "", *next = list;

	must(file && fgets(list, sizeof(list), file));
	fclose(file);
	do {
		long first = strtol(next, &next, 10);
		long last = *next == '-' ? strtol(next + 1, &next, 10) : first;

		if (first <= cpu && cpu <= last)
			return true;
	} while (*next++ == ',');
	return false;
}

static uint32_t pmu_type(int cpu)
{
	uint32_t type = PERF_TYPE_RAW;
	glob_t lists;

	if (glob("/sys/bus/event_source/devices/armv[89]*/cpus", 0, NULL, &lists))
		return type;
	for (char **path = lists.gl_pathv; *path; path++) {
		if (list_has_cpu(*path, cpu)) {
			memcpy(strrchr(*path, '/'), "/type", sizeof("/type"));
			type = file_number(*path, "");
		}
	}
	globfree(&lists);
	return type;
}

struct perf_event_attr peer_event(int cpu, uint64_t code)
{
	return (struct perf_event_attr){
		.size = sizeof(struct perf_event_attr),
		.type = pmu_type(cpu),
		.config = code,
	};
}

int peer_open(struct perf_event_attr *attr, pid_t pid, int cpu, int group)
{
	int fd = (int)syscall(SYS_perf_event_open, attr, pid, cpu, group, PERF_FLAG_FD_CLOEXEC);

	must(fd >= 0);
	return fd;
}

uint64_t peer_read(int fd)
{
	uint64_t value = 0;

	must(read(fd, &value, sizeof(value)) == sizeof(value));
	return value;
}

int peer_user_instructions(pid_t pid, int cpu)
{
	struct perf_event_attr attr = peer_event(cpu, ARM_INSTRUCTIONS);

	attr.exclude_kernel = 1;
	attr.exclude_hv = 1;
	return peer_open(&attr, pid, -1, -1);
}

int peer_sample(int cpu, uint64_t period)
{
	struct perf_event_attr attr = peer_event(cpu, ARM_INSTRUCTIONS);

	attr.sample_period = period;
	attr.sample_type = PERF_SAMPLE_IP;
	return peer_open(&attr, -1, cpu, -1);
}

bool peer_has_pmu(void)
{
	glob_t found;

	if (glob("/sys/bus/event_source/devices/armv*", 0, NULL, &found))
		return false;
	globfree(&found);
	return true;
}

/* Cycles can be counted on any counter. A pinned event that got none reads as end of file. */
static struct peer_hoard take_counters(int cpu, bool pinned)
{
	struct perf_event_attr attr = peer_event(cpu, ARM_CYCLES);
	struct peer_hoard hoard = { 0 };

	attr.pinned = pinned;
	if (!pinned)
		attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	while (hoard.count < PEER_MAX_COUNTERS && peer_has_pmu()) {
		struct { uint64_t value, enabled_ns, running_ns; } reading = { 0 };
		int fd = peer_open(&attr, -1, cpu, -1);

		if (read(fd, &reading, sizeof(reading)) <= 0 || reading.running_ns < reading.enabled_ns) {
			close(fd);
			break;
		}
		hoard.fd[hoard.count++] = fd;
	}
	return hoard;
}

struct peer_hoard peer_take_counters(int cpu)
{
	return take_counters(cpu, true);
}

void peer_release_counters(struct peer_hoard *hoard)
{
	while (hoard->count)
		close(hoard->fd[--hoard->count]);
}

static int count_and_release(struct peer_hoard hoard)
{
	int count = hoard.count;

	peer_release_counters(&hoard);
	return count;
}

int peer_free_counters(int cpu)
{
	return count_and_release(take_counters(cpu, true));
}

int peer_unused_counters(int cpu)
{
	return count_and_release(take_counters(cpu, false));
}
