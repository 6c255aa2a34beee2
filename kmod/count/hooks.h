/* SPDX-License-Identifier: GPL-2.0 */
/* Attaches and detaches the probes that follow every thread's life. */
#ifndef INVPKG_COUNT_HOOKS_H
#define INVPKG_COUNT_HOOKS_H

int invpkg_hooks_init(void);
/* When this returns, no probe of the module is running that was unregistered before. */
void invpkg_hooks_exit(void);

#endif /* INVPKG_COUNT_HOOKS_H */
