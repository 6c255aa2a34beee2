/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps a history small: old parts are merged into longer steps, and the oldest are dropped. */
#ifndef CAPTURE_HISTORY_THIN_H
#define CAPTURE_HISTORY_THIN_H

#include "clock.h"

/* Brings the numbered parts down to @max_size bytes. A fault is told to the user, and passed over. */
void history_thin(const char *path, uint64_t max_size, const struct history_clock *now);

#endif
