// SPDX-License-Identifier: GPL-2.0
/* For how much of the target's time each event was sampled. */
#include <unistd.h>

#include "sampling.h"

/* What a source has run and lost since the last call. perf adds up inherited events. */
static struct account read_source(struct source *source)
{
	struct source_totals now;
	struct account change = {};

	if (read(source->fd, &now, sizeof(now)) != sizeof(now) || now.running_ns < source->running_ns)
		return change;
	change.running_ns = now.running_ns - source->running_ns;
	change.lost = now.lost - source->lost;
	source->running_ns = now.running_ns;
	source->lost = now.lost;
	return change;
}

void sampler_skip_time(struct sampler *sampler)
{
	for (unsigned int i = 0; i < sampler->nr_sources; i++)
		read_source(&sampler->sources[i]);
}

/* A whole CPU's event runs whoever is there. The target gets the same share of its own time. */
static uint64_t target_time(struct source *source, uint64_t running_ns)
{
	uint64_t elapsed_ns;

	if (!source->wide_ns)
		return running_ns;
	elapsed_ns = MAX(now_ns() - source->wide_ns, 1);
	source->wide_ns += elapsed_ns;
	return (uint64_t)((double)source->ring->run_ns * (double)running_ns / (double)elapsed_ns);
}

/* Time on a counter, less the share whose samples were lost. */
static uint64_t sampled_time(const struct account *account)
{
	if (!account->lost)
		return account->running_ns;
	return (uint64_t)((double)account->running_ns * (double)account->samples /
			  (double)(account->samples + account->lost));
}

static void write_gap(struct sampler *sampler, enum gap_kind kind, uint64_t end_ns, uint64_t count)
{
	if (count)
		writer_gap(sampler->writer,
			   &(struct capture_gap){ kind, sampler->accounted_ns, end_ns, count });
}

void sampler_account(struct sampler *sampler, uint64_t until_ns)
{
	unsigned int nr_cores = sampler->plan->machine.nr_core_types;
	uint64_t end_ns = MAX(roster_time(sampler->roster, until_ns), sampler->accounted_ns + 1);
	uint64_t run_ns[MACHINE_MAX_CORE_TYPES] = {}, lost = 0;

	for (unsigned int i = 0; i < sampler->nr_rings; i++)
		sampler->rings[i].run_ns = 0;
	/* The trackers come before any source that needs their time. */
	for (unsigned int i = 0; i < sampler->nr_sources; i++) {
		struct source *source = &sampler->sources[i];
		struct account change = read_source(source);

		if (source->slot != TRACKER) {
			sampler_account_of(sampler, source)->running_ns +=
				target_time(source, change.running_ns);
			sampler_account_of(sampler, source)->lost += change.lost;
			lost += change.lost;
			continue;
		}
		/* It needs no counter, so it runs whenever the target does on its CPU. */
		run_ns[source->core] += change.running_ns;
		source->ring->run_ns += change.running_ns;
		if (change.lost && !sampler->lost_mappings)
			writer_note(sampler->writer, "Records of programs being loaded were lost, so some samples may have no function or the wrong one.");
		sampler->lost_mappings |= change.lost != 0;
	}
	for (unsigned int i = 0; i < sampler->plan->nr_slots * nr_cores; i++) {
		struct exposure exposure = {
			.start_ns = sampler->accounted_ns,
			.end_ns = end_ns,
			.slot = i / nr_cores,
			.core = i % nr_cores,
			.sampled_ns = sampled_time(&sampler->accounts[i]),
			.run_ns = run_ns[i % nr_cores],
		};

		if (exposure.run_ns || exposure.sampled_ns)
			writer_exposure(sampler->writer, &exposure);
		sampler->accounts[i] = (struct account){};
	}
	write_gap(sampler, GAP_LOST_SAMPLES, end_ns, lost);
	write_gap(sampler, GAP_THROTTLED, end_ns, sampler->throttles);
	sampler->throttles = 0;
	sampler->accounted_ns = end_ns;
}
