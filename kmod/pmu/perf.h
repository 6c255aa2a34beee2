/* SPDX-License-Identifier: GPL-2.0 */
/* The module's use of perf. Nothing outside pmu/ creates a perf event. */
#ifndef INVPKG_PMU_PERF_H
#define INVPKG_PMU_PERF_H

#include <linux/perf_event.h>

#include "event.h"

/* How firmly an event holds a counter. */
enum invpkg_perf_mode {
	/* It takes none, and only tells what the driver makes of it. */
	INVPKG_PERF_DISABLED,
	/* It gives way to pinned events; see rivals.h. */
	INVPKG_PERF_FLEXIBLE,
	INVPKG_PERF_PINNED,
};

struct perf_event *invpkg_perf_open(struct perf_event_attr *attr, unsigned int cpu,
				    perf_overflow_handler_t on_overflow, void *context);
struct perf_event *invpkg_perf_create(const struct invpkg_code *code, unsigned int cpu,
				      enum invpkg_perf_mode mode);
/* Whether an event came from invpkg_perf_create(). */
bool invpkg_perf_is_ours(const struct perf_event *event);

/* Whether creating an event failed because no PMU has such an event. */
static inline bool invpkg_perf_lacks(const struct perf_event *error)
{
	return error == ERR_PTR(-ENOENT) || error == ERR_PTR(-EOPNOTSUPP) ||
	       error == ERR_PTR(-EINVAL) || error == ERR_PTR(-ENODEV);
}

int invpkg_perf_init(void);
void invpkg_perf_exit(void);

#endif /* INVPKG_PMU_PERF_H */
