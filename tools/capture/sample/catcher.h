/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A file that the target maps must be caught before its process or its path is gone,
 * which cannot wait for the recorder's next turn. perf wakes a reader only by the
 * bytes in a ring, so a second, tiny ring gets nothing but mappings, and wakes a thread.
 */
#ifndef CAPTURE_CATCHER_H
#define CAPTURE_CATCHER_H

#include "sampler.h"

struct sampler_catcher;

struct sampler_catcher *sampler_catcher_start(struct sampler *sampler);
/* This is sampler_hold_files(), made safe beside the catcher's thread. */
void sampler_catch_files(struct sampler_catcher *catcher);
void sampler_catcher_stop(struct sampler_catcher *catcher);

#endif
