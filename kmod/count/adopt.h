/* SPDX-License-Identifier: GPL-2.0 */
/* Gives packages to threads that have none: those older than the module, and those it missed. */
#ifndef INVPKG_COUNT_ADOPT_H
#define INVPKG_COUNT_ADOPT_H

int invpkg_adopt(void);
/* Has a worker do the search. Any probe but that of sched_switch may call it. */
void invpkg_adopt_later(void);
/* Call it once the probes are gone. */
void invpkg_adopt_exit(void);

#endif /* INVPKG_COUNT_ADOPT_H */
