/* SPDX-License-Identifier: GPL-2.0 */
/* Hands a PMU that the module drives itself to perf's driver, if that binds later. */
#ifndef INVPKG_COUNT_HANDOVER_H
#define INVPKG_COUNT_HANDOVER_H

int invpkg_handover_init(void);
void invpkg_handover_exit(void);

#endif /* INVPKG_COUNT_HANDOVER_H */
