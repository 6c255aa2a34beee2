// SPDX-License-Identifier: GPL-2.0
/*
 * loop N: on Arm, executes exactly N instructions in user mode, from exec to
 * exit. N is decimal and at least 100; otherwise the exit status is 2.
 */
#include <stdlib.h>

#include "lib/spin.h"

#ifdef __aarch64__

/* x4 counts what is not the loop's: 18 instructions, and 7 for each digit. */
asm(".text\n"
"	.globl	_start\n"
"	.type	_start, %function\n"
"_start:\n"
"	ldr	x1, [sp, #16]\n"
"	cbz	x1, 3f\n"
"	mov	x0, #0\n"
"	mov	x3, #10\n"
"	mov	x4, #18\n"
"1:	ldrb	w2, [x1], #1\n"
"	sub	w2, w2, #'0'\n"
"	cmp	w2, #9\n"
"	b.hi	2f\n"
"	madd	x0, x0, x3, x2\n"
"	add	x4, x4, #7\n"
"	b	1b\n"
"2:	cmn	w2, #'0'\n"
"	b.ne	3f\n"
"	cmp	x0, #100\n"
"	b.lo	3f\n"
"	sub	x0, x0, x4\n"
SPIN_ARM64
"	mov	x0, #0\n"
"	b	4f\n"
"3:	mov	x0, #2\n"
"4:	mov	x8, #94\n"	/* exit_group */
"	svc	#0\n"
"	.size	_start, . - _start\n");

#elif defined(__arm__)

/* r5 counts what is not the loop's: 29 instructions, and 9 for each digit. */
asm(".text\n"
"	.syntax	unified\n"
"	.globl	_start\n"
"	.type	_start, %function\n"
"_start:\n"
"	ldr	r4, [sp, #8]\n"
"	cmp	r4, #0\n"
"	beq	3f\n"
"	mov	r0, #0\n"
"	mov	r1, #0\n"
"	mov	r3, #10\n"
"	mov	r5, #29\n"
"1:	ldrb	r2, [r4], #1\n"
"	sub	r2, r2, #'0'\n"
"	cmp	r2, #9\n"
"	bhi	2f\n"
"	mul	r1, r1, r3\n"
"	umlal	r2, r1, r0, r3\n"
"	mov	r0, r2\n"
"	add	r5, r5, #9\n"
"	b	1b\n"
"2:	cmn	r2, #'0'\n"
"	bne	3f\n"
"	subs	r2, r0, #100\n"
"	sbcs	r2, r1, #0\n"
"	blo	3f\n"
"	subs	r0, r0, r5\n"
"	sbc	r1, r1, #0\n"
SPIN_ARM
"	mov	r0, #0\n"
"	b	4f\n"
"3:	mov	r0, #2\n"
"4:	mov	r7, #248\n"	/* exit_group */
"	svc	#0\n"
"	.size	_start, . - _start\n");

#else

int main(int argc, char **argv)
{
	uint64_t instructions = argc == 2 ? strtoull(argv[1], NULL, 10) : 0;

	if (instructions < 100)
		return 2;
	spin(instructions);
	return 0;
}

#endif
