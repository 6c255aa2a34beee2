// SPDX-License-Identifier: GPL-2.0
/* bottleneck instructions|memory|branches N: on arm64, N turns of a loop that is bound by that. */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "lib/spin.h"

/* This is larger than the model's L2 cache, and has no more pages than its second TLB holds. */
#define RING_SIZE	(1UL << 20)

static char ring[RING_SIZE];

static __attribute__((noinline)) void bound_by_instructions(unsigned long turns)
{
	spin(4 * turns + SPIN_MIN);
}

static __attribute__((noinline)) void bound_by_memory(unsigned long turns)
{
#ifdef __aarch64__
	turns *= 64;
	asm volatile("1:	and	x9, %[turns], %[mask]\n"
		     "	ldr	x9, [%[ring], x9]\n"
		     "	subs	%[turns], %[turns], #64\n"
		     "	b.ne	1b\n"
		     : [turns] "+r" (turns) : [ring] "r" (ring), [mask] "r" (RING_SIZE - 1) : "x9", "cc");
#else
	errx(EXIT_FAILURE, "the ring at %p is walked only on arm64", ring);
#endif
}

static __attribute__((noinline)) void bound_by_branches(unsigned long turns)
{
#ifdef __aarch64__
	asm volatile("1:	tbz	%[turns], #0, 2f\n"
		     "	nop\n"
		     "2:	subs	%[turns], %[turns], #1\n"
		     "	b.ne	1b\n"
		     : [turns] "+r" (turns) : : "cc");
#else
	errx(EXIT_FAILURE, "this loop is written only for arm64");
#endif
}

int main(int argc, char **argv)
{
	unsigned long turns = argc == 3 ? strtoul(argv[2], NULL, 10) : 0;

	if (turns && !strcmp(argv[1], "instructions"))
		bound_by_instructions(turns);
	else if (turns && !strcmp(argv[1], "memory"))
		bound_by_memory(turns);
	else if (turns && !strcmp(argv[1], "branches"))
		bound_by_branches(turns);
	else
		errx(2, "usage: bottleneck instructions|memory|branches N");
	return 0;
}
