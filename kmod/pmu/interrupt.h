/* SPDX-License-Identifier: GPL-2.0 */
/* Tests whether a CPU's overflow interrupt arrives. */
#ifndef INVPKG_PMU_INTERRUPT_H
#define INVPKG_PMU_INTERRUPT_H

/* 1 if a counter of @cpu overflows with no interrupt, 0 if that is not seen, or an error. */
int invpkg_interrupt_is_dead(unsigned int cpu);

#endif /* INVPKG_PMU_INTERRUPT_H */
