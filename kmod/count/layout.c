// SPDX-License-Identifier: GPL-2.0
#include <linux/bitops.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "layout.h"

/* A set of keys: a group's, or a round's before they have slots. */
struct keys {
	u64 key[INVPKG_MAX_COUNTERS];
	unsigned int nr;
};

static unsigned int find_slot(const u64 *keys, unsigned long slots, u64 key)
{
	unsigned int slot;

	for_each_set_bit(slot, &slots, INVPKG_MAX_COUNTERS)
		if (keys[slot] == key)
			return slot;
	return INVPKG_NO_SLOT;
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

/* Adds the keys of @leader's group that need a slot of their own, if they all fit. */
static bool add_group(struct keys *set, const struct invpkg_request *request,
		      const struct invpkg_offer *offer, unsigned int leader)
{
	unsigned int room = hweight8(offer->free | offer->borrowable), nr = set->nr;

	for (unsigned int i = leader; i < request->nr_events; i++) {
		u64 key = request->key[i];

		if (!key || !same_group(request, leader, i) ||
		    find_slot(offer->key, offer->fixed, key) != INVPKG_NO_SLOT ||
		    find_slot(set->key, BIT(nr) - 1, key) != INVPKG_NO_SLOT)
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
	unsigned int slot;

	memset(round, 0, sizeof(*round));
	memcpy(round->key, offer->key, sizeof(round->key));
	for (unsigned int i = 0; i < set->nr; i++) {
		slot = find_slot(offer->key, offer->borrowable, set->key[i]);
		if (slot != INVPKG_NO_SLOT)
			borrowable &= ~BIT(slot);
	}
	for (unsigned int i = 0; i < set->nr; i++) {
		if (find_slot(offer->key, offer->borrowable, set->key[i]) != INVPKG_NO_SLOT)
			continue;
		slot = free ? __ffs(free) : __fls(borrowable);
		round->key[slot] = set->key[i];
		round->borrowed |= borrowable & BIT(slot);
		free &= ~BIT(slot);
		borrowable &= ~BIT(slot);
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
			whole &= find_slot(round->key, filled, request->key[i]) != INVPKG_NO_SLOT;

	for (i = leader; i < request->nr_events; i++) {
		if (!same_group(request, leader, i))
			continue;
		round->slot_of[i] = INVPKG_NO_SLOT;
		if (whole && request->key[i]) {
			round->slot_of[i] = find_slot(round->key, filled, request->key[i]);
			round->slots |= BIT(round->slot_of[i]);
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

int invpkg_layout_plan(const struct invpkg_request *request, const struct invpkg_offer *offer,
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
