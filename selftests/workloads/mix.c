// SPDX-License-Identifier: GPL-2.0
/*
 * mix N: on arm64, N turns of a loop that gives every report something to
 * count. A turn has 18.5 instructions:
 *
 *	3 loads		one word; a line of a 64 KiB ring; one of 8192 lines, each
 *			on the next page of a 4 MiB ring
 *	1 store		beside that word
 *	6.5 integer, 2 vector and 3 scalar floating-point operations
 *	3 branches	one always taken, one never, one every other time
 */
#include <err.h>
#include <stdlib.h>
#include <sys/mman.h>

#define LINE		64UL
#define PAGE		4096UL
#define RING_LINES	1024UL
#define FAR_LINES	8192UL
/* A line more than a page, to spread over the sets of every cache. */
#define FAR_STRIDE	(PAGE + LINE)
#define FAR_SIZE	(1024 * PAGE)
#define SIZE		(PAGE + RING_LINES * LINE + FAR_SIZE)

#ifdef __aarch64__

static void turn(char *memory, unsigned long turns)
{
	asm volatile("1:	ldr	x9, [%[word]]\n"
		     "	and	x10, %[turns], %[ring_mask]\n"
		     "	add	x10, %[ring], x10, lsl #6\n"
		     "	ldr	x9, [x10]\n"
		     "	and	x10, %[turns], %[far_mask]\n"
		     "	mul	x10, x10, %[stride]\n"
		     "	and	x10, x10, %[size_mask]\n"
		     "	ldr	x9, [%[far], x10]\n"
		     "	str	xzr, [%[word], #8]\n"
		     "	add	v0.4s, v0.4s, v0.4s\n"
		     "	add	v0.4s, v0.4s, v0.4s\n"
		     "	fabs	d1, d1\n"
		     "	fabs	d1, d1\n"
		     "	fabs	d1, d1\n"
		     "	tbz	%[turns], #0, 2f\n"
		     "	add	x9, x9, #1\n"
		     "2:	cbz	%[stride], 3f\n"
		     "	subs	%[turns], %[turns], #1\n"
		     "	b.ne	1b\n"
		     "3:"
		     : [turns] "+&r" (turns)
		     : [word] "r" (memory), [ring] "r" (memory + PAGE),
		       [far] "r" (memory + PAGE + RING_LINES * LINE), [stride] "r" (FAR_STRIDE),
		       [ring_mask] "i" (RING_LINES - 1), [far_mask] "i" (FAR_LINES - 1),
		       [size_mask] "i" (FAR_SIZE - 1)
		     : "x9", "x10", "v0", "v1", "cc", "memory");
}

int main(int argc, char **argv)
{
	unsigned long turns = argc == 2 ? strtoul(argv[1], NULL, 10) : 0;
	char *memory = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (!turns)
		errx(2, "usage: mix TURNS");
	if (memory == MAP_FAILED)
		err(EXIT_FAILURE, "mmap");
	/* Both are hints. With the pages in place, the loop is alike from end to end. */
	madvise(memory, SIZE, MADV_NOHUGEPAGE);
	madvise(memory, SIZE, MADV_POPULATE_READ);
	turn(memory, turns);
	return 0;
}

#else

int main(void)
{
	errx(2, "the loop is written for arm64");
}

#endif
