// SPDX-License-Identifier: GPL-2.0
/* Keeps perf's rotation of the sampled events out of step with the target. */
#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "private.h"
#include "turns.h"

/* A rest spans one to three of perf's turns, on a kernel that ticks at 250 Hz. */
#define MIN_REST_NS		(4 * NSEC_PER_MSEC)
#define MAX_REST_NS		(12 * NSEC_PER_MSEC)
/* Each descriptor costs a call, so an event that has more than this rests for longer. */
#define FDS_PER_REST	8

struct sampler_turns {
	const struct sampler *sampler;
	pthread_t thread;
	/* An eventfd that tells the thread to end. */
	int stop_fd;
	unsigned short seed[3];
	/* The slots that take turns on the counters. */
	unsigned int *slots, nr_slots;
};

static void control_slot(const struct sampler *sampler, unsigned int slot, unsigned long request)
{
	for (unsigned int i = 0; i < sampler->nr_fds; i++)
		if (sampler->fds[i].slot == slot)
			ioctl(sampler->fds[i].fd, request, 0);
}

/* False when it is time to stop. */
static bool wait_at_random(struct sampler_turns *turns)
{
	uint64_t stretch = howmany(turns->sampler->nr_fds, (turns->nr_slots + 1) * FDS_PER_REST);
	uint64_t ns = stretch * (MIN_REST_NS + nrand48(turns->seed) % (MAX_REST_NS - MIN_REST_NS));
	struct timespec time = { (time_t)(ns / NSEC_PER_SEC), (long)(ns % NSEC_PER_SEC) };

	return ppoll(&(struct pollfd){ turns->stop_fd, POLLIN, 0 }, 1, &time, NULL) <= 0;
}

/* A command's events wait for its exec, and must not be enabled before that. */
static bool has_begun(const struct sampler *sampler)
{
	struct perf_totals totals;

	for (unsigned int i = 0; i < sampler->nr_fds; i++)
		if (perf_read_totals(sampler->fds[i].fd, &totals) && totals.running_ns)
			return true;
	return false;
}

static void *rest_events(void *data)
{
	struct sampler_turns *turns = data;
	bool running = true;

	while (running && !has_begun(turns->sampler))
		running = wait_at_random(turns);
	while (running) {
		unsigned int slot = turns->slots[nrand48(turns->seed) % turns->nr_slots];

		control_slot(turns->sampler, slot, PERF_EVENT_IOC_DISABLE);
		running = wait_at_random(turns);
		control_slot(turns->sampler, slot, PERF_EVENT_IOC_ENABLE);
		/* perf gives up on a pinned event that once found no counter, until it is enabled. */
		if (slot == turns->slots[0] && turns->sampler->pinned_slot != TRACKER)
			control_slot(turns->sampler, turns->sampler->pinned_slot, PERF_EVENT_IOC_ENABLE);
	}
	return NULL;
}

static bool takes_counter(const struct sampler *sampler, unsigned int slot, int core)
{
	for (unsigned int i = 0; sampler->plan->slots[slot].event->hardware && i < sampler->nr_fds; i++)
		if (sampler->fds[i].slot == slot &&
		    (core == CORE_ALL || sampler->fds[i].core == (unsigned int)core))
			return true;
	return false;
}

static bool outnumber_counters(const struct sampler *sampler)
{
	struct invpkg_info info;

	if (invpkg_get_info(sampler->device, &info, sizeof(info)))
		return false;
	for (unsigned int core = 0; core < info.nr_core_types; core++) {
		const struct invpkg_core_type *type = &info.core_types[core];
		unsigned int wanted = type->wanted;

		for (unsigned int slot = 0; slot < sampler->plan->nr_slots; slot++)
			wanted += takes_counter(sampler, slot, (int)core);
		/*
		 * The cycle counter is one more. Where the number of counters is
		 * unknown, assume 4.
		 */
		if (wanted > (type->counters ?: 4U) + 1)
			return true;
	}
	return false;
}

struct sampler_turns *sampler_turns_start(const struct sampler *sampler)
{
	struct sampler_turns *turns = xcalloc(1, sizeof(*turns));
	uint64_t seed = now_ns() ^ (uint64_t)getpid() << 32;

	turns->sampler = sampler;
	memcpy(turns->seed, &seed, sizeof(turns->seed));
	for (unsigned int slot = 0; slot < sampler->plan->nr_slots; slot++)
		if (takes_counter(sampler, slot, CORE_ALL) && slot != sampler->pinned_slot)
			*ARRAY_APPEND(turns->slots, turns->nr_slots) = slot;
	if (turns->nr_slots > 1 && outnumber_counters(sampler)) {
		turns->stop_fd = eventfd(0, EFD_CLOEXEC);
		if (turns->stop_fd < 0)
			fatal("cannot make an eventfd: %m");
		thread_start(&turns->thread, rest_events, turns);
		return turns;
	}
	free(turns->slots);
	free(turns);
	return NULL;
}

void sampler_turns_stop(struct sampler_turns *turns)
{
	if (!turns)
		return;
	eventfd_write(turns->stop_fd, 1);
	pthread_join(turns->thread, NULL);
	close(turns->stop_fd);
	free(turns->slots);
	free(turns);
}
