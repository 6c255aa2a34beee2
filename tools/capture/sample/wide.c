// SPDX-License-Identifier: GPL-2.0
/*
 * Sampling a target that runs many short threads or processes.
 *
 * perf starts each new thread at the beginning of a period, so one that is
 * shorter than that is never sampled. A CPU's own events count on from one thread
 * to the next, and give each its fair chance. But they interrupt other programs
 * too, and need privileges, so we change to them only once the loss matters.
 */
#include <unistd.h>

#include "private.h"
#include "turns.h"

#define MIN_EXITS		8
/* Each exit loses up to a sample's worth of events, so this is a loss of up to 2%. */
#define SAMPLES_PER_EXIT	50

static bool loses_much(const struct sampler *sampler)
{
	return sampler->nr_exits >= MIN_EXITS &&
	       sampler->nr_exits * SAMPLES_PER_EXIT > sampler->nr_samples;
}

/* The entries stay in @fds, because the rings may still hold their samples. */
static void close_slots(struct sampler *sampler, unsigned int from, unsigned int to)
{
	for (struct sampled_fd *sfd = sampler->fds + from; sfd < sampler->fds + to; sfd++) {
		if (sfd->slot == TRACKER)
			continue;
		close(sfd->fd);
		sfd->fd = -1;
	}
}

static int open_cpus(struct sampler *sampler)
{
	int error = 0;

	for (unsigned int i = 0; i < sampler->nr_rings && !error; i++)
		if (sampler->rings[i].page)
			error = sampler_open_slots(sampler, -1, &sampler->rings[i]);
	return error;
}

static void widen(struct sampler *sampler, uint64_t until_ns)
{
	unsigned int first = sampler->nr_fds;

	sampler_turns_stop(sampler->turns);
	if (open_cpus(sampler)) {
		close_slots(sampler, first, sampler->nr_fds);
	} else {
		sampler_write_coverage(sampler, until_ns);
		close_slots(sampler, 0, first);
		for (unsigned int i = first; i < sampler->nr_fds; i++)
			sampler->fds[i].wide_ns = now_ns();
	}
	sampler->turns = sampler_turns_start(sampler, true);
}

void sampler_widen(struct sampler *sampler, uint64_t until_ns)
{
	pthread_mutex_lock(&sampler->widen_lock);
	if (sampler->may_widen && loses_much(sampler)) {
		sampler->may_widen = false;
		widen(sampler, until_ns);
	}
	pthread_mutex_unlock(&sampler->widen_lock);
}

bool sampler_is_target(const struct sampler *sampler, unsigned int task, uint64_t time_ns)
{
	uint64_t end_ns = task_table_end(sampler->tasks, task);

	/* Another program may have the number of a thread that has ended. */
	return task && (!end_ns || time_ns <= end_ns);
}
