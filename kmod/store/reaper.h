/* SPDX-License-Identifier: GPL-2.0 */
/* Does for dead threads what their last switch may not: free, wake and send. */
#ifndef INVPKG_STORE_REAPER_H
#define INVPKG_STORE_REAPER_H

#include "package.h"

/* Queues a dead thread for the reaper. It is called from sched_switch, and accepts NULL. */
void invpkg_reap_later(struct invpkg_thread *thread);
/* From a probe: make the reaper run with the next batch of exits. */
void invpkg_reap_soon(void);
/* Under invpkg_lock. Readers call it first, so that what has ended is final. */
void invpkg_reap(void);
/* Call it once the probes are gone. */
void invpkg_reaper_exit(void);

#endif /* INVPKG_STORE_REAPER_H */
