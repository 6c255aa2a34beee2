// SPDX-License-Identifier: GPL-2.0
/* Collects the spans of regions that a program puts into shared memory, and writes them. */
#include <inttypes.h>
#include <pwd.h>
#include <stdio.h>
#include <sys/shm.h>
#include <linux/perf_event.h>

#include "capture/format/common.h"
#include "lib/feed.h"
#include "regions.h"

#define NAME_LEN	32

/*
 * Find the name under which a program can ask the invpkg module for @event. Returns
 * false if it cannot, as a program gets only one sum over all core types.
 */
static bool uapi_name(const struct plan *plan, const struct event *event, char name[NAME_LEN])
{
	const struct event_code *code = event->code;
	const char *filter = event->user == event->kernel ? "" : event->user ? ":u" : ":k";
	bool usable = !event_is_apart(plan, event);

	for (unsigned int core = 0; core < plan->machine.nr_core_types; core++)
		usable &= code[core].type == code->type && code[core].config == code->config;
	if (code->type == PERF_TYPE_RAW)
		snprintf(name, NAME_LEN, "r%" PRIx64 "%s", code->config, filter);
	else
		snprintf(name, NAME_LEN, "%s", event->key);
	return usable;
}

/*
 * Regions count in a second session on the same thread. That is sure to get counters
 * only for events that never rotate in the recorder's own session.
 */
static void choose_events(struct regions *regions, const struct plan *counted)
{
	struct feed *feed = regions->feed;
	struct machine machine = counted->machine;
	char *at = feed->events;

	machine.nr_core_types = 1;
	regions->plan = plan_new(&machine);
	for (unsigned int i = 0; i < counted->nr_slots && feed->nr_events < FEED_VALUES; i++) {
		const struct event *event = counted->slots[i].event;
		char name[NAME_LEN];

		if (counted->slots[i].group != GROUP_ALWAYS || !event_is_cpu_counter(event) ||
		    !uapi_name(counted, event, name) ||
		    plan_add_slot(regions->plan, event->key, GROUP_ALWAYS) < 0)
			continue;
		if (feed->nr_events++)
			*at++ = ',';
		at = stpcpy(at, name);
	}
}

static void give_to(int id, const char *user)
{
	const struct passwd *entry = getpwnam(user);
	struct shmid_ds status;

	if (shmctl(id, IPC_STAT, &status))
		return;
	status.shm_perm.uid = entry ? entry->pw_uid : strtoul(user, NULL, 10);
	shmctl(id, IPC_SET, &status);
}

int regions_open(struct regions *regions, const struct plan *counted, const char *user)
{
	int id = shmget(IPC_PRIVATE, sizeof(struct feed), IPC_CREAT | SHM_NORESERVE | 0600);
	char text[16];
	void *feed;

	*regions = (struct regions){};
	if (id < 0)
		return error_set(-errno, "no System V shared memory: %m");
	feed = shmat(id, NULL, 0);
	if (user)
		give_to(id, user);
	/*
	 * Linux keeps a removed segment, and lets others attach to it, until its last
	 * user has gone.
	 */
	shmctl(id, IPC_RMID, NULL);
	if ((intptr_t)feed == -1)
		return error_set(-ENOMEM, "no room for its shared memory");
	regions->feed = feed;
	regions->feed->magic = FEED_MAGIC;
	choose_events(regions, counted);
	snprintf(text, sizeof(text), "%d", id);
	setenv(FEED_VARIABLE, text, 1);
	return 0;
}

struct drain {
	struct writer *writer;
	const struct task_table *tasks;
	uint64_t until_ns, lost;
	unsigned int thread;
};

/* @span is a copy: the program can write anything to the feed at any time. */
static void take_span(const struct drain *drain, struct feed_span *span, bool unfinished)
{
	uint64_t end_ns = task_table_time(drain->tasks, span->end_ns);

	span->name[FEED_NAME_LEN - 1] = '\0';
	writer_span(drain->writer, &(struct capture_span){
		.name = span->name,
		.thread = drain->thread,
		.depth = MIN(span->depth, FEED_DEPTH),
		.start_ns = MIN(task_table_time(drain->tasks, span->start_ns), end_ns),
		.end_ns = end_ns,
		.unfinished = unfinished,
		.recursive = span->recursive,
		.values = span->counted && !unfinished ? span->values : NULL,
	});
}

static void drain_ring(struct drain *drain, struct feed_ring *ring)
{
	uint64_t head = __atomic_load_n(&ring->head, __ATOMIC_ACQUIRE), tail = ring->tail;

	if (head - tail > FEED_SPANS)
		tail = head;
	for (; tail != head; tail++) {
		struct feed_span span = ring->spans[tail % FEED_SPANS];

		if (span.end_ns > drain->until_ns)
			break;
		take_span(drain, &span, false);
	}
	__atomic_store_n(&ring->tail, tail, __ATOMIC_RELEASE);
	drain->lost += __atomic_exchange_n(&ring->lost, 0, __ATOMIC_RELAXED);
}

static void take_open(const struct drain *drain, const struct feed_ring *ring, uint64_t end_ns)
{
	uint32_t depth = __atomic_load_n(&ring->depth, __ATOMIC_ACQUIRE);

	for (depth = MIN(depth, FEED_DEPTH); depth--;) {
		struct feed_span span = ring->open[depth];

		span.end_ns = end_ns;
		take_span(drain, &span, true);
	}
}

void regions_drain(struct regions *regions, struct writer *writer, const struct task_table *tasks,
		   uint64_t until_ns, bool last)
{
	struct drain drain = { .writer = writer, .tasks = tasks, .until_ns = until_ns };
	struct feed *feed = regions->feed;

	for (unsigned int i = 0; feed && i < FEED_RINGS; i++) {
		uint64_t owner = __atomic_load_n(&feed->owner[i], __ATOMIC_ACQUIRE), end_ns;
		struct feed_ring *ring = &feed->rings[i];

		if (!owner)
			continue;
		regions->used = true;
		drain.thread = task_table_find(tasks, (pid_t)(owner >> 32), (pid_t)owner, UINT64_MAX);
		end_ns = task_table_end(tasks, drain.thread);
		drain_ring(&drain, ring);
		if (end_ns || last)
			take_open(&drain, ring, end_ns ? tasks->start_ns + end_ns : until_ns);
		if (end_ns) {
			ring->depth = 0;
			__atomic_store_n(&feed->owner[i], 0, __ATOMIC_RELEASE);
		}
	}
	if (drain.lost)
		writer_gap(writer, &(struct capture_gap){
			GAP_LOST_REGIONS, regions->drained_ns, task_table_time(tasks, until_ns), drain.lost
		});
	regions->drained_ns = task_table_time(tasks, until_ns);
	if (last && feed && feed->refused)
		writer_note(writer, "Too many threads used regions at once, so some threads' regions are missing.");
}

void regions_close(struct regions *regions)
{
	if (regions->feed)
		shmdt(regions->feed);
	plan_free(regions->plan);
}
