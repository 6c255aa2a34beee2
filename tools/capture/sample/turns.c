// SPDX-License-Identifier: GPL-2.0
/* Keeps perf's rotation of the sampled events out of step with the target. */
#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/param.h>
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
	/* The slots that take turns. The first @nr_resting are disabled, in order of their return. */
	unsigned int *slots, nr_slots, nr_resting;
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

/* Sends one of the enabled slots to rest, and wakes the one that has rested longest. */
static void change_over(struct sampler_turns *turns, unsigned int index)
{
	unsigned int *slots = turns->slots, waking = slots[0];

	control_slot(turns->sampler, slots[index], PERF_EVENT_IOC_DISABLE);
	control_slot(turns->sampler, waking, PERF_EVENT_IOC_ENABLE);
	memmove(slots, slots + 1, (turns->nr_resting - 1) * sizeof(*slots));
	slots[turns->nr_resting - 1] = slots[index];
	slots[index] = waking;
}

static void *rest_events(void *data)
{
	struct sampler_turns *turns = data;
	const struct sampler *sampler = turns->sampler;

	while (!has_begun(sampler))
		if (!wait_at_random(turns))
			return NULL;
	for (unsigned int i = 0; i < turns->nr_resting; i++)
		control_slot(sampler, turns->slots[i], PERF_EVENT_IOC_DISABLE);
	while (wait_at_random(turns)) {
		/* The first slot stands for no change, or the turns would keep a rhythm. */
		unsigned int draw = nrand48(turns->seed) % (turns->nr_slots - turns->nr_resting + 1);

		if (draw)
			change_over(turns, turns->nr_resting - 1 + draw);
		/* perf gives up on a pinned event that once found no counter, until it is enabled. */
		else if (sampler->pinned_slot != TRACKER)
			control_slot(sampler, sampler->pinned_slot, PERF_EVENT_IOC_ENABLE);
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

static bool samples_whole_cpus(const struct sampler *sampler)
{
	return sampler->target->all || sampler->fds[sampler->nr_fds - 1].wide_ns;
}

/* How many of the @turns' slots find no counter, on the core type that is shortest of them. */
static unsigned int excess_slots(const struct sampler_turns *turns)
{
	const struct sampler *sampler = turns->sampler;
	struct invpkg_info info = {};
	int excess = 0;

	invpkg_get_info(sampler->device, &info, sizeof(info));
	for (unsigned int core = 0; core < info.nr_core_types; core++) {
		const struct invpkg_core_type *type = &info.core_types[core];
		int wanted = type->wanted + type->taken;

		for (unsigned int i = 0; i < turns->nr_slots; i++)
			wanted += takes_counter(sampler, turns->slots[i], (int)core);
		if (sampler->pinned_slot != TRACKER)
			wanted += takes_counter(sampler, sampler->pinned_slot, (int)core);
		/* The cycle counter is one more. Where the number of counters is unknown, assume 4. */
		excess = MAX(excess, wanted - ((type->counters ?: 4) + 1));
	}
	return excess;
}

static void shuffle(struct sampler_turns *turns)
{
	for (unsigned int i = 1; i < turns->nr_slots; i++) {
		unsigned int other = nrand48(turns->seed) % (i + 1), slot = turns->slots[i];

		turns->slots[i] = turns->slots[other];
		turns->slots[other] = slot;
	}
}

static bool is_resting(const struct sampler_turns *turns, unsigned int slot)
{
	for (unsigned int i = 0; i < turns->nr_resting; i++)
		if (turns->slots[i] == slot)
			return true;
	return false;
}

struct sampler_turns *sampler_turns_start(const struct sampler *sampler, bool enable)
{
	struct sampler_turns *turns = xcalloc(1, sizeof(*turns));
	uint64_t seed = now_ns() ^ (uint64_t)getpid() << 32;
	unsigned int excess;

	turns->sampler = sampler;
	memcpy(turns->seed, &seed, sizeof(turns->seed));
	for (unsigned int slot = 0; slot < sampler->plan->nr_slots; slot++)
		if (takes_counter(sampler, slot, CORE_ALL) && slot != sampler->pinned_slot)
			*ARRAY_APPEND(turns->slots, turns->nr_slots) = slot;
	excess = turns->nr_slots > 1 ? excess_slots(turns) : 0;
	/* perf would rotate a whole CPU's events together with those of the session. */
	turns->nr_resting = MIN(excess, samples_whole_cpus(sampler) ? turns->nr_slots - 1 : 1);
	shuffle(turns);
	for (unsigned int i = 0; enable && i < sampler->nr_fds; i++)
		if (!is_resting(turns, sampler->fds[i].slot))
			ioctl(sampler->fds[i].fd, PERF_EVENT_IOC_ENABLE, 0);
	if (turns->nr_resting) {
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
