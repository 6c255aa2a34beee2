/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Quicker ways from one translated block to the next. QEMU calls a function and
 * searches its tables for every return and for every branch to another page, which
 * takes a third of a guest's time. The blocks stay the same, and so does every count.
 */
#ifndef BOARD_JUMPS_H
#define BOARD_JUMPS_H

/* Indexes into CPUARMState.jump_generation. A new generation empties that half of the table. */
enum jump_half { JUMPS_USER, JUMPS_KERNEL };

/* Only QEMU's own way looks for breakpoints, so the first one ends all shortcuts. */
extern bool jumps_disabled;

void jumps_disable(CPUState *cpu);
void jumps_forget_all(CPUState *cpu);
void jumps_forget_page(CPUState *cpu, uint64_t address);

/* Flushes the TLB for a new ASID, which leaves the kernel's code where it was. */
void jumps_switch_asid(CPUState *cpu);

#endif
