/* SPDX-License-Identifier: GPL-2.0 */
/* Finds a sample's callers from a copy of its stack, in code that keeps no frame pointers. */
#ifndef CAPTURE_UNWIND_H
#define CAPTURE_UNWIND_H

#include "locator.h"

/* The bits above may hold a pointer authentication code. */
#define USER_ADDRESS_MASK	((1ULL << 48) - 1)

/* What to ask perf for, in sample_regs_user. It gives the registers in the order of their bits. */
#ifdef __x86_64__
#define UNWIND_REGISTERS	(7ULL << 6)
struct user_registers {
	uint64_t fp, sp, pc;
};
#else
#define UNWIND_REGISTERS	(15ULL << 29)
struct user_registers {
	uint64_t fp, lr, sp, pc;
};
#endif

/* The top of a thread's stack, from its stack pointer on. */
struct stack_copy {
	const uint8_t *data;
	uint64_t size;
};

/*
 * Returns the id of the sample's stack in user space. If that cannot be followed to its
 * end, its outermost frame is "[truncated]".
 */
unsigned int unwind(struct locator *locator, pid_t pid, const struct user_registers *registers,
		    struct stack_copy copy);

#endif
