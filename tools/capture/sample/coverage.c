// SPDX-License-Identifier: GPL-2.0
/* Works out for how much of the target's run time each event was being sampled. */
#include "private.h"

/*
 * How long an event ran, and how many records it lost, since the last call. perf
 * includes the events that children inherited from it.
 */
static struct usage read_fd(struct sampled_fd *sfd)
{
	struct perf_totals now;
	struct usage change = {};

	if (!perf_read_totals(sfd->fd, &now) || now.running_ns < sfd->running_ns)
		return change;
	change.running_ns = now.running_ns - sfd->running_ns;
	change.lost = now.lost - sfd->lost;
	sfd->running_ns = now.running_ns;
	sfd->lost = now.lost;
	return change;
}

void sampler_skip_time(struct sampler *sampler)
{
	for (unsigned int i = 0; i < sampler->nr_fds; i++)
		read_fd(&sampler->fds[i]);
}

/*
 * An event on a whole CPU also runs while other programs do. So the target is taken to
 * be sampled for the same share of its run time as the event had of the elapsed time.
 */
static uint64_t target_time(struct sampled_fd *sfd, uint64_t running_ns)
{
	uint64_t elapsed_ns;

	if (!sfd->wide_ns)
		return running_ns;
	elapsed_ns = MAX(now_ns() - sfd->wide_ns, 1);
	sfd->wide_ns += elapsed_ns;
	return (uint64_t)((double)sfd->ring->run_ns * (double)running_ns / (double)elapsed_ns);
}

/* Time on a counter, less the share whose samples were lost. */
static uint64_t sampled_time(const struct usage *usage)
{
	if (!usage->lost)
		return usage->running_ns;
	return (uint64_t)((double)usage->running_ns * (double)usage->samples /
			  (double)(usage->samples + usage->lost));
}

static void write_gap(struct sampler *sampler, enum gap_kind kind, uint64_t end_ns, uint64_t count)
{
	if (count)
		writer_gap(sampler->writer,
			   &(struct capture_gap){ kind, sampler->covered_ns, end_ns, count });
}

/* Takes a core type's events to have lost records in proportion to their samples. */
static uint64_t share_ring_losses(struct sampler *sampler, unsigned int core)
{
	unsigned int nr_cores = sampler->plan->machine.nr_core_types;
	struct usage *usage, *end = sampler->usage + (size_t)sampler->plan->nr_slots * nr_cores;
	uint64_t lost = sampler->ring_losses[core], samples = 0;

	sampler->ring_losses[core] = 0;
	for (usage = sampler->usage + core; usage < end; usage += nr_cores)
		samples += usage->samples;
	for (usage = sampler->usage + core; lost && usage < end; usage += nr_cores)
		usage->lost += samples ? howmany(lost * usage->samples, samples) : lost;
	return lost;
}

void sampler_write_coverage(struct sampler *sampler, uint64_t until_ns)
{
	unsigned int nr_cores = sampler->plan->machine.nr_core_types;
	uint64_t end_ns = MAX(task_table_time(sampler->tasks, until_ns), sampler->covered_ns + 1);
	uint64_t run_ns[MACHINE_MAX_CORE_TYPES] = {}, all_run_ns = 0, lost = 0;

	for (unsigned int core = 0; core < nr_cores; core++)
		lost += share_ring_losses(sampler, core);
	for (unsigned int i = 0; i < sampler->nr_rings; i++)
		sampler->rings[i].run_ns = 0;
	/*
	 * The trackers come first in the array, so a ring's @run_ns is complete when it
	 * is needed.
	 */
	for (unsigned int i = 0; i < sampler->nr_fds; i++) {
		struct sampled_fd *sfd = &sampler->fds[i];
		struct usage change = read_fd(sfd);

		if (sfd->slot != TRACKER) {
			sampler_usage_of(sampler, sfd)->running_ns +=
				target_time(sfd, change.running_ns);
			sampler_usage_of(sampler, sfd)->lost += change.lost;
			lost += change.lost;
			continue;
		}
		if (!target_has_cpu(sampler->target, sfd->ring->cpu))
			continue;
		/* A tracker needs no counter, so it runs whenever the target does on its CPU. */
		run_ns[sfd->core] += change.running_ns;
		all_run_ns += change.running_ns;
		sfd->ring->run_ns += change.running_ns;
	}
	for (unsigned int i = sampler->first_slot * nr_cores; i < sampler->end_slot * nr_cores; i++) {
		struct sample_coverage coverage = {
			.start_ns = sampler->covered_ns,
			.end_ns = end_ns,
			.slot = i / nr_cores,
			.core = i % nr_cores,
			.sampled_ns = sampled_time(&sampler->usage[i]),
			.run_ns = run_ns[i % nr_cores],
		};

		if (!event_is_per_core(sampler->plan->slots[coverage.slot].event))
			coverage.run_ns = coverage.core ? 0 : all_run_ns;
		if (coverage.run_ns || coverage.sampled_ns)
			writer_coverage(sampler->writer, &coverage);
		sampler->usage[i] = (struct usage){};
	}
	write_gap(sampler, GAP_LOST_SAMPLES, end_ns, lost);
	write_gap(sampler, GAP_THROTTLED, end_ns, sampler->throttles);
	sampler->throttles = 0;
	sampler->covered_ns = end_ns;
}
