/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A file that the target maps must be caught before its process or its path is gone,
 * which cannot wait for the recorder's next turn. perf wakes a reader only by the
 * bytes in a ring, so a second, tiny ring gets nothing but mappings, and wakes a thread.
 */
#ifndef CAPTURE_BELL_H
#define CAPTURE_BELL_H

#include "sampler.h"

struct sampler_bell;

struct sampler_bell *sampler_bell_start(struct sampler *sampler);
/* This is sampler_hold_files(), made safe beside the bell's thread. */
void sampler_bell_ring(struct sampler_bell *bell);
void sampler_bell_stop(struct sampler_bell *bell);

#endif
