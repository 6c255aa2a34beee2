// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Entering and leaving a region. A begin reads the counters last and an end
 * reads them first, which keeps the bookkeeping out of the region's own counts.
 */
#include <errno.h>
#include <string.h>

#include "region_thread.h"

/* What happened between one begin and its end. */
struct call {
	uint64_t ns;
	uint64_t value[INVPKG_MAX_COUNTERS];
	bool partial;
};

static int find_or_add(struct region_thread *thread, const char *name, struct region **region)
{
	*region = invpkg_region_find(&thread->table, name);
	if (*region)
		return 0;
	if (thread->table.count == INVPKG_REGION_MAX_REGIONS)
		return -E2BIG;
	*region = invpkg_region_add(&thread->table, name, thread->depth);
	return *region ? 0 : -ENOMEM;
}

int invpkg_region_begin(const char *name)
{
	struct region_thread *thread;
	struct region_frame *frame;
	int err;

	if (!name || !*name)
		return -EINVAL;
	if (strnlen(name, INVPKG_REGION_MAX_NAME + 1) > INVPKG_REGION_MAX_NAME)
		return -ENAMETOOLONG;
	thread = invpkg_region_thread();
	if (!thread)
		return -ENOMEM;
	if (thread->depth == INVPKG_REGION_MAX_DEPTH)
		return -E2BIG;

	frame = &thread->stack[thread->depth];
	pthread_mutex_lock(&thread->lock);
	err = find_or_add(thread, name, &frame->region);
	if (!err)
		frame->region->open++;
	pthread_mutex_unlock(&thread->lock);
	if (err)
		return err;

	thread->depth++;
	frame->inherited = false;
	invpkg_feed_enter(thread->ring, name);
	invpkg_region_counter_read(&thread->counter, &frame->begin);
	return 0;
}

static void measure_call(struct call *call, const struct region_counter *counter,
			 const struct region_reading *begin, const struct region_reading *end)
{
	bool failed = begin->failed || end->failed;

	call->ns = end->ns - begin->ns;
	call->partial = failed || begin->missed_ns != end->missed_ns;
	for (unsigned int i = 0; i < counter->nr_events && !failed; i++)
		call->value[i] = end->value[i] - begin->value[i];
}

static void add_call(struct region *region, const struct region_counter *counter,
		     const struct call *call)
{
	unsigned int counted = 0;

	region->calls++;
	/* A recursive call is part of the outermost one, and must not count twice. */
	if (--region->open)
		return;

	region->ns += call->ns;
	for (unsigned int i = 0; i < counter->nr_events; i++) {
		unsigned int column = counter->column[i];

		/* An event may have been asked for twice. */
		if (!(counted & 1U << column))
			region->value[column] += call->value[i];
		counted |= 1U << column;
	}
	region->counted |= counted;
	region->partial |= call->partial ? ~0U : ~counted;
}

static void finish_call(struct region_thread *thread, const struct region_frame *frame,
			const struct region_reading *end)
{
	struct call call = { 0 };

	measure_call(&call, &thread->counter, &frame->begin, end);
	/* The recorder takes only whole counts of the events that it asked for. */
	invpkg_feed_leave(thread->ring, call.partial || thread->counter.error ? NULL : call.value);

	pthread_mutex_lock(&thread->lock);
	add_call(frame->region, &thread->counter, &call);
	pthread_mutex_unlock(&thread->lock);
}

int invpkg_region_end(const char *name)
{
	struct region_thread *thread = invpkg_region_thread();
	const struct region_frame *frame;
	struct region_reading end;

	if (!thread || !thread->depth || !name)
		return -EINVAL;
	invpkg_region_counter_read(&thread->counter, &end);

	frame = &thread->stack[thread->depth - 1];
	if (strcmp(frame->region->name, name))
		return -EINVAL;
	thread->depth--;
	if (!frame->inherited)
		finish_call(thread, frame, &end);
	return 0;
}
