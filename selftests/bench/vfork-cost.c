// SPDX-License-Identifier: GPL-2.0
/*
 * vfork-cost none|perf|session [EVENTS]
 *
 * Prints the cost of vfork(), exit and wait. The child inherits the events.
 */
#include <err.h>
#include <stdio.h>
#include <unistd.h>

#include "lib/counting.h"
#include "lib/meter.h"
#include "lib/process.h"
#include "lib/spin.h"

#define SPAWNS 500

static void spawn_one(void)
{
	pid_t pid = vfork(); /* NOLINT: it is what we measure */

	if (!pid)
		_exit(0);
	must(pid > 0 && !wait_child(pid));
}

/* Lasts for many RCU grace periods, so that a round pays for all that is freed late. */
static void settle(unsigned int count)
{
	spin(100000000);
}

static void spawn(unsigned int count)
{
	while (count--)
		spawn_one();
	settle(0);
}

int main(int argc, char **argv)
{
	double cost;

	if (argc < 2 || argc > 3)
		errx(2, "usage: vfork-cost none|perf|session [EVENTS]");
	bench_meter_open(bench_cpu());
	bench_count_self(argv[1], argv[2], BENCH_INHERIT);

	/* The state of the page allocator adds hundreds of instructions to some rounds. */
	cost = bench_least(spawn, SPAWNS, 6);
	printf("%.1f\n", cost - bench_least(settle, SPAWNS, 3));
	return 0;
}
