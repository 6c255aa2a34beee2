/* SPDX-License-Identifier: GPL-2.0 */
/* What an event is on a PMUv3, where there is no perf driver to ask. */
#ifndef INVPKG_PMU_ARM64_GENERIC_H
#define INVPKG_PMU_ARM64_GENERIC_H

#include "pmu/event.h"

/* The value for the event type register, or -ENOENT. The core may yet lack the event. */
s64 invpkg_arm_event_type(const struct invpkg_core_type *info, const struct invpkg_code *code);

#endif /* INVPKG_PMU_ARM64_GENERIC_H */
