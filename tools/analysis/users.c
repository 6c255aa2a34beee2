// SPDX-License-Identifier: GPL-2.0
/* Ranks the rows of a table by their use of each resource, and by the change in that use. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "users.h"
#include "util/index.h"
#include "util/rank.h"
#include "util/util.h"

/* A change of less than this share of the whole is noise. */
#define MIN_SHIFT	0.02

struct ranking {
	struct shift shifts[MAX_SHIFTS];
	unsigned int count;
};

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
	struct quantity quantity = quantity_of_event(event);
	double amount = figure.apart ? quantity_rough(&quantity, counts) :
			figure.absent ? NAN : figure.value;

	*estimate |= figure.apart || figure.state == FIGURE_PARTIAL;
	return amount / (double)time->recorded_ns * (event_is(event, "task-clock") ? 1 : NSEC_PER_SEC);
}

struct resource_use resource_use(const struct recorded_table *time, enum resource resource)
{
	struct capture_table *table = time->table;
	struct resource_use use = { .event = event_of(table->plan, resource) };
	unsigned int nr_users = 0;

	if (use.event)
		use.rate = rate_of(time, table->total, use.event, &use.estimate);
	if (!use.event || isnan(use.rate))
		return (struct resource_use){};
	for (const struct capture_row *row = table->rows; row < table->rows + table->nr_rows; row++) {
		struct user user = {
			row, rate_of(time, capture_row_counts(table, row), use.event, &use.estimate)
		};

		if (user.rate > 0)
			RANK_INSERT(use.users, nr_users, user, rate);
	}
	return use;
}

static void rank_resource(const struct recorded_table times[2], enum resource resource,
			  struct ranking *ranking)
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
		if (all[i].weight > MIN_SHIFT)
			RANK_INSERT(ranking->shifts, ranking->count, all[i], weight);
	}
	names_free(&names);
	free(all);
}

unsigned int find_shifts(const struct recorded_table *before, const struct recorded_table *after,
			 struct shift shifts[MAX_SHIFTS])
{
	struct ranking ranking = {};

	for (int resource = 0; resource < NR_RESOURCES; resource++)
		rank_resource((const struct recorded_table[]){ *before, *after }, resource, &ranking);
	memcpy(shifts, ranking.shifts, sizeof(ranking.shifts));
	return ranking.count;
}
