// SPDX-License-Identifier: GPL-2.0
/* Reads a source interval by interval, keeping its back ends at the same boundary of one grid. */
#include <sys/param.h>

#include "backend.h"

/* No back end can put off the end of an interval that is this long. */
#define MAX_STRETCH_NS	NSEC_PER_SEC
/* An interval of this length that is a quarter too full has jobs that overlap. */
#define OVERLAP_NS	(100 * NSEC_PER_MSEC)
/* To notice a command's end takes no longer than this, unless we are busy with something else. */
#define NOTICE_NS	(5 * NSEC_PER_MSEC)

void source_start_timeline(struct source *source, uint64_t delay_ns)
{
	uint64_t origin_ns = 0;

	source->has_timeline = !source->config.per_cpu;
	for_each_backend(source, backend)
		source->has_timeline &= backend->ops->start_timeline != NULL;
	for_each_backend(source, backend)
		if (source->has_timeline)
			origin_ns = backend->ops->start_timeline(backend, origin_ns, delay_ns);
	source->due_ns = origin_ns ?: now_ns() + delay_ns;
	source->woke_ns = source->due_ns - delay_ns;
}

/*
 * The GPU is read a moment after the CPU. That moment varies, and may move half a percent.
 * Jobs that overlap may each count in full, and then never fit however long we wait.
 */
bool backend_time_fits(uint64_t busy_ns, uint64_t length_ns)
{
	return busy_ns <= length_ns + length_ns / 200 ||
	       (length_ns >= OVERLAP_NS && busy_ns > length_ns + length_ns / 4);
}

static bool cut(struct source *source)
{
	for_each_backend(source, backend) {
		uint64_t length_ns = source->time_ns - backend->reached_ns;

		if (backend->ops->cut && !backend->ops->cut(backend, length_ns, length_ns >= MAX_STRETCH_NS))
			return false;
		backend->reached_ns = source->time_ns;
	}
	return true;
}

/*
 * A back end with no timeline knows only what it has counted by now. Then every
 * back end is read now, as the counts of an interval must all cover the same time.
 */
static bool read_now(struct source *source)
{
	uint64_t step_ns = source->config.step_ns, first_ns = source->due_ns;
	bool running;

	do {
		running = source_read_at(source, source->due_ns);
		if (source->time_ns > source->due_ns)
			source->due_ns += (source->time_ns - source->due_ns) / step_ns * step_ns;
		source->due_ns += step_ns;
	} while (running && !cut(source));
	source->merged = source->due_ns > first_ns + step_ns ? INVPKG_INTERVAL_LATE : 0;
	if (source->time_ns >= source->woke_ns + source->config.wake_ns)
		source->woke_ns = source->time_ns;
	return running;
}

/* An interval that one back end has merged with the next is merged for all. */
static bool catch_up(struct source *source, struct backend *backend)
{
	unsigned int flags = source_read_flags(source) |
			     (source->config.sole_threads ? INVPKG_READ_OMIT_SOLE : 0) |
			     (source->target->end_ns ? INVPKG_READ_PARTIAL : 0);
	struct invpkg_interval interval;

	while (backend->reached_ns < source->due_ns) {
		if (!backend->ops->read_interval(backend, flags, &interval))
			return false;
		backend->reached_ns = interval.end_ns;
		if (interval.flags & INVPKG_INTERVAL_PARTIAL) {
			backend->reached_ns = NO_DEADLINE;
			source->time_ns = MAX(source->time_ns, interval.end_ns);
		}
		if (!(interval.flags & INVPKG_INTERVAL_QUIET))
			source->due_ns = MAX(source->due_ns, backend->reached_ns);
		source->merged |= interval.flags & (INVPKG_INTERVAL_FULL | INVPKG_INTERVAL_LATE);
	}
	return true;
}

static bool gather(struct source *source)
{
	uint64_t due_ns;
	bool whole;

	do {
		due_ns = source->due_ns;
		whole = true;
		for_each_backend(source, backend)
			whole &= catch_up(source, backend);
	} while (whole && due_ns != source->due_ns);
	return whole;
}

static void await_interval(struct source *source)
{
	source->urgent = false;
	source_wait(source, NULL, 0, MAX(source->due_ns, source->woke_ns + source->config.wake_ns));
	source->woke_ns = now_ns();
}

/* When the command ended if we were too busy to notice at once, and else NO_DEADLINE. */
static uint64_t missed_end_ns(const struct source *source)
{
	uint64_t end_ns = source_command_end_ns(source);

	return end_ns < source->woke_ns - NOTICE_NS ? end_ns : NO_DEADLINE;
}

/* The step that holds such an end is the last, and takes in whatever was booked after it. */
static bool gather_to_end(struct source *source)
{
	if (source->due_ns >= missed_end_ns(source))
		source->due_ns = NO_DEADLINE;
	return gather(source);
}

bool source_read_interval(struct source *source)
{
	uint64_t due_ns = source->due_ns;
	bool running;

	if (!source->has_timeline)
		return read_now(source);
	source->merged = 0;
	if (source_is_current(source))
		await_interval(source);
	while (!gather_to_end(source))
		await_interval(source);
	running = source->due_ns != NO_DEADLINE;
	if (running) {
		source->time_ns = source->due_ns;
		source->due_ns += source->config.step_ns;
	} else {
		source->time_ns = MIN(source->time_ns, MAX(missed_end_ns(source), due_ns));
	}
	if (!source->config.no_total)
		counts_set_duration(source->total, source_elapsed_ns(source));
	return running;
}

uint64_t source_skip_quiet(struct source *source)
{
	uint64_t until_ns = missed_end_ns(source), steps;

	for_each_backend(source, backend)
		until_ns = MIN(until_ns, backend->reached_ns);
	if (!source->has_timeline || until_ns <= source->due_ns)
		return 0;
	/* The last is left to be read, as it may be the last of this wake-up. */
	steps = (until_ns - source->due_ns) / source->config.step_ns;
	source->due_ns += steps * source->config.step_ns;
	return steps;
}

bool source_is_current(const struct source *source)
{
	return source->has_timeline ? source->due_ns > source->woke_ns && !source->target->end_ns :
				      source->woke_ns == source->time_ns;
}
