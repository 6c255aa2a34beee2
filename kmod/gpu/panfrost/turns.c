// SPDX-License-Identifier: GPL-2.0
/* Keeps the lists of waiting and running jobs, and judges how long a turn may last. */
#include "turns.h"

/* This is less than the promised limit, to leave time for the dump before a job is let in. */
#define PATIENCE_NS		(INVPKG_GPU_MAX_HOLD_NS - 200 * NSEC_PER_USEC)
/* A turn should end this long before anyone's patience does. */
#define MARGIN_NS		(100 * NSEC_PER_USEC)
#define EXCLUSIVE_TURN_NS	(8 * NSEC_PER_MSEC)
/* An exclusive turn with no progress ends after this, which is longer than a job may hang. */
#define EXCLUSIVE_STALL_NS	(2 * NSEC_PER_SEC)
/* How far from its usual time a frame's job may come. */
#define JITTER_NS		NSEC_PER_MSEC
#define MAX_PERIOD_NS		(100 * NSEC_PER_MSEC)

#define for_each_admitted(job, turns, i)				\
	for ((i) = 0; (i) < MALI_QUEUES; (i)++)			\
		list_for_each_entry(job, &(turns)->queue[i].admitted, node)

/* What the other parties' waiting jobs mean for one job. */
struct rivals {
	const struct gate_party *party;
	bool several;
	/* One of them wants the job's queue, and one of those came first. */
	bool on_queue, ahead;
	u64 deadline_ns;
};

void invpkg_turns_init(struct invpkg_turns *turns, unsigned int address_spaces)
{
	*turns = (struct invpkg_turns){
		.max_contexts = min_t(unsigned int, address_spaces - 1, INVPKG_MAX_CONTEXTS),
	};
	INIT_LIST_HEAD(&turns->waiting);
	for (int i = 0; i < MALI_QUEUES; i++) {
		INIT_LIST_HEAD(&turns->queue[i].admitted);
		turns->queue[i].oldest = U64_MAX;
	}
}

static bool is_held(const struct invpkg_turns *turns, const struct gate_job *job)
{
	return job->ticket < turns->queue[job->queue].oldest;
}

void invpkg_turns_tick(struct invpkg_turns *turns, u64 elapsed_ns)
{
	struct gate_job *job;

	list_for_each_entry(job, &turns->waiting, node)
		if (is_held(turns, job))
			job->held_ns += elapsed_ns;
}

bool invpkg_turns_drained(const struct invpkg_turns *turns)
{
	for (int i = 0; i < MALI_QUEUES; i++)
		if (!list_empty(&turns->queue[i].admitted))
			return false;
	return true;
}

static bool has_context(const struct invpkg_turns *turns, const struct gate_job *job)
{
	for (unsigned int i = 0; i < min(turns->nr_contexts, turns->max_contexts); i++)
		if (turns->contexts[i] == job->base.finished->context)
			return true;
	return false;
}

/* The count stops at one past the maximum, which then means that there are too many. */
static void add_context(struct invpkg_turns *turns, const struct gate_job *job)
{
	if (turns->nr_contexts > turns->max_contexts || has_context(turns, job))
		return;
	if (turns->nr_contexts < turns->max_contexts)
		turns->contexts[turns->nr_contexts] = job->base.finished->context;
	turns->nr_contexts++;
}

bool invpkg_turns_has_room(const struct invpkg_turns *turns, const struct gate_job *job,
			   unsigned int spare)
{
	unsigned int needed = has_context(turns, job) ? 0 : 1 + spare;

	return turns->nr_contexts + needed <= turns->max_contexts;
}

void invpkg_turns_refreshed(struct invpkg_turns *turns)
{
	struct gate_job *job;
	int i;

	turns->nr_contexts = 0;
	for_each_admitted(job, turns, i)
		add_context(turns, job);
}

/* When the jobs on @queue that came before @ticket are likely to have ended. */
static u64 clear_at(const struct invpkg_turns *turns, unsigned int queue, u64 ticket, u64 now)
{
	struct gate_job *job;

	list_for_each_entry(job, &turns->queue[queue].admitted, node)
		if (job->ticket < ticket)
			now = max(now, job->ends_ns);
	return now;
}

static u64 likely_end(const struct invpkg_turns *turns, const struct gate_job *job, u64 now)
{
	return clear_at(turns, job->queue, U64_MAX, now) + job->party->job_ns[job->queue];
}

static u64 likely_drain(const struct invpkg_turns *turns, u64 now)
{
	for (int i = 0; i < MALI_QUEUES; i++)
		now = clear_at(turns, i, U64_MAX, now);
	return now;
}

/* Only a job that a rival has the patience for is worth expecting. */
static void expect_next(struct invpkg_turns *turns, const struct gate_job *job)
{
	const struct gate_beat *beat = &job->party->beat[job->queue];

	if (!beat->period_ns || job->party->job_ns[job->queue] >= PATIENCE_NS)
		return;
	turns->expected = job->party;
	turns->expected_ns = beat->last_ns + beat->period_ns;
}

/* Returns whether @job is the expected one. A party that misses one period is expected no more. */
static bool follow_beat(struct invpkg_turns *turns, const struct gate_job *job)
{
	struct gate_beat *beat = &job->party->beat[job->queue];
	u64 since_ns = job->arrived_ns - beat->last_ns;
	bool expected;

	if (!beat->period_ns || since_ns + JITTER_NS < beat->period_ns ||
	    since_ns > beat->period_ns + JITTER_NS)
		return false;
	expected = turns->expected == job->party &&
		   turns->expected_ns == beat->last_ns + beat->period_ns;
	beat->period_ns = (3 * beat->period_ns + since_ns) / 4;
	beat->last_ns = job->arrived_ns;
	expect_next(turns, job);
	return expected;
}

void invpkg_turns_arrive(struct invpkg_turns *turns, struct gate_job *job, u64 now)
{
	job->ticket = ++turns->last_ticket;
	job->arrived_ns = now;
	job->held_ns = 0;
	WRITE_ONCE(job->base.gated, true);
	if (follow_beat(turns, job))
		list_add(&job->node, &turns->waiting);
	else
		list_add_tail(&job->node, &turns->waiting);
	turns->nr_waiting++;
}

void invpkg_turns_admit(struct invpkg_turns *turns, struct gate_job *job, u64 now)
{
	struct mali_queue *queue = &turns->queue[job->queue];

	if (invpkg_turns_drained(turns)) {
		turns->turn_ns = now;
		turns->turn_ticket = turns->last_ticket;
	}
	job->admitted_ns = now;
	job->ends_ns = likely_end(turns, job, now);
	job->admitted = true;
	list_move_tail(&job->node, &queue->admitted);
	queue->oldest = min(queue->oldest, job->ticket);
	turns->nr_waiting--;
	turns->progress_ns = now;
	add_context(turns, job);
}

/* Guessing too short costs a rival its time, so the guess rises at once and falls slowly. */
static void learn_length(struct gate_job *job, u64 ns)
{
	u64 *guess = &job->party->job_ns[job->queue];

	*guess = max(ns, (*guess * 3 + ns) / 4);
}

void invpkg_turns_remove(struct invpkg_turns *turns, struct gate_job *job, u64 now)
{
	struct mali_queue *queue = &turns->queue[job->queue];
	struct gate_job *other;

	list_del(&job->node);
	if (!job->admitted) {
		turns->nr_waiting--;
	} else {
		learn_length(job, now - max(job->admitted_ns, queue->freed_ns));
		queue->freed_ns = now;
		turns->progress_ns = now;
		queue->oldest = U64_MAX;
		list_for_each_entry(other, &queue->admitted, node)
			queue->oldest = min(queue->oldest, other->ticket);
	}
	job->admitted = false;
	WRITE_ONCE(job->base.gated, false);
}

/* Whether @job's party has already waited in vain for a job that is still running. */
static bool has_waited_before(const struct invpkg_turns *turns, const struct gate_job *job)
{
	struct gate_job *other;
	int i;

	for_each_admitted(other, turns, i)
		if (other->party != job->party &&
		    other->admitted_ns + PATIENCE_NS <= job->party->barged_ns)
			return true;
	return false;
}

static u64 patience_left(const struct gate_job *job)
{
	return PATIENCE_NS - min_t(u64, job->held_ns, PATIENCE_NS);
}

u64 invpkg_turns_deadline(const struct invpkg_turns *turns, const struct gate_job *job, u64 now)
{
	if (turns->exclusive)
		return turns->progress_ns + EXCLUSIVE_STALL_NS;
	if (!is_held(turns, job))
		return U64_MAX;
	return has_waited_before(turns, job) ? now : now + patience_left(job);
}

void invpkg_turns_barged(struct invpkg_turns *turns, struct gate_job *job, u64 now)
{
	struct gate_beat *beat = &job->party->beat[job->queue];
	u64 since_ns = job->arrived_ns - beat->last_ns;

	job->party->barged_ns = now;
	/* The first job of a frame sets the period, and not those that barge in its wake. */
	if (!READ_ONCE(job->base.measured) || patience_left(job) || since_ns < PATIENCE_NS)
		return;
	beat->period_ns = since_ns <= MAX_PERIOD_NS ? since_ns : 0;
	beat->last_ns = job->arrived_ns;
	expect_next(turns, job);
}

u64 invpkg_turns_gives_way(const struct invpkg_turns *turns, const struct gate_job *job, u64 now)
{
	u64 due_ns = turns->expected_ns, left_ns = patience_left(job);

	if (now >= due_ns + JITTER_NS || turns->exclusive || job->party == turns->expected)
		return 0;
	if (!left_ns || now + left_ns <= due_ns ||
	    likely_end(turns, job, now) + MARGIN_NS <= due_ns + PATIENCE_NS)
		return 0;
	return due_ns + JITTER_NS;
}

static void find_rivals(const struct invpkg_turns *turns, const struct gate_job *job,
			struct rivals *rivals, u64 now)
{
	struct gate_job *other;

	*rivals = (struct rivals){ .deadline_ns = U64_MAX };
	list_for_each_entry(other, &turns->waiting, node) {
		if (other->party == job->party)
			continue;
		rivals->several |= rivals->party && rivals->party != other->party;
		rivals->party = other->party;
		rivals->on_queue |= other->queue == job->queue;
		rivals->ahead |= other->queue == job->queue && other->ticket < job->ticket;
		rivals->deadline_ns = min(rivals->deadline_ns, patience_left(other) +
					  clear_at(turns, other->queue, other->ticket, now));
	}
}

/*
 * Each change of turn idles the GPU, so turns should be long. But a turn that
 * outlasts a rival's patience ends in an overlap, and several rivals need
 * their patience for each other.
 */
bool invpkg_turns_fair(const struct invpkg_turns *turns, const struct gate_job *job, u64 now)
{
	bool opening = job->ticket <= turns->turn_ticket;
	u64 ends_ns = likely_end(turns, job, now);
	struct rivals rivals;

	find_rivals(turns, job, &rivals, now);
	if (!rivals.party || (opening && !rivals.ahead))
		return true;
	if (!rivals.on_queue && ends_ns <= likely_drain(turns, now))
		return true;
	if (turns->exclusive)
		return opening || ends_ns <= turns->turn_ns + EXCLUSIVE_TURN_NS;
	return (opening || !rivals.several) && ends_ns + MARGIN_NS <= rivals.deadline_ns;
}
