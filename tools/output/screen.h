/* SPDX-License-Identifier: GPL-2.0 */
/* The interactive screen of "invpkg top". */
#ifndef OUTPUT_SCREEN_H
#define OUTPUT_SCREEN_H

#include "view.h"

/* Shows @view until the user quits. Returns false at once if this terminal or build cannot. */
bool screen_run(struct view *view, struct monitor *monitor, uint64_t interval_ns);

#endif
