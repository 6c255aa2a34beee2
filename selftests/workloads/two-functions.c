// SPDX-License-Identifier: GPL-2.0
/*
 * two-functions TURNS [THREADS]
 *
 * Two functions that alternate every few microseconds. In each turn wander()
 * misses the L1 cache 128 times in a few hundred instructions, and compute()
 * runs 12,000 instructions and touches no data.
 */
#include <err.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "lib/spin.h"

#define LINE		64
#define BYTES		(512 * 1024)
#define MISSES		128
#define INSTRUCTIONS	12000

static unsigned long turns;

static __attribute__((noinline)) void wander(const volatile char *data)
{
	for (int i = 0; i < MISSES; i++)
		(void)data[i * LINE];	/* the miss */
}

static __attribute__((noinline)) void compute(void)
{
	spin(INSTRUCTIONS);
}

static __attribute__((noinline)) void *alternate(void *unused)
{
	char *data = malloc(BYTES);

	if (!data)
		err(1, "malloc");
	memset(data, 1, BYTES);
	for (unsigned long i = 0; i < turns; i++) {
		wander(data + i * MISSES * LINE % BYTES);
		compute();
	}
	free(data);
	return unused;
}

int main(int argc, char **argv)
{
	unsigned long nr_threads = argc > 2 ? strtoul(argv[2], NULL, 10) : 1;
	pthread_t threads[8];

	if (argc < 2 || nr_threads < 1 || nr_threads > 8)
		errx(2, "usage: two-functions TURNS [THREADS]");
	turns = strtoul(argv[1], NULL, 10);
	for (unsigned long i = 1; i < nr_threads; i++)
		if (pthread_create(&threads[i], NULL, alternate, NULL))
			errx(1, "cannot start a thread");
	alternate(NULL);
	for (unsigned long i = 1; i < nr_threads; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
