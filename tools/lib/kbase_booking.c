// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Books a sample. A process is present if it had work in a slot at any time that
 * the sample can cover, and the counts are its own if nobody else was.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "kbase_booking.h"

/* The counters are off from some time before a reset until some time after it. */
#define SAMPLES_PER_RESET	2
/* A longer search would cost more than a second overlap of the same processes does. */
#define OVERLAPS_SEARCHED	16
#define MAX_STALE_SAMPLES	2
#define CLOCK_SLACK_NS		20000
#define NOT_LOST		KBASE_LOSSES

/* Whether work in @slot adds to a process's times[@time]. On CSF it may be of any kind. */
static bool feeds(const struct kbase_booking *booking, unsigned int slot, unsigned int time)
{
	return !time || booking->state.csf || time == 1 + !!slot;
}

/* A process that is given counts must have a time for them, so it starts with a nanosecond. */
static void add_present(struct kbase_booking *booking, struct kbase_process *process,
			unsigned int slot)
{
	if (!process->present) {
		process->present = true;
		memset(process->window_ns, 0, sizeof(process->window_ns));
		booking->present[booking->nr_present++] = process;
	}
	for (unsigned int queue = 0; queue < KBASE_TIMES; queue++)
		process->window_ns[queue] |= feeds(booking, slot, queue);
	booking->held_slots |= 1U << slot;
}

static void find_present(struct kbase_booking *booking, uint64_t latest_ns)
{
	unsigned int nr_slots = booking->state.csf ? KBASE_MAX_SLOTS : KBASE_JOB_SLOTS;

	booking->held_slots = booking->doubtful_slots;
	booking->repeated_ns = 0;
	for (unsigned int slot = 0; slot < nr_slots; slot++)
		for (unsigned int i = 0; i < booking->slots[slot].depth; i++)
			add_present(booking, booking->slots[slot].stays[i].context->process, slot);
	for (size_t i = booking->first; i < booking->nr_changes; i++) {
		const struct kbase_change *change = &booking->changes[i];

		if (change->time_ns > latest_ns)
			break;
		if (change->type == KBASE_JOB_IN || change->type == KBASE_GROUP_IN)
			add_present(booking, change->context->process, change->slot);
		if (change->type == KBASE_GPU_RESET && booking->state.stays_on)
			booking->after_reset = SAMPLES_PER_RESET;
	}
}

static void find_work(struct kbase_booking *booking, const struct kbase_sample *sample)
{
	bool blind = !sample->counting || sample->damaged || sample->protected_mode || booking->after_reset;

	booking->job_unseen = false;
	for (unsigned int slot = 0; slot < KBASE_JOB_SLOTS; slot++)
		if (blind || sample->active_slots >> slot & 1)
			booking->slots[slot].worked_until_ns = sample->latest_ns;
}

static void pass_time(struct kbase_booking *booking, uint64_t time_ns)
{
	unsigned int nr_running = 0;

	if (time_ns <= booking->time_ns)
		return;
	for (unsigned int i = 0; i < booking->nr_present; i++) {
		struct kbase_process *process = booking->present[i];

		for (unsigned int queue = 0; queue < KBASE_TIMES; queue++)
			if (process->running[queue])
				process->window_ns[queue] += time_ns - booking->time_ns;
		if (process->running[0] && nr_running++)
			booking->repeated_ns += time_ns - booking->time_ns;
	}
	booking->time_ns = time_ns;
}

/* Only the first job of a slot runs. */
static void count_running(struct kbase_booking *booking, unsigned int number, int step)
{
	const struct kbase_slot *slot = &booking->slots[number];
	struct kbase_process *process = slot->depth ? slot->stays[0].context->process : NULL;

	for (unsigned int queue = 0; process && queue < KBASE_TIMES; queue++)
		if (feeds(booking, number, queue))
			process->running[queue] += step;
}

static void lose(struct kbase_process *process, enum kbase_loss loss, uint64_t ns)
{
	for (unsigned int queue = 0; queue < KBASE_TIMES; queue++)
		process->usage.times[queue].busy_ns += ns;
	process->usage.lost_ns[loss] += ns;
}

static void leave(struct kbase_booking *booking, const struct kbase_change *change)
{
	struct kbase_slot *slot = &booking->slots[change->slot];
	unsigned int i = 0;

	while (i < slot->depth && slot->stays[i].job != change->job)
		i++;
	if (i < slot->depth) {
		booking->job_unseen |= slot->stays[i].time_ns > slot->worked_until_ns;
		slot->depth--;
		memmove(slot->stays + i, slot->stays + i + 1, (slot->depth - i) * sizeof(*slot->stays));
	} else if (change->context && change->time_ns > booking->stream_start_ns) {
		/* The job is older than the stream, so only now do we learn whose it was. */
		lose(change->context->process, KBASE_LOST_EARLIER_JOB,
		     change->time_ns - booking->stream_start_ns);
	}
}

/* Jobs leave a slot in order, so once a known job has left, no earlier one is there. */
static int apply(struct kbase_booking *booking, const struct kbase_change *change,
		 unsigned int *cleared)
{
	struct kbase_slot *slot = &booking->slots[change->slot];
	bool enters = change->type == KBASE_JOB_IN || change->type == KBASE_GROUP_IN;
	unsigned int depth = slot->depth;

	if (change->type == KBASE_GPU_RESET)
		return 0;
	if ((!booking->state.csf && change->slot >= KBASE_JOB_SLOTS) ||
	    (enters && depth == (booking->state.csf ? 1 : KBASE_SLOT_DEPTH)))
		return -EPROTO;
	count_running(booking, change->slot, -1);
	if (enters)
		slot->stays[slot->depth++] = *change;
	else
		leave(booking, change);
	count_running(booking, change->slot, 1);
	if (slot->depth < depth)
		*cleared |= 1U << change->slot;
	return 0;
}

static int replay(struct kbase_booking *booking, uint64_t end_ns, unsigned int *cleared)
{
	for (; booking->first < booking->nr_changes; booking->first++) {
		const struct kbase_change *change = &booking->changes[booking->first];
		int err;

		if (change->time_ns > end_ns)
			break;
		pass_time(booking, change->time_ns);
		err = apply(booking, change, cleared);
		if (err)
			return err;
	}
	if (booking->first && booking->first >= booking->nr_changes / 2) {
		booking->nr_changes -= booking->first;
		memmove(booking->changes, booking->changes + booking->first,
			booking->nr_changes * sizeof(*booking->changes));
		booking->first = 0;
	}
	pass_time(booking, end_ns);
	return 0;
}

static void add_counts(uint64_t *sums, const uint64_t *counts, unsigned int count)
{
	for (unsigned int i = 0; i < count; i++)
		sums[i] += counts[i];
}

static bool is_of_present(const struct kbase_booking *booking, const struct kbase_overlap *overlap)
{
	for (unsigned int i = 0; i < overlap->nr_processes; i++)
		if (!overlap->processes[i]->present)
			return false;
	return overlap->nr_processes == booking->nr_present;
}

static struct kbase_overlap *find_overlap(struct kbase_booking *booking)
{
	size_t list_size = booking->nr_present * sizeof(struct kbase_process *);
	struct kbase_overlap *overlap = booking->state.overlaps;

	for (unsigned int i = 0; overlap && i < OVERLAPS_SEARCHED; i++, overlap = overlap->next)
		if (is_of_present(booking, overlap))
			return overlap;
	overlap = calloc(1, sizeof(*overlap) + booking->nr_counters * sizeof(uint64_t) + list_size);
	if (!overlap)
		return NULL;
	overlap->processes = memcpy(overlap->counts + booking->nr_counters, booking->present, list_size);
	overlap->nr_processes = booking->nr_present;
	overlap->next = booking->state.overlaps;
	booking->state.overlaps = overlap;
	return overlap;
}

static uint64_t scale(uint64_t value, uint64_t by, uint64_t over)
{
	double result = (double)value * (double)by / (double)over + 0.5;

	return result < (double)INT64_MAX ? (uint64_t)result : 0;
}

/*
 * kbase reads the time and the cycle counter a moment apart, and the dump's interrupt may
 * come between the two. One sample's rate is therefore off, and by more the shorter it is.
 * So the rate is that of all samples since they last strayed further than that explains.
 */
static void follow_clock(struct kbase_clock *clock, const struct kbase_sample *sample)
{
	uint64_t ns = sample->end_ns - sample->start_ns;

	if (!sample->clock_cycles || !ns || sample->damaged)
		return;
	if (clock->ns)
		clock->lead_ns += (int64_t)(scale(sample->clock_cycles, clock->ns, clock->cycles) - ns);
	if ((uint64_t)llabs(clock->lead_ns) > sample->latest_ns - sample->end_ns + CLOCK_SLACK_NS)
		*clock = (struct kbase_clock){};
	clock->ns += ns;
	clock->cycles += sample->clock_cycles;
}

static uint64_t to_cycles(const struct kbase_clock *clock, uint64_t ns)
{
	return clock->ns ? scale(ns, clock->cycles, clock->ns) : 0;
}

static uint64_t active_ns(const struct kbase_booking *booking, const struct kbase_sample *sample)
{
	const struct kbase_clock *clock = &booking->clock;

	return clock->ns ? scale(sample->active_cycles, clock->ns, clock->cycles) : 0;
}

static void time_jobs(const struct kbase_clock *clock, struct kbase_process *process)
{
	struct kbase_usage *usage = &process->usage;
	uint64_t ns = process->window_ns[0];

	usage->worked_ns += ns;
	usage->clocked_ns += clock->ns ? ns : 0;
	usage->clock_cycles += to_cycles(clock, ns);
}

static void time_repeats(const struct kbase_booking *booking, struct kbase_overlap *overlap)
{
	overlap->repeated_ns += booking->repeated_ns;
	overlap->repeated_clocked_ns += booking->clock.ns ? booking->repeated_ns : 0;
	overlap->repeated_cycles += to_cycles(&booking->clock, booking->repeated_ns);
}

/* A group keeps its slot while it is idle, so only the active cycles tell how long it worked. */
static void time_groups(const struct kbase_booking *booking, const struct kbase_sample *sample,
			struct kbase_process *process, bool alone)
{
	struct kbase_usage *usage = &process->usage;
	uint64_t ns = active_ns(booking, sample) ?: 1;

	if (sample->active_cycles && !booking->clock.ns)
		return;
	for (unsigned int queue = 0; queue < KBASE_TIMES; queue++)
		process->window_ns[queue] = ns;
	/* Without a clock only the idle samples would have a time, and the GPU would seem idle. */
	if (!alone || !booking->clock.ns)
		return;
	usage->worked_ns += ns;
	usage->clocked_ns += ns;
	usage->clock_cycles += sample->active_cycles;
}

static void book_process(const struct kbase_booking *booking, const struct kbase_sample *sample,
			 struct kbase_process *process, bool alone, enum kbase_loss loss)
{
	struct kbase_usage *usage = &process->usage;

	if (loss == NOT_LOST && booking->state.csf)
		time_groups(booking, sample, process, alone);
	else if (loss == NOT_LOST && process != booking->state.unknown)
		time_jobs(&booking->clock, process);
	process->active_ns = sample->end_ns;
	for (unsigned int queue = 0; queue < KBASE_TIMES; queue++) {
		uint64_t ns = process->window_ns[queue];

		usage->times[queue].busy_ns += ns;
		if (loss == NOT_LOST)
			*(alone ? &usage->times[queue].counted_ns : &usage->times[queue].shared_ns) += ns;
	}
	if (loss != NOT_LOST) {
		usage->lost_ns[loss] += process->window_ns[0];
		return;
	}
	add_counts(alone ? process->own : process->shared, sample->counts, booking->nr_counters);
	if (!alone)
		usage->overlap_ns += active_ns(booking, sample);
	if (!booking->state.stays_on)
		lose(process, KBASE_LOST_POWER, 1);
}

static enum kbase_loss find_loss(struct kbase_booking *booking, const struct kbase_sample *sample)
{
	if (booking->after_reset) {
		booking->after_reset--;
		return KBASE_LOST_RESET;
	}
	if (sample->damaged)
		return KBASE_LOST_SAMPLE;
	return sample->protected_mode ? KBASE_LOST_PROTECTED : NOT_LOST;
}

static int book_present(struct kbase_booking *booking, const struct kbase_sample *sample, bool alone)
{
	enum kbase_loss loss = find_loss(booking, sample);
	struct kbase_overlap *overlap;

	if (loss == NOT_LOST)
		booking->state.cycles_ns += active_ns(booking, sample);
	for (unsigned int i = 0; i < booking->nr_present; i++)
		book_process(booking, sample, booking->present[i], alone, loss);
	if (alone || loss != NOT_LOST || !booking->nr_present)
		return 0;
	overlap = find_overlap(booking);
	if (!overlap)
		return -ENOMEM;
	overlap->ns += active_ns(booking, sample);
	add_counts(overlap->counts, sample->counts, booking->nr_counters);
	if (!booking->state.csf)
		time_repeats(booking, overlap);
	return 0;
}

/*
 * A driver that reads its dumps through a stale cache, as r50p0 can, sets no flag. Its
 * samples have work in a slot that had none, lack a job, or have more than fits in their time.
 */
static bool is_stale(const struct kbase_booking *booking, const struct kbase_sample *sample)
{
	if (booking->state.csf || !booking->state.stays_on || sample->damaged || booking->after_reset)
		return false;
	if (!booking->state.stream_error && (sample->active_slots & ~booking->held_slots || booking->job_unseen))
		return true;
	return active_ns(booking, sample) > 2 * (sample->latest_ns - sample->start_ns) + CLOCK_SLACK_NS;
}

/* kbase runs a job of its own at rare times, so one such sample does not condemn the others. */
static int book_stale(struct kbase_booking *booking, const struct kbase_sample *sample)
{
	for (struct kbase_process *process = booking->state.processes; process; process = process->next)
		if (process->present || (process->active_ns && process->nr_contexts) ||
		    process->usage.times[0].busy_ns)
			lose(process, KBASE_LOST_STALE, sample->end_ns - sample->start_ns ?: 1);
	return ++booking->nr_stale > MAX_STALE_SAMPLES ? -ESTALE : 0;
}

int invpkg_kbase_booking_book(struct kbase_booking *booking, const struct kbase_sample *sample)
{
	struct kbase_process *unknown = booking->state.unknown;
	bool stranger = booking->state.stream_error || booking->doubtful_slots & sample->active_slots;
	unsigned int cleared = 0;
	int err = 0;

	/* The clock stops with the GPU's power, so its rate is known only while that stays on. */
	if (booking->state.stays_on)
		follow_clock(&booking->clock, sample);
	if (booking->state.stream_error) {
		add_present(booking, unknown, 0);
		for (unsigned int queue = 0; queue < KBASE_TIMES; queue++)
			unknown->window_ns[queue] = sample->end_ns - sample->start_ns ?: 1;
	} else {
		find_present(booking, sample->latest_ns);
		find_work(booking, sample);
		err = replay(booking, sample->end_ns, &cleared);
	}
	if (!err && is_stale(booking, sample))
		err = book_stale(booking, sample);
	else if (!err)
		err = book_present(booking, sample, booking->nr_present == 1 && !stranger);
	/* A slot that was idle for a whole sample has no earlier job either. */
	if (sample->counting && !sample->damaged && sample->end_ns > sample->start_ns)
		booking->doubtful_slots &= sample->active_slots;
	booking->doubtful_slots &= ~cleared;
	while (booking->nr_present)
		booking->present[--booking->nr_present]->present = false;
	return err;
}

void invpkg_kbase_booking_lose(struct kbase_booking *booking, uint64_t ns)
{
	for (struct kbase_process *process = booking->state.processes; process; process = process->next)
		if (process->nr_contexts)
			lose(process, KBASE_LOST_STREAM, ns);
}
