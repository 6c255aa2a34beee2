/* SPDX-License-Identifier: GPL-2.0 */
/* The code of a KVM guest that counts its instructions on five counters. */
#ifndef SELFTESTS_KVM_GUEST_H
#define SELFTESTS_KVM_GUEST_H

/* It starts at address 0, and stores each count outside its memory, which KVM hands to us. */
extern const char guest_start[], guest_end[];
asm(
"	.pushsection .rodata\n"
"	.global	guest_start, guest_end\n"
"	.balign	4\n"
"guest_start:\n"
"	mov	x0, #0x08\n"		/* INST_RETIRED */
"	.irp	n, 0, 1, 2, 3, 4\n"
"	msr	pmevtyper\\n\\()_el0, x0\n"
"	msr	pmevcntr\\n\\()_el0, xzr\n"
"	.endr\n"
"	mov	x0, #0x1f\n"
"	msr	pmcntenset_el0, x0\n"
"	mov	x0, #1\n"
"	msr	pmcr_el0, x0\n"
"	isb\n"
"	mov	x1, #1 << 24\n"
"1:	subs	x1, x1, #1\n"
"	b.ne	1b\n"
"	mov	x2, #0x100000\n"
"	.irp	n, 0, 1, 2, 3, 4\n"
"	mrs	x0, pmevcntr\\n\\()_el0\n"
"	str	x0, [x2]\n"
"	.endr\n"
"guest_end:\n"
"	.popsection\n");

#endif
