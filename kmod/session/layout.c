// SPDX-License-Identifier: GPL-2.0
/* Packs a session's groups of events into rounds, and gives each event a counter. */
#include <linux/bitops.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "layout.h"

/* A set of keys: a group's, or a round's before they have counters. */
struct keys {
	u64 key[INVPKG_MAX_COUNTERS];
	unsigned int nr;
};

static unsigned int find_counter(const u64 *keys, unsigned long counters, u64 key)
{
	unsigned int counter;

	for_each_set_bit(counter, &counters, INVPKG_MAX_COUNTERS)
		if (keys[counter] == key)
			return counter;
	return INVPKG_NO_COUNTER;
}

static bool same_group(const struct invpkg_request *request, unsigned int a, unsigned int b)
{
	return a == b || (request->events[a].group &&
			  request->events[a].group == request->events[b].group);
}

static bool leads_group(const struct invpkg_request *request, unsigned int event)
{
	for (unsigned int i = 0; i < event; i++)
		if (same_group(request, i, event))
			return false;
	return true;
}

/* Adds the keys of @leader's group that need a counter of their own, if they all fit. */
static bool add_group(struct keys *set, const struct invpkg_request *request,
		      const struct invpkg_offer *offer, unsigned int leader)
{
	unsigned int room = hweight8(offer->free | offer->borrowable), nr = set->nr;

	for (unsigned int i = leader; i < request->nr_events; i++) {
		u64 key = request->key[i];

		if (!key || !same_group(request, leader, i) ||
		    find_counter(offer->key, offer->fixed, key) != INVPKG_NO_COUNTER ||
		    find_counter(set->key, BIT(nr) - 1, key) != INVPKG_NO_COUNTER)
			continue;
		if (nr == room)
			return false;
		set->key[nr++] = key;
	}
	set->nr = nr;
	return true;
}

/* A key that the base set counts stays where it is; the rest borrow only as a last resort. */
static u8 place_keys(const struct keys *set, const struct invpkg_offer *offer,
		     struct invpkg_round *round)
{
	unsigned long free = offer->free, borrowable = offer->borrowable;
	unsigned int counter;

	memset(round, 0, sizeof(*round));
	memcpy(round->key, offer->key, sizeof(round->key));
	for (unsigned int i = 0; i < set->nr; i++) {
		counter = find_counter(offer->key, offer->borrowable, set->key[i]);
		if (counter != INVPKG_NO_COUNTER)
			borrowable &= ~BIT(counter);
	}
	for (unsigned int i = 0; i < set->nr; i++) {
		if (find_counter(offer->key, offer->borrowable, set->key[i]) != INVPKG_NO_COUNTER)
			continue;
		counter = free ? __ffs(free) : __fls(borrowable);
		round->key[counter] = set->key[i];
		round->borrowed |= borrowable & BIT(counter);
		free &= ~BIT(counter);
		borrowable &= ~BIT(counter);
	}
	return offer->fixed | offer->borrowable | (offer->free & ~free);
}

/* A group is counted in every round that happens to have all its events. */
static void place_group(const struct invpkg_request *request, unsigned int leader, u8 filled,
			struct invpkg_round *round)
{
	bool whole = true;
	unsigned int i;

	for (i = leader; i < request->nr_events; i++)
		if (request->key[i] && same_group(request, leader, i))
			whole &= find_counter(round->key, filled, request->key[i]) != INVPKG_NO_COUNTER;

	for (i = leader; i < request->nr_events; i++) {
		if (!same_group(request, leader, i))
			continue;
		round->counter_of[i] = INVPKG_NO_COUNTER;
		if (whole && request->key[i]) {
			round->counter_of[i] = find_counter(round->key, filled, request->key[i]);
			round->counters |= BIT(round->counter_of[i]);
		}
	}
}

/* Puts the group in the first round that has room. Returns the new number of rounds. */
static int pack_group(struct keys *sets, unsigned int nr_sets, const struct invpkg_request *request,
		      const struct invpkg_offer *offer, unsigned int leader)
{
	for (unsigned int r = 0; r < INVPKG_MAX_ROUNDS; r++)
		if (add_group(&sets[r], request, offer, leader))
			return max(nr_sets, r + 1);
	return -E2BIG;
}

int invpkg_layout_pack(const struct invpkg_request *request, const struct invpkg_offer *offer,
		       struct invpkg_round *rounds, bool *complete)
{
	struct keys *sets = kcalloc(INVPKG_MAX_ROUNDS, sizeof(*sets), GFP_KERNEL);
	int nr_rounds = 1;

	if (!sets)
		return -ENOMEM;
	*complete = true;
	for (unsigned int i = 0; i < request->nr_events && nr_rounds > 0; i++) {
		struct keys alone = {};

		if (!leads_group(request, i))
			continue;
		if (add_group(&alone, request, offer, i))
			nr_rounds = pack_group(sets, nr_rounds, request, offer, i);
		else
			*complete = false;
	}
	for (int r = 0; r < nr_rounds; r++) {
		u8 filled = place_keys(&sets[r], offer, &rounds[r]);

		for (unsigned int i = 0; i < request->nr_events; i++)
			if (leads_group(request, i))
				place_group(request, i, filled, &rounds[r]);
	}
	kfree(sets);
	return nr_rounds;
}
