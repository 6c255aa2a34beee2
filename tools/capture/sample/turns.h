/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf rotates more events than fit the counters in a fixed order and at a fixed
 * rate, which falls into step with a periodic program. It has no setting for
 * either. But an event that is disabled for a while loses its place in that
 * order, so a thread of ours keeps resting a random event for a random time.
 * Among events on whole CPUs, so many rest that perf has none to rotate.
 */
#ifndef CAPTURE_TURNS_H
#define CAPTURE_TURNS_H

#include "sampler.h"

struct sampler_turns;

/*
 * Call once the module has its counters. NULL if the events all fit beside those. With
 * @enable it enables the events that are not to rest; otherwise a command's exec will.
 */
struct sampler_turns *sampler_turns_start(const struct sampler *sampler, bool enable);
/* Leaves the resting events disabled. @turns may be NULL. */
void sampler_turns_stop(struct sampler_turns *turns);

#endif
