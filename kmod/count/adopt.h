/* SPDX-License-Identifier: GPL-2.0 */
/* Gives packages to threads that have none: those older than the module, and those it missed. */
#ifndef INVPKG_COUNT_ADOPT_H
#define INVPKG_COUNT_ADOPT_H

int invpkg_adopt(void);
/* From a probe other than sched_switch. */
void invpkg_adopt_later(void);
/* Once the probes are gone. */
void invpkg_adopt_exit(void);

#endif /* INVPKG_COUNT_ADOPT_H */
