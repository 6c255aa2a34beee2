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

static void spawn_one(void)
{
	pid_t pid = vfork(); /* NOLINT: it is what we measure */

	if (!pid)
		_exit(0);
	must(pid > 0 && !wait_child(pid));
}

static void spawn(unsigned int count)
{
	while (count--)
		spawn_one();
}

int main(int argc, char **argv)
{
	if (argc < 2 || argc > 3)
		errx(2, "usage: vfork-cost none|perf|session [EVENTS]");
	bench_meter_open(bench_cpu());
	bench_count_self(argv[1], argv[2], BENCH_INHERIT);

	/* Rounds span many RCU grace periods, so that they pay for what is freed late. */
	printf("%.1f\n", bench_median(spawn, 1000, 3));
	return 0;
}
