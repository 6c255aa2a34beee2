// SPDX-License-Identifier: GPL-2.0
/*
 * phases FRAMES LOAD_US COMPUTE_US SLEEP_US
 *
 * A strictly periodic program, for arm64. In each frame load() reads one word 100
 * times for each of its microseconds, compute() touches no data, and then the
 * program sleeps. A microsecond is 1,000 instructions, as it is under --icount.
 */
#include <err.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/spin.h"

static __attribute__((noinline)) void load(unsigned long us)
{
#ifdef __aarch64__
	static long word;

	asm volatile("1:	.rept	100\n"
		     "	ldr	x9, [%1]\n"
		     "	.endr\n"
		     "	.rept	898\n"
		     "	nop\n"
		     "	.endr\n"
		     "	subs	%0, %0, #1\n"
		     "	b.ne	1b\n"
		     : "+r" (us) : "r" (&word) : "x9", "cc");
#else
	errx(1, "this program is for arm64");
#endif
}

static __attribute__((noinline)) void compute(unsigned long us)
{
	spin(us * 1000);
}

int main(int argc, char **argv)
{
	unsigned long numbers[4];

	if (argc != 5)
		errx(2, "usage: phases FRAMES LOAD_US COMPUTE_US SLEEP_US");
	for (int i = 0; i < 4; i++)
		numbers[i] = strtoul(argv[i + 1], NULL, 10);
	while (numbers[0]--) {
		if (numbers[1])
			load(numbers[1]);
		if (numbers[2])
			compute(numbers[2]);
		if (numbers[3])
			usleep(numbers[3]);
	}
	return 0;
}
