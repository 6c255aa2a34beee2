/* SPDX-License-Identifier: GPL-2.0 */
/* A loop whose length in instructions is known. */
#ifndef SELFTESTS_SPIN_H
#define SELFTESTS_SPIN_H

#include <stdint.h>

#define SPIN_MIN	8

/*
 * Executes exactly x0 instructions, at least SPIN_MIN, and touches no data.
 * Clobbers x0 to x2 and the flags. It jumps into a run of 256 instructions to
 * use up the remainder, and then repeats the whole run. An emulator gets
 * through such a run much faster than through a short loop.
 */
#define SPIN_ARM64						\
	"	sub	x0, x0, #8\n"				\
	"	and	x1, x0, #255\n"				\
	"	lsr	x0, x0, #8\n"				\
	"	adr	x2, 8f\n"				\
	"	sub	x2, x2, x1, lsl #2\n"			\
	"	br	x2\n"					\
	"	nop\n"						\
	"7:	.rept	254\n"					\
	"	nop\n"						\
	"	.endr\n"					\
	"8:	subs	x0, x0, #1\n"				\
	"	b.hs	7b\n"

/*
 * The same for 32-bit Arm, in either instruction set. It executes r1:r0 instructions and
 * SPIN_ARM_EXTRA more, and clobbers r0 to r3 and the flags.
 */
#define SPIN_ARM_EXTRA	7
/* The compiler counts lines to learn how far Thumb's short branches must reach, so no .rept. */
#define SPIN_25_NOPS								\
	"nop\nnop\nnop\nnop\nnop\nnop\nnop\nnop\nnop\nnop\nnop\nnop\nnop\n"	\
	"nop\nnop\nnop\nnop\nnop\nnop\nnop\nnop\nnop\nnop\nnop\nnop\n"
#ifdef __thumb__
#define SPIN_ARM_JUMP	"	adr.w	r3, 8f\n	sub	r3, r3, r2, lsl #1\n	mov	pc, r3\n"
#else
#define SPIN_ARM_JUMP	"	adr	r3, 8f\n	sub	r3, r3, r2, lsl #2\n	mov	pc, r3\n"
#endif
#define SPIN_ARM						\
	"	.syntax	unified\n"				\
	"	and	r2, r0, #127\n"				\
	SPIN_ARM_JUMP						\
	"	nop\n"						\
	"	nop\n"						\
	"7:\n"							\
	SPIN_25_NOPS						\
	SPIN_25_NOPS						\
	SPIN_25_NOPS						\
	SPIN_25_NOPS						\
	SPIN_25_NOPS						\
	"8:	subs	r0, r0, #128\n"				\
	"	sbcs	r1, r1, #0\n"				\
	"	bhs	7b\n"

/* Exact on Arm, within one on x86-64, and only roughly so elsewhere. */
static inline __attribute__((always_inline)) void spin(uint64_t instructions)
{
#if defined(__aarch64__)
	register uint64_t x0 asm("x0") = instructions;

	asm volatile(SPIN_ARM64 : "+r" (x0) : : "x1", "x2", "cc", "memory");
#elif defined(__arm__)
	register uint64_t r0 asm("r0") = instructions - SPIN_ARM_EXTRA;

	asm volatile(SPIN_ARM : "+r" (r0) : : "r2", "r3", "cc", "memory");
#elif defined(__x86_64__)
	asm volatile("shr %0\n1: dec %0\njnz 1b" : "+r" (instructions) : : "cc", "memory");
#else
	for (instructions /= 2; instructions; instructions--)
		asm volatile("" : : : "memory");
#endif
}

#endif /* SELFTESTS_SPIN_H */
