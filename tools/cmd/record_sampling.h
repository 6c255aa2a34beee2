/* SPDX-License-Identifier: GPL-2.0 */
/* The part of "invpkg record" that decides what is sampled, and how. */
#ifndef CMD_RECORD_SAMPLING_H
#define CMD_RECORD_SAMPLING_H

#include "capture/sample/sampler.h"
#include "options.h"

struct record_sampling {
	struct sampler_config config;
	/* The user gave --no-samples. */
	bool off;
	/* The user chose neither events nor reports, or chose reports. */
	bool by_default, for_reports;

	/* Unless @absent says why there are no samples, record_sampling_open() sets both. */
	struct plan *plan;
	struct sampler *sampler;
	char *absent;
	/* A sentence on why software events stand in for the PMU's, or NULL. */
	char *fallback;
};

extern const struct argp sampling_argp;	/* struct record_sampling: -g, -F, -c, -m and so on */

/* How many counters a session should leave free for sampling. */
unsigned int record_sampling_counters(const struct record_sampling *sampling,
				      const struct host *host);

/* Opens a sampler for the events of @counted, on a prepared target. */
void record_sampling_open(struct record_sampling *sampling, const struct host *host,
			  const struct target *target, const struct plan *counted);

/*
 * With --rerun, runs the command again for the events that the first run left out. Call
 * it once the sampler has stopped, and the session has given back its counters.
 */
void record_sampling_rerun(struct record_sampling *sampling, struct target *target);

/* Call this after sampler_close() and writer_close(). */
void record_sampling_free(struct record_sampling *sampling);

#endif
