// SPDX-License-Identifier: GPL-2.0
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/meter.h"
#include "lib/model_meter.h"
#include "lib/peer.h"
#include "lib/process.h"
#include "lib/spin.h"

#define MAX_ROUNDS	100

static int counters[CPU_SETSIZE];
static int nr_counters;
static double per_ns = 1;
static uint64_t model_event;

int bench_cpu(void)
{
	return (int)strtol(getenv("BENCH_CPU") ?: "0", NULL, 10);
}

static int open_counter(int cpu, uint64_t code)
{
	struct perf_event_attr attr = peer_event(cpu, code);

	attr.pinned = 1;
	return peer_open(&attr, -1, cpu, -1);
}

/* The first loop lets the governor raise the clock. */
static double cycles_per_ns(void)
{
	int fd = open_counter(bench_cpu(), ARM_CYCLES);
	uint64_t cycles, ns;

	spin(500000000);
	cycles = peer_read(fd);
	ns = monotonic_ns();
	spin(100000000);
	cycles = peer_read(fd) - cycles;
	ns = monotonic_ns() - ns;
	close(fd);
	return (double)cycles / (double)ns;
}

static uint64_t model_event_of(const char *meter)
{
	if (!strcmp(meter, "sysregs"))
		return MODEL_SYSREGS;
	if (!strcmp(meter, "barriers"))
		return MODEL_BARRIERS;
	must(!strcmp(meter, "lines"));
	return MODEL_L1_MISSES;
}

void bench_meter_open(int cpu)
{
	const char *meter = getenv("BENCH_METER") ?: "clock";
	bool icount = board_has("--icount");

	pin_to_cpu(bench_cpu());
	if (!strcmp(meter, "work")) {
		for (int i = 0; i < cpu_count(); i++)
			if (cpu == ALL_CPUS || cpu == i)
				counters[nr_counters++] =
					open_counter(i, icount ? ARM_INSTRUCTIONS : ARM_CYCLES);
	} else if (strcmp(meter, "clock") != 0) {
		must(board_has("--cache-model"));
		model_event = model_event_of(meter);
		model_meter_choose(model_event);
	} else if (!icount) {
		per_ns = cycles_per_ns();
	}
}

double bench_meter_read(void)
{
	uint64_t sum = 0;

	if (model_event)
		return (double)model_meter_read();
	if (!nr_counters)
		return (double)monotonic_ns() * per_ns;
	for (int i = 0; i < nr_counters; i++)
		sum += peer_read(counters[i]);
	return (double)sum;
}

/* Twice the cache's size, so that each of these loads is a miss whatever ran before. */
void bench_cool_cache(void)
{
	static char buffer[2 * MODEL_L1_BYTES];

	if (model_event != MODEL_L1_MISSES)
		return;
	for (size_t i = 0; i < sizeof(buffer); i += MODEL_LINE_BYTES)
		(void)((volatile char *)buffer)[i];
}

static int compare(const void *a, const void *b)
{
	double x = *(const double *)a, y = *(const double *)b;

	return (x > y) - (x < y);
}

static double measure(void (*run)(unsigned int count), unsigned int count)
{
	double before = bench_meter_read();

	if (run)
		run(count);
	return bench_meter_read() - before;
}

static double ranked(void (*run)(unsigned int count), unsigned int count, unsigned int rounds,
		     unsigned int rank)
{
	double cost[MAX_ROUNDS], own[5];

	must(rounds && rounds <= MAX_ROUNDS);
	for (unsigned int i = 0; i < 5; i++)
		own[i] = measure(NULL, 0);
	for (unsigned int i = 0; i < rounds; i++)
		cost[i] = measure(run, count);

	qsort(own, 5, sizeof(*own), compare);
	qsort(cost, rounds, sizeof(*cost), compare);
	return (cost[rank] - own[0]) / count;
}

double bench_least(void (*run)(unsigned int count), unsigned int count, unsigned int rounds)
{
	return ranked(run, count, rounds, 0);
}

double bench_median(void (*run)(unsigned int count), unsigned int count, unsigned int rounds)
{
	return ranked(run, count, rounds, rounds / 2);
}
