// SPDX-License-Identifier: GPL-2.0
/* Checks that two sides ran on the same hardware, and names the events that only one has. */
#include <stdlib.h>
#include <string.h>

#include "comparison.h"

#define MAX_NAMED	6

static bool same_cores(const struct machine *a, const struct machine *b)
{
	if (a->nr_core_types != b->nr_core_types)
		return false;
	for (unsigned int i = 0; i < a->nr_core_types; i++)
		if (strcmp(a->core_types[i].name, b->core_types[i].name) != 0 ||
		    a->core_types[i].midr != b->core_types[i].midr)
			return false;
	return true;
}

static char *describe_cores(const struct machine *machine)
{
	char *list = NULL;

	for (unsigned int i = 0; i < machine->nr_core_types; i++) {
		const struct core_type *type = &machine->core_types[i];

		append(&list, ", ", "%s", type->name);
		if (type->midr)
			append(&list, " ", "(MIDR %#x)", type->midr);
	}
	return list;
}

/* A GPU whose driver was not loaded matters only if it was to be counted. */
static bool same_gpu(const struct plan *a, const struct plan *b)
{
	const struct gpu_type *x = &a->machine.gpu, *y = &b->machine.gpu;

	if (!x->product_id || !y->product_id)
		return !(plan_has_gpu_counters(a) || plan_has_gpu_counters(b)) ||
		       x->product_id == y->product_id;
	return x->product_id == y->product_id && x->cores == y->cores &&
	       x->l2_slices == y->l2_slices && x->bus_bytes == y->bus_bytes;
}

static char *describe_gpu(const struct machine *machine)
{
	const struct gpu_type *gpu = &machine->gpu;

	if (!gpu->product_id)
		return xstrdup("no GPU");
	return xasprintf("%s MP%u (id %#x, L2 slices: %u, bus: %u bytes)",
			 gpu_type_title(gpu) ?: "Mali", gpu->cores, gpu->product_id, gpu->l2_slices,
			 gpu->bus_bytes);
}

static char *other_hardware(const struct side *a, const struct side *b,
			    char *(*describe)(const struct machine *machine))
{
	char *x = describe(&a->plan->machine), *y = describe(&b->plan->machine);
	char *text = xasprintf("other hardware: %s has %s, and %s has %s", a->label, x, b->label, y);

	free(x);
	free(y);
	return text;
}

/* The events that @side counted and @other did not, as a clause, or NULL. */
static char *own_events(const struct side *side, const struct side *other)
{
	char *list = NULL, *text;
	unsigned int count = 0;

	for (unsigned int i = 0; i < side->plan->nr_events; i++) {
		const struct event *event = side->plan->events[i];
		const struct event *twin = plan_find_event(other->plan, event->key);

		/* Software events are always counted, so they show nothing of what the user chose. */
		if (!event->hardware)
			continue;
		if (plan_counted(side->plan, event) && !plan_counted(other->plan, twin) &&
		    count++ < MAX_NAMED)
			append(&list, ", ", "%s", event->key);
	}
	if (count > MAX_NAMED)
		text = xasprintf("only %s has %s and %u more", side->label, list, count - MAX_NAMED);
	else
		text = count ? xasprintf("only %s has %s", side->label, list) : NULL;
	free(list);
	return text;
}

char *sides_unshared_events(const struct side *before, const struct side *after)
{
	char *x = own_events(before, after), *y = own_events(after, before), *text = NULL;

	if (x || y)
		text = xasprintf("Some events are not compared: %s%s%s.", x ?: "",
				 x && y ? "; " : "", y ?: "");
	free(x);
	free(y);
	return text;
}

char *sides_mismatch(const struct side *before, const struct side *after)
{
	if (!same_cores(&before->plan->machine, &after->plan->machine))
		return other_hardware(before, after, describe_cores);
	if (!same_gpu(before->plan, after->plan))
		return other_hardware(before, after, describe_gpu);
	return NULL;
}
