// SPDX-License-Identifier: LGPL-2.1-or-later
/* Keeps the contexts and their processes, and queues the stream's events for booking. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "clock.h"
#include "kbase_booking.h"

static struct kbase_process *new_process(struct kbase_booking *booking)
{
	size_t count = booking->nr_counters;
	struct kbase_process **present = reallocarray(booking->present, booking->nr_processes + 1,
						      sizeof(struct kbase_process *));
	struct kbase_process *process;

	if (!present)
		return NULL;
	booking->present = present;
	process = calloc(1, sizeof(*process) + 2 * count * sizeof(uint64_t));
	if (!process)
		return NULL;
	process->own = (uint64_t *)(process + 1);
	process->shared = process->own + count;
	process->next = booking->state.processes;
	booking->state.processes = process;
	booking->nr_processes++;
	return process;
}

/*
 * A context begins with a process of its own, which has no pid. It is named before
 * any of its work is booked, and then joins its process's other contexts.
 */
static void name_context(struct kbase_booking *booking, struct kbase_context *context, pid_t told)
{
	pid_t pid = booking->name(context->id, told, booking->data);
	struct kbase_process *process = booking->state.processes;

	if (!pid)
		return;
	while (process && (process->pid != pid || !process->nr_contexts))
		process = process->next;
	if (process) {
		context->process->nr_contexts--;
		context->process = process;
		process->nr_contexts++;
	} else {
		context->process->pid = pid;
		context->process->seen_ns = now_ns();
	}
	context->named = true;
}

/* On CSF a group can come before its context, so a context may have only its id at first. */
static struct kbase_context *context_by_id(struct kbase_booking *booking, uint32_t id)
{
	struct kbase_context *context = booking->contexts;

	while (context && context->id != id)
		context = context->next;
	if (context)
		return context;
	context = calloc(1, sizeof(*context));
	if (context)
		context->process = new_process(booking);
	if (!context || !context->process) {
		free(context);
		return NULL;
	}
	context->id = id;
	context->process->nr_contexts = 1;
	context->next = booking->contexts;
	booking->contexts = context;
	return context;
}

static struct kbase_context **link_by_address(struct kbase_booking *booking, uint64_t address)
{
	struct kbase_context **link = &booking->contexts;

	while (*link && (!(*link)->made || (*link)->address != address))
		link = &(*link)->next;
	return link;
}

static int make_context(struct kbase_booking *booking, const struct kbase_event *event)
{
	struct kbase_context *context = context_by_id(booking, event->id);

	if (!context)
		return -ENOMEM;
	if (context->made)
		return 0;
	context->made = true;
	context->address = event->address;
	if (!context->named)
		name_context(booking, context, (pid_t)event->pid);
	return 0;
}

/* The address may be reused at once, while the context's last jobs are still to be booked. */
static void end_context(struct kbase_booking *booking, struct kbase_context **link)
{
	struct kbase_context *context = *link;

	if (!context)
		return;
	*link = context->next;
	context->next = booking->ending;
	booking->ending = context;
}

static int queue_change(struct kbase_booking *booking, const struct kbase_event *event,
			struct kbase_context *context)
{
	if (booking->nr_changes == booking->room) {
		size_t room = 2 * booking->room ?: 64;
		struct kbase_change *changes = reallocarray(booking->changes, room, sizeof(*changes));

		if (!changes)
			return -ENOMEM;
		booking->changes = changes;
		booking->room = room;
	}
	/* kbase tells of a context a moment before it can be named, so this is the second try. */
	if (context && context->made && !context->named) {
		name_context(booking, context, 0);
		context->named = true;
	}
	booking->changes[booking->nr_changes++] =
		(struct kbase_change){ event->type, event->slot, event->time_ns, event->job, context };
	return 0;
}

int invpkg_kbase_booking_take(const struct kbase_event *event, void *data)
{
	struct kbase_booking *booking = data;
	struct kbase_context *context = NULL;

	switch (event->type) {
	case KBASE_CONTEXT_MADE:
		return make_context(booking, event);
	case KBASE_CONTEXT_GONE:
		end_context(booking, link_by_address(booking, event->address));
		return 0;
	case KBASE_JOB_IN:
	case KBASE_JOB_OUT:
		context = *link_by_address(booking, event->address);
		/* The stream leaves out a context that was being destroyed as it began. */
		if (!context && event->type == KBASE_JOB_IN)
			return -EPROTO;
		break;
	case KBASE_GROUP_IN:
		context = context_by_id(booking, event->id);
		if (!context)
			return -ENOMEM;
		break;
	default:
		break;
	}
	return queue_change(booking, event, context);
}

static bool is_in_use(const struct kbase_booking *booking, const struct kbase_context *context)
{
	for (size_t i = booking->first; i < booking->nr_changes; i++)
		if (booking->changes[i].context == context)
			return true;
	for (const struct kbase_slot *slot = booking->slots; slot < booking->slots + KBASE_MAX_SLOTS; slot++)
		for (unsigned int i = 0; i < slot->depth; i++)
			if (slot->stays[i].context == context)
				return true;
	return false;
}

void invpkg_kbase_booking_tidy(struct kbase_booking *booking)
{
	struct kbase_context **link = &booking->ending, *context;

	while ((context = *link)) {
		if (is_in_use(booking, context)) {
			link = &context->next;
			continue;
		}
		*link = context->next;
		context->process->nr_contexts--;
		free(context);
	}
}

void invpkg_kbase_booking_restart(struct kbase_booking *booking, uint64_t time_ns)
{
	while (booking->contexts)
		end_context(booking, &booking->contexts);
	for (struct kbase_process *process = booking->state.processes; process; process = process->next)
		memset(process->running, 0, sizeof(process->running));
	memset(booking->slots, 0, sizeof(booking->slots));
	booking->first = 0;
	booking->nr_changes = 0;
	booking->doubtful_slots = booking->state.csf ? 0 : (1 << KBASE_JOB_SLOTS) - 1;
	booking->stream_start_ns = time_ns;
	booking->time_ns = time_ns;
}

void invpkg_kbase_booking_forget(struct kbase_booking *booking)
{
	struct kbase_process **link = &booking->state.processes, *process;
	struct kbase_overlap *overlap;

	while ((overlap = booking->state.overlaps)) {
		booking->state.overlaps = overlap->next;
		free(overlap);
	}
	booking->state.cycles_ns = 0;
	invpkg_kbase_booking_tidy(booking);
	while ((process = *link)) {
		if (!process->nr_contexts) {
			*link = process->next;
			booking->nr_processes--;
			free(process);
			continue;
		}
		if (process->usage.times[0].busy_ns) {
			process->usage = (struct kbase_usage){};
			memset(process->own, 0, 2 * sizeof(uint64_t) * booking->nr_counters);
		}
		link = &process->next;
	}
}

int invpkg_kbase_booking_init(struct kbase_booking *booking)
{
	booking->state.unknown = new_process(booking);
	if (!booking->state.unknown)
		return -ENOMEM;
	booking->state.unknown->nr_contexts = 1;
	return 0;
}

void invpkg_kbase_booking_free(struct kbase_booking *booking)
{
	if (booking->state.unknown)
		booking->state.unknown->nr_contexts = 0;
	invpkg_kbase_booking_restart(booking, 0);
	invpkg_kbase_booking_forget(booking);
	free(booking->changes);
	free(booking->present);
}
