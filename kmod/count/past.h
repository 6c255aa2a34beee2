/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeps from an unprivileged viewer what a process counted while the viewer
 * could not have seen it, such as a login shell's time as root.
 *
 * No tracepoint tells of a change in credentials, but a process gains privilege
 * only at birth and at exec, so its clearance is noted there. Once it has lost
 * privilege, each of its threads gets a baseline, which such a viewer's readings
 * subtract. That happens at its next exec, or else when it is first read.
 */
#ifndef INVPKG_COUNT_PAST_H
#define INVPKG_COUNT_PAST_H

#include "store/package.h"

/* From the probe of the running thread's exec, under RCU. */
void invpkg_past_exec(struct invpkg_thread *thread);
/* From the probe of the end of an address space, under RCU. */
void invpkg_past_exit(struct invpkg_process *process, struct mm_struct *mm);
/* For a thread that got its package after its birth. Under RCU. */
void invpkg_past_adopt(struct invpkg_process *process, struct task_struct *task);

/* Changes whenever an exec changes who may see @process, so that a reader can tell of a race. */
static inline unsigned int invpkg_past_epoch(const struct invpkg_process *process)
{
	unsigned int epoch;

	raw_spin_lock_irq(&invpkg_store_lock);
	epoch = process->epoch;
	raw_spin_unlock_irq(&invpkg_store_lock);
	return epoch;
}

/*
 * Under invpkg_lock, for a process that @viewer may see now. On success, all that
 * lies above its baselines is the viewer's to see. -EPERM if it gained privilege.
 */
int invpkg_past_withhold(struct invpkg_process *process, const struct invpkg_viewer *viewer);

#endif /* INVPKG_COUNT_PAST_H */
