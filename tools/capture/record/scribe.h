/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The thread that writes a recording. Commits, symbols and slow sensors happen
 * there, so that the thread that takes the readings keeps its millisecond.
 */
#ifndef CAPTURE_SCRIBE_H
#define CAPTURE_SCRIBE_H

#include "capture/sample/sampler.h"
#include "regions.h"
#include "sensors.h"

/* They are the scribe's from scribe_start() until scribe_finish(), but for sampler_hold_files(). */
struct scribe_tools {
	const struct plan *plan;
	struct writer *writer;
	struct roster *roster;
	struct regions *regions;
	struct sensors *sensors;
	/* Or NULL. */
	struct sampler *sampler;
};

struct scribe *scribe_start(const struct scribe_tools *tools);

/* Take what a row of the reading in progress has gained. */
void scribe_row(struct scribe *scribe, const struct invpkg_row *row, const struct counts *change);

/*
 * End the reading, which is the next interval. @gpu_off_ns is the GPU's total so
 * far. Returns false once the file can take no more.
 */
bool scribe_interval(struct scribe *scribe, uint64_t monotonic_ns, uint64_t gpu_off_ns);

/* Write what is left, all but the last commit, and free the scribe. */
void scribe_finish(struct scribe *scribe);

#endif
