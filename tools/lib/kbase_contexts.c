// SPDX-License-Identifier: LGPL-2.1-or-later
/* Keeps the contexts and their processes, and queues the stream's events for booking. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "clock.h"
#include "kbase_accounts.h"

static struct kbase_process *new_process(struct kbase_accounts *accounts)
{
	size_t count = accounts->nr_counters;
	struct kbase_process **present = reallocarray(accounts->present, accounts->nr_processes + 1,
						      sizeof(struct kbase_process *));
	struct kbase_process *process;

	if (!present)
		return NULL;
	accounts->present = present;
	process = calloc(1, sizeof(*process) + 2 * count * sizeof(uint64_t));
	if (!process)
		return NULL;
	process->own = (uint64_t *)(process + 1);
	process->shared = process->own + count;
	process->next = accounts->state.processes;
	accounts->state.processes = process;
	accounts->nr_processes++;
	return process;
}

/*
 * A context begins with a process of its own, which has no pid. It is named before
 * any of its work is booked, and then joins its process's other contexts.
 */
static void name_context(struct kbase_accounts *accounts, struct kbase_context *context, pid_t told)
{
	pid_t pid = accounts->name(context->id, told, accounts->data);
	struct kbase_process *process = accounts->state.processes;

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
static struct kbase_context *context_by_id(struct kbase_accounts *accounts, uint32_t id)
{
	struct kbase_context *context = accounts->contexts;

	while (context && context->id != id)
		context = context->next;
	if (context)
		return context;
	context = calloc(1, sizeof(*context));
	if (context)
		context->process = new_process(accounts);
	if (!context || !context->process) {
		free(context);
		return NULL;
	}
	context->id = id;
	context->process->nr_contexts = 1;
	context->next = accounts->contexts;
	accounts->contexts = context;
	return context;
}

static struct kbase_context **link_by_address(struct kbase_accounts *accounts, uint64_t address)
{
	struct kbase_context **link = &accounts->contexts;

	while (*link && (!(*link)->made || (*link)->address != address))
		link = &(*link)->next;
	return link;
}

static int make_context(struct kbase_accounts *accounts, const struct kbase_event *event)
{
	struct kbase_context *context = context_by_id(accounts, event->id);

	if (!context)
		return -ENOMEM;
	if (context->made)
		return 0;
	context->made = true;
	context->address = event->address;
	if (!context->named)
		name_context(accounts, context, (pid_t)event->pid);
	return 0;
}

/* The address may be reused at once, while the context's last jobs are still to be booked. */
static void end_context(struct kbase_accounts *accounts, struct kbase_context **link)
{
	struct kbase_context *context = *link;

	if (!context)
		return;
	*link = context->next;
	context->next = accounts->ending;
	accounts->ending = context;
}

static int queue_change(struct kbase_accounts *accounts, const struct kbase_event *event,
			struct kbase_context *context)
{
	if (accounts->nr_changes == accounts->room) {
		size_t room = 2 * accounts->room ?: 64;
		struct kbase_change *changes = reallocarray(accounts->changes, room, sizeof(*changes));

		if (!changes)
			return -ENOMEM;
		accounts->changes = changes;
		accounts->room = room;
	}
	/* kbase tells of a context a moment before it can be named, so this is the second try. */
	if (context && context->made && !context->named) {
		name_context(accounts, context, 0);
		context->named = true;
	}
	accounts->changes[accounts->nr_changes++] =
		(struct kbase_change){ event->type, event->slot, event->time_ns, event->job, context };
	return 0;
}

int invpkg_kbase_accounts_take(const struct kbase_event *event, void *data)
{
	struct kbase_accounts *accounts = data;
	struct kbase_context *context = NULL;

	switch (event->type) {
	case KBASE_CONTEXT_MADE:
		return make_context(accounts, event);
	case KBASE_CONTEXT_GONE:
		end_context(accounts, link_by_address(accounts, event->address));
		return 0;
	case KBASE_JOB_IN:
	case KBASE_JOB_OUT:
		context = *link_by_address(accounts, event->address);
		/* The stream leaves out a context that was being destroyed as it began. */
		if (!context && event->type == KBASE_JOB_IN)
			return -EPROTO;
		break;
	case KBASE_GROUP_IN:
		context = context_by_id(accounts, event->id);
		if (!context)
			return -ENOMEM;
		break;
	default:
		break;
	}
	return queue_change(accounts, event, context);
}

static bool is_in_use(const struct kbase_accounts *accounts, const struct kbase_context *context)
{
	for (size_t i = accounts->first; i < accounts->nr_changes; i++)
		if (accounts->changes[i].context == context)
			return true;
	for (const struct kbase_slot *slot = accounts->slots; slot < accounts->slots + KBASE_MAX_SLOTS; slot++)
		for (unsigned int i = 0; i < slot->depth; i++)
			if (slot->stays[i].context == context)
				return true;
	return false;
}

void invpkg_kbase_accounts_tidy(struct kbase_accounts *accounts)
{
	struct kbase_context **link = &accounts->ending, *context;

	while ((context = *link)) {
		if (is_in_use(accounts, context)) {
			link = &context->next;
			continue;
		}
		*link = context->next;
		context->process->nr_contexts--;
		free(context);
	}
}

void invpkg_kbase_accounts_restart(struct kbase_accounts *accounts, uint64_t time_ns)
{
	while (accounts->contexts)
		end_context(accounts, &accounts->contexts);
	for (struct kbase_process *process = accounts->state.processes; process; process = process->next)
		memset(process->running, 0, sizeof(process->running));
	memset(accounts->slots, 0, sizeof(accounts->slots));
	accounts->first = 0;
	accounts->nr_changes = 0;
	accounts->doubtful_slots = accounts->state.csf ? 0 : (1 << KBASE_JOB_SLOTS) - 1;
	accounts->stream_start_ns = time_ns;
	accounts->time_ns = time_ns;
}

void invpkg_kbase_accounts_forget(struct kbase_accounts *accounts)
{
	struct kbase_process **link = &accounts->state.processes, *process;
	struct kbase_overlap *overlap;

	while ((overlap = accounts->state.overlaps)) {
		accounts->state.overlaps = overlap->next;
		free(overlap);
	}
	invpkg_kbase_accounts_tidy(accounts);
	while ((process = *link)) {
		if (!process->nr_contexts) {
			*link = process->next;
			accounts->nr_processes--;
			free(process);
			continue;
		}
		if (process->usage.times[0].busy_ns) {
			process->usage = (struct kbase_usage){};
			memset(process->own, 0, 2 * sizeof(uint64_t) * accounts->nr_counters);
		}
		link = &process->next;
	}
}

int invpkg_kbase_accounts_init(struct kbase_accounts *accounts)
{
	accounts->state.unknown = new_process(accounts);
	if (!accounts->state.unknown)
		return -ENOMEM;
	accounts->state.unknown->nr_contexts = 1;
	return 0;
}

void invpkg_kbase_accounts_free(struct kbase_accounts *accounts)
{
	if (accounts->state.unknown)
		accounts->state.unknown->nr_contexts = 0;
	invpkg_kbase_accounts_restart(accounts, 0);
	invpkg_kbase_accounts_forget(accounts);
	free(accounts->changes);
	free(accounts->present);
}
