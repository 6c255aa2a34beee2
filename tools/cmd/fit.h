/* SPDX-License-Identifier: GPL-2.0 */
/* Plans around counters that others have pinned, such as the NMI watchdog. */
#ifndef CMD_FIT_H
#define CMD_FIT_H

#include "options.h"
#include "source/host.h"

/*
 * Like selection_plan(), but with groups small enough for the counters that are free
 * now, beside @spare more for sampling. Each try opens a session for a moment.
 */
struct plan *selection_plan_to_fit(const struct selection *selection, const struct host *host,
				   unsigned int spare);

#endif
