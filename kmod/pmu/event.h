/* SPDX-License-Identifier: GPL-2.0 */
/* From what a user calls an event to what a core counts. */
#ifndef INVPKG_PMU_EVENT_H
#define INVPKG_PMU_EVENT_H

#include <linux/perf_event.h>

#include "uapi/invpkg.h"

struct invpkg_type;

/* An event on one core type. */
struct invpkg_code {
	u64 config;
	/* From invpkg_arch_key(); 0 if the event is absent. */
	u64 key;
	u32 type;
	u8 flags;
};

/* Whether it counts cycles or instructions, with any filter. */
bool invpkg_code_is_essential(const struct invpkg_code *code);
/* Checks @event, and rewrites a named one. -ENOENT if no event has the name. */
int invpkg_event_parse(struct invpkg_event *event);
/* Fills in @code, and @event's absence on @type. Needs the CPUs held online. */
int invpkg_event_resolve(struct invpkg_event *event, const struct invpkg_type *type,
			 struct invpkg_code *code);

#endif /* INVPKG_PMU_EVENT_H */
