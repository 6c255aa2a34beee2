/* SPDX-License-Identifier: GPL-2.0 */
/* Makes the base set give way as soon as another user of perf lacks a counter. */
#ifndef INVPKG_COUNT_YIELD_H
#define INVPKG_COUNT_YIELD_H

/* The probe must be there for as long as flexible counters are read. */
int invpkg_yield_init(void);
void invpkg_yield_exit(void);

#endif /* INVPKG_COUNT_YIELD_H */
