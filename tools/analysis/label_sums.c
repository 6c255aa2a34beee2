// SPDX-License-Identifier: GPL-2.0
/* Sums counts by name, and decides which names keep a sum of their own. */
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "label_sums.h"

static int by_name(const void *left, const void *right)
{
	return strcmp(((const struct label_sum *)left)->name, ((const struct label_sum *)right)->name);
}

static struct label_sum *add_sum(struct label_sums *sums, const char *name)
{
	struct label_sum *sum = xcalloc(1, sizeof(*sum));

	sum->name = xstrdup(name);
	sum->counts = counts_new(sums->plan);
	if (!tsearch(sum, &sums->tree, by_name))
		fatal("out of memory");
	sums->entries[sums->count++] = sum;
	return sum;
}

static void remove_sum(struct label_sums *sums, struct label_sum *sum)
{
	tdelete(sum, &sums->tree, by_name);
	free(sum->name);
	free(sum->counts);
	free(sum);
}

void label_sums_init(struct label_sums *sums, const struct plan *plan, size_t limit)
{
	*sums = (struct label_sums){ .plan = plan, .limit = limit, .settled = 1 };
	sums->entries = xcalloc(1 + limit + LABEL_MAX_NEW, sizeof(struct label_sum *));
	sums->other = add_sum(sums, LABEL_OTHER);
}

void label_sums_free(struct label_sums *sums)
{
	for (size_t i = 0; i < sums->count; i++)
		remove_sum(sums, sums->entries[i]);
	free(sums->entries);
}

void label_sums_add(struct label_sums *sums, const char *name, const struct counts *gain, bool exited)
{
	const struct event *clock = plan_find_event(sums->plan, "task-clock");
	struct label_sum key = { .name = (char *)name }, **found, *sum;

	if (!exited && counts_are_zero(gain))
		return;
	found = tfind(&key, &sums->tree, by_name);
	if (found)
		sum = *found;
	else if (sums->count < sums->settled + LABEL_MAX_NEW)
		sum = add_sum(sums, name);
	else
		sum = sums->other;
	counts_add(sum->counts, gain);
	sum->run_ns += counts_read(gain, clock, CORE_ALL).count;
	sum->exits += exited;
	sum->active = true;
}

static int busiest_first(const void *left, const void *right)
{
	const struct label_sum *a = *(struct label_sum *const *)left, *b = *(struct label_sum *const *)right;

	return (a->run_ns < b->run_ns) - (a->run_ns > b->run_ns);
}

/* Returns a free index, or else that of the sum that has been idle longest, or else 0. */
static size_t find_room(struct label_sums *sums, uint64_t time_ns)
{
	uint64_t longest = LABEL_IDLE_NS - 1;
	size_t index = 0;

	if (sums->settled <= sums->limit)
		return sums->settled++;
	for (size_t i = 1; i < sums->settled; i++) {
		if (time_ns - sums->entries[i]->active_ns > longest) {
			longest = time_ns - sums->entries[i]->active_ns;
			index = i;
		}
	}
	/* The idle name's counts are dropped, as in another sum they would look like new work. */
	if (index)
		remove_sum(sums, sums->entries[index]);
	return index;
}

void label_sums_settle(struct label_sums *sums, uint64_t time_ns)
{
	struct label_sum **entries = sums->entries;
	size_t first = sums->settled;
	bool room = true;

	for (size_t i = 0; i < sums->count; i++) {
		if (entries[i]->active)
			entries[i]->active_ns = time_ns;
		entries[i]->active = false;
	}
	qsort(entries + first, sums->count - first, sizeof(struct label_sum *), busiest_first);
	for (size_t i = first; i < sums->count; i++) {
		struct label_sum *newcomer = entries[i];
		size_t index = room ? find_room(sums, time_ns) : 0;

		room = index;
		if (room) {
			entries[index] = newcomer;
			continue;
		}
		counts_add(sums->other->counts, newcomer->counts);
		sums->other->exits += newcomer->exits;
		remove_sum(sums, newcomer);
	}
	sums->count = sums->settled;
}
