/* SPDX-License-Identifier: GPL-2.0 */
/* Puts the gate in front of a driver's schedulers, one for each queue. */
#ifndef INVPKG_GPU_PANFROST_HOOK_H
#define INVPKG_GPU_PANFROST_HOOK_H

#include <linux/workqueue.h>

#include "party.h"

/* When this returns, every job has either passed the gate or is counted in flight. */
int invpkg_hook_install(struct drm_gpu_scheduler *const sched[MALI_QUEUES]);
/* When this returns, no scheduler is in the gate. */
void invpkg_hook_remove(void);
/* Waits for the jobs that are on the GPU now, but not for later ones. */
int invpkg_hook_outwait(void);
/* Waits until no job is on the GPU. Only a closed gate keeps it so, and it fails if that opens. */
int invpkg_hook_drain(void);
/* For unloading: waits for whoever still reads our copy of the driver's operations. */
void invpkg_hook_exit(void);

struct invpkg_call {
	struct work_struct work;
	int (*function)(void *arg);
	void *arg;
	int result;
};

void invpkg_call_work(struct work_struct *work);

/* Calls a function on a workqueue. A macro, so that lockdep can tell its users apart. */
#define invpkg_call_on(wq, function_, arg_)					\
({										\
	struct invpkg_call __call = { .function = (function_), .arg = (arg_) };	\
										\
	INIT_WORK_ONSTACK(&__call.work, invpkg_call_work);			\
	queue_work(wq, &__call.work);						\
	flush_work(&__call.work);						\
	destroy_work_on_stack(&__call.work);					\
	__call.result;								\
})

#endif /* INVPKG_GPU_PANFROST_HOOK_H */
