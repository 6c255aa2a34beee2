/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef BOARD_POWER_H
#define BOARD_POWER_H

/* In the state that PSCI's CPU_SUSPEND takes */
#define PSCI_POWER_DOWN	0x10000

void board_power_down(ARMCPU *cpu, uint64_t entry, uint64_t context);

#endif
