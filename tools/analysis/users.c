// SPDX-License-Identifier: GPL-2.0
/* Ranks the rows of a table by their use of each resource, and by the change in that use. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "users.h"
#include "util/index.h"
#include "util/util.h"

/* A change of less than this share of the whole is noise. */
#define MIN_SHIFT	0.02

static const struct event *event_of(const struct plan *plan, enum resource resource)
{
	if (resource != RESOURCE_CACHES)
		return plan_find_event(plan, resource == RESOURCE_CPU ? "task-clock" : "gpu.jobs");
	for (unsigned int slot = 0; slot < plan->nr_slots; slot++) {
		const char *key = plan->slots[slot].event->key;

		if ((strstr(key, "cache") || strstr(key, "LLC")) &&
		    (strstr(key, "miss") || strstr(key, "refill")))
			return plan->slots[slot].event;
	}
	return NULL;
}

/* Returns NAN if it is unknown. An event that does not add over core types gives a rough figure. */
static double rate_of(const struct recorded_table *time, const struct counts *counts,
		      const struct event *event, bool *estimate)
{
	struct figure figure = counts_read(counts, event, CORE_ALL);
	double amount = figure.absent && !figure.apart ? NAN : figure.value;

	*estimate |= figure.apart || figure.state == FIGURE_PARTIAL;
	for (unsigned int i = 0; figure.apart && i < counts->plan->machine.nr_core_types; i++)
		amount += counts_read(counts, event, (int)i).value;
	return amount / (double)time->recorded_ns * (event_is(event, "task-clock") ? 1 : NSEC_PER_SEC);
}

struct resource_use resource_use(const struct recorded_table *time, enum resource resource)
{
	struct capture_table *table = time->table;
	struct resource_use use = { .event = event_of(table->plan, resource) };

	if (use.event)
		use.rate = rate_of(time, table->total, use.event, &use.estimate);
	if (!use.event || isnan(use.rate))
		return (struct resource_use){};
	for (const struct capture_row *row = table->rows; row < table->rows + table->nr_rows; row++) {
		struct user user = {
			row, rate_of(time, capture_row_counts(table, row), use.event, &use.estimate)
		};

		for (struct user *place = use.users; place < use.users + MAX_USERS; place++) {
			struct user displaced = *place;

			if (user.rate > place->rate) {
				*place = user;
				user = displaced;
			}
		}
	}
	return use;
}

static void rank(struct shift shifts[MAX_SHIFTS], struct shift shift)
{
	for (struct shift *place = shifts; place < shifts + MAX_SHIFTS; place++) {
		struct shift displaced = *place;

		if (shift.weight > fmax(place->weight, MIN_SHIFT)) {
			*place = shift;
			shift = displaced;
		}
	}
}

static void rank_resource(const struct recorded_table times[2], enum resource resource,
			  struct shift shifts[MAX_SHIFTS])
{
	const struct resource_use uses[2] = {
		resource_use(&times[0], resource), resource_use(&times[1], resource)
	};
	struct shift *all;
	struct names names = {};

	if (!uses[0].event || !uses[1].event || strcmp(uses[0].event->key, uses[1].event->key) != 0)
		return;
	all = xcalloc(times[0].table->nr_rows + times[1].table->nr_rows + 1, sizeof(*all));
	for (int side = 0; side < 2; side++) {
		struct capture_table *table = times[side].table;

		for (const struct capture_row *row = table->rows; row < table->rows + table->nr_rows; row++) {
			struct shift *shift = &all[names_add(&names, row->name) - 1];

			shift->name = row->name;
			*(side ? &shift->after : &shift->before) =
				rate_of(&times[side], capture_row_counts(table, row), uses[side].event,
					&shift->estimate);
		}
	}
	for (unsigned int i = 0; i < names.count; i++) {
		all[i].resource = resource;
		all[i].event = uses[1].event->key;
		all[i].weight = fabs(all[i].after - all[i].before) / fmax(uses[0].rate, uses[1].rate);
		rank(shifts, all[i]);
	}
	names_free(&names);
	free(all);
}

unsigned int find_shifts(const struct recorded_table *before, const struct recorded_table *after,
			 struct shift shifts[MAX_SHIFTS])
{
	unsigned int count = 0;

	memset(shifts, 0, MAX_SHIFTS * sizeof(*shifts));
	for (int resource = 0; resource < NR_RESOURCES; resource++)
		rank_resource((const struct recorded_table[]){ *before, *after }, resource, shifts);
	while (count < MAX_SHIFTS && shifts[count].name)
		count++;
	return count;
}
