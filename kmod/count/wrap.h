/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps counters from wrapping on CPUs that have no overflow interrupt. */
#ifndef INVPKG_COUNT_WRAP_H
#define INVPKG_COUNT_WRAP_H

/* Call once the core types are known, and before any CPU has counters. */
int invpkg_wrap_init(void);
void invpkg_wrap_exit(void);

#endif /* INVPKG_COUNT_WRAP_H */
