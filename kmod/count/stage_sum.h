/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Gathers the counts that a process's threads had when a stage ended.
 *
 * A probe cannot walk a process's threads, but their counts change only while they run. So
 * as long as a sum is open, every CPU begins its slices in the general way, and a thread
 * adds its own counts before it runs again. The reaper adds those of the other threads.
 */
#ifndef INVPKG_COUNT_STAGE_SUM_H
#define INVPKG_COUNT_STAGE_SUM_H

#include "stage.h"

extern unsigned int invpkg_nr_open_stages;

/*
 * Makes @stage the latest of its process, under invpkg_store_lock. The caller must then
 * end the slice of each CPU that could run one of the threads.
 */
void invpkg_stage_sum_begin(struct invpkg_stage *stage);
/* Adds @thread, which is not counting just now, to each sum that lacks it. Needs interrupts off. */
void invpkg_stage_sum_add(struct invpkg_thread *thread);
/* Under invpkg_lock: completes the sum of a process's oldest stage, once those slices have ended. */
void invpkg_stage_sum_finish(struct invpkg_stage *stage);

/* Call before each general slice of @thread. False if the next slice must be general too. */
static inline bool invpkg_stage_sums_allow_haste(struct invpkg_thread *thread)
{
	if (likely(!READ_ONCE(invpkg_nr_open_stages)))
		return true;
	invpkg_stage_sum_add(thread);
	return false;
}

#endif /* INVPKG_COUNT_STAGE_SUM_H */
