// SPDX-License-Identifier: GPL-2.0
/*
 * switch-cost none|perf|session [EVENTS [OTHER_EVENTS]]
 *
 * Prints the cost of a sched_yield() that switches between two processes. With
 * one list of events the second process inherits them; with two, each opens its own.
 * BENCH_CGROUP_PROCS names the cgroup.procs file of a cgroup for the second to join.
 */
#include <err.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/counting.h"
#include "lib/meter.h"
#include "lib/process.h"

static void yield(unsigned int switches)
{
	for (unsigned int i = 0; i < switches / 2; i++) {
		bench_cool_cache();
		sched_yield();
	}
}

static long long switches_so_far(void)
{
	return file_number("/proc/self/status", "nonvoluntary_ctxt_switches");
}

int main(int argc, char **argv)
{
	const unsigned int switches = 100, rounds = 60;
	struct sched_param priority = { .sched_priority = 1 };
	struct gate ready = gate_new();
	long long before;
	pid_t partner;
	double cost;

	if (argc < 2 || argc > 4)
		errx(2, "usage: switch-cost none|perf|session [EVENTS [OTHER_EVENTS]]");
	bench_meter_open(bench_cpu());
	/* The fair scheduler may pick the yielding task again; this one always switches. */
	must(!sched_setscheduler(0, SCHED_FIFO, &priority));

	if (argc == 3)
		bench_count_self(argv[1], argv[2], BENCH_INHERIT);
	partner = fork_child();
	if (argc == 4)
		bench_count_self(argv[1], argv[partner ? 2 : 3], 0);
	if (!partner) {
		if (getenv("BENCH_CGROUP_PROCS"))
			must(!put_file(getenv("BENCH_CGROUP_PROCS"), "0"));
		gate_open(ready);
		for (;;)
			yield(switches);
	}
	gate_wait(ready);

	before = switches_so_far();
	cost = bench_least(yield, switches, rounds);
	must(switches_so_far() - before >= switches / 2 * rounds);
	kill_child(partner);
	printf("%.1f\n", cost);
	return 0;
}
