// SPDX-License-Identifier: GPL-2.0
/* Decides which counters a new session gets, beside the base set and the other sessions. */
#include <linux/slab.h>

#include "claim.h"
#include "count/base.h"
#include "count/supply.h"
#include "layout.h"
#include "pmu/arch.h"

/* On a core with fewer general counters, a ratio of three events needs every one. */
#define AMPLE_COUNTERS 4

/* Working space for one core type at a time. */
struct claim {
	const struct invpkg_session *session;
	/* It is laid out as if the sessions that it outranks were not there. */
	bool overrides;
	/* It may borrow the counter for instructions too. */
	bool borrows_all;
	struct invpkg_type *type;
	/* The counters that other users of perf have there, where the target runs. */
	int taken;
	struct invpkg_request request;
	struct invpkg_offer offer;
	/* A session that has narrowed the offer, or NULL. */
	const struct invpkg_session *rival;
	bool complete;
	int nr_rounds;
	u64 key[INVPKG_MAX_EVENTS];
	struct invpkg_code code[INVPKG_MAX_EVENTS];
	struct invpkg_round rounds[INVPKG_MAX_ROUNDS];
};

static u8 counters_of(const struct invpkg_round *rounds, unsigned int nr_rounds)
{
	u8 counters = 0;

	for (unsigned int r = 0; r < nr_rounds; r++)
		counters |= rounds[r].counters;
	return counters;
}

static bool same_event(const struct invpkg_event *a, const struct invpkg_event *b, unsigned int t)
{
	return a->kind == b->kind && a->flags == b->flags && a->config[t] == b->config[t] &&
	       a->absent[t] != INVPKG_ABSENT_BY_CALLER && b->absent[t] != INVPKG_ABSENT_BY_CALLER;
}

/* Asking the driver is slow, so reuse its answer for the base set or for an earlier event. */
static int resolve_event(struct claim *claim, unsigned int i)
{
	struct invpkg_event *events = claim->request.events;
	unsigned int t = invpkg_type_index(claim->type), j;

	for (j = 0; j < invpkg_base.nr_events; j++) {
		if (claim->type->base & BIT(j) && same_event(&events[i], &invpkg_base.events[j], t)) {
			claim->code[i] = claim->type->code[j];
			return 0;
		}
	}
	for (j = 0; j < i; j++) {
		if (same_event(&events[i], &events[j], t)) {
			claim->code[i] = claim->code[j];
			events[i].absent[t] = events[j].absent[t];
			return 0;
		}
	}
	return invpkg_event_resolve(&events[i], claim->type, &claim->code[i]);
}

static bool keeps_key(const struct invpkg_layout *layout, unsigned int counter, u64 key)
{
	for (unsigned int r = 0; r < layout->nr_rounds; r++)
		if (layout->rounds[r].key[counter] != key)
			return false;
	return true;
}

/* A counter that every other session keeps on one event can be shared; any other is off limits. */
static void make_way_for(struct claim *claim, const struct invpkg_session *session)
{
	const struct invpkg_layout *other = &session->plan.layout[invpkg_type_index(claim->type)];
	unsigned long counters = counters_of(other->rounds, other->nr_rounds);
	struct invpkg_offer *offer = &claim->offer;
	unsigned int counter;

	if (counters & (offer->free | offer->borrowable))
		claim->rival = session;
	for_each_set_bit(counter, &counters, INVPKG_MAX_COUNTERS) {
		/*
		 * A base counter keeps its key: only the borrower's rounds say that it
		 * is borrowed.
		 */
		if (offer->free & BIT(counter))
			offer->key[counter] = other->rounds[0].key[counter];
		if (!keeps_key(other, counter, offer->key[counter]))
			offer->fixed &= ~BIT(counter);
		else if ((offer->free | offer->borrowable) & BIT(counter))
			offer->fixed |= BIT(counter);
	}
	offer->free &= ~counters;
	offer->borrowable &= ~counters;
}

static bool always_counted(const struct claim *claim, const struct invpkg_code *code)
{
	if (code->flags)
		return false;
	return invpkg_arch_is_cycles(code->key) ||
	       (invpkg_arch_is_instructions(code->key) && !claim->borrows_all);
}

/*
 * Counters that the core has beyond the base set's and other users', as far as we can tell.
 * It is negative if those users need some of the base set's.
 */
static int counters_left(const struct claim *claim)
{
	const struct invpkg_type *type = claim->type;
	bool has_cycles = false;

	if (!type->info.counters)
		return INVPKG_MAX_COUNTERS;
	for (int counter = 0; counter < INVPKG_MAX_COUNTERS; counter++)
		has_cycles |= type->base & BIT(counter) &&
			      invpkg_arch_is_cycles(type->code[counter].key);
	/* On the portable path a session's own cycles can take the cycle counter. */
	return type->info.counters + (has_cycles || !type->direct) - (int)hweight8(type->base) -
	       claim->taken;
}

static void make_offer(struct claim *claim)
{
	const struct invpkg_type *type = claim->type;
	struct invpkg_held held = invpkg_supply_held(type);
	unsigned long base = type->base & (held.somewhere | ~type->pinned);
	struct invpkg_offer *offer = &claim->offer;
	struct invpkg_session *other;
	unsigned int counter;

	*offer = (struct invpkg_offer){ .free = ~type->base };
	for (int left = counters_left(claim); left < 0 && base & ~type->pinned; left++)
		base &= ~BIT(__fls(base & ~type->pinned));
	for_each_set_bit(counter, &base, INVPKG_MAX_COUNTERS) {
		offer->key[counter] = type->code[counter].key;
		if (!type->direct || held.fixed & BIT(counter) ||
		    always_counted(claim, &type->code[counter]))
			offer->fixed |= BIT(counter);
		else
			offer->borrowable |= BIT(counter);
	}
	claim->rival = NULL;
	/* On the portable path a counter counts one event for everybody. */
	list_for_each_entry(other, &invpkg_sessions, node) {
		if (claim->overrides && invpkg_session_outranks(claim->session, other))
			continue;
		if (other->overlaps || !type->direct)
			make_way_for(claim, other);
		if (invpkg_session_outranks(other, claim->session))
			offer->free &= ~other->plan.layout[invpkg_type_index(type)].spared;
	}
}

/* The first @nr counters that are not the base set's: sessions fill them from the front. */
static u8 first_extra_counters(const struct invpkg_type *type, int nr)
{
	u8 counters = 0;

	for (int i = 0; i < INVPKG_MAX_COUNTERS && (int)hweight8(counters) < nr; i++)
		counters |= BIT(i) & ~type->base;
	return counters;
}

/* Uses the counters that were to be spared, one by one, only if the events need them. */
static void lay_out(struct claim *claim, unsigned int spare, bool may_rotate)
{
	int left = counters_left(claim);
	struct invpkg_offer offer = claim->offer;

	for (int nr = left - (int)min_t(u32, spare, INVPKG_MAX_COUNTERS); nr <= left; nr++) {
		offer.free = claim->offer.free & first_extra_counters(claim->type, nr);
		claim->nr_rounds = invpkg_layout_pack(&claim->request, &offer, claim->rounds,
						      &claim->complete);
		/* More counters would not help, and the layout has not said whether it is complete. */
		if (claim->nr_rounds == -ENOMEM)
			return;
		if (claim->complete && (may_rotate ? claim->nr_rounds > 0 : claim->nr_rounds == 1))
			return;
	}
}

static struct invpkg_code first_code(const struct claim *claim, unsigned int counter)
{
	/*
	 * Event 0 keeps perf from choosing fixed-function hardware. The first switch
	 * programs the real event.
	 */
	struct invpkg_code code = { .type = claim->type->info.perf_type };

	for (unsigned int i = 0; i < claim->request.nr_events && !claim->type->direct; i++)
		if (claim->rounds[0].counter_of[i] == counter)
			code = claim->code[i];
	return code;
}

/*
 * Gives up those of @counters whose perf events were created for something other than
 * @code says.
 */
static void drop_stale(struct invpkg_type *type, unsigned long counters,
		       const struct invpkg_code *code)
{
	unsigned int counter;
	u8 stale = 0;

	for_each_set_bit(counter, &counters, INVPKG_MAX_COUNTERS)
		if (type->wanted & BIT(counter) && type->code[counter].key != code[counter].key)
			stale |= BIT(counter);
	if (stale) {
		type->wanted &= ~stale;
		invpkg_supply_update(type);
	}
	for_each_set_bit(counter, &counters, INVPKG_MAX_COUNTERS)
		type->code[counter] = code[counter];
}

/* Returns the counters that the layout needs and others have taken. */
static u8 reserve_layout(struct claim *claim)
{
	struct invpkg_type *type = claim->type;
	u8 used = counters_of(claim->rounds, claim->nr_rounds);
	unsigned long extra = used & claim->offer.free;
	u8 needed = extra | (used & type->base & ~type->pinned);
	struct invpkg_code code[INVPKG_MAX_COUNTERS];
	unsigned int counter;

	if (!needed)
		return 0;
	for_each_set_bit(counter, &extra, INVPKG_MAX_COUNTERS)
		code[counter] = first_code(claim, counter);
	drop_stale(type, extra, code);
	type->wanted |= extra;
	WRITE_ONCE(type->in_session, type->in_session | used);
	/* If the first try finds too few counters, the second frees those of the base set. */
	for (int try = 0; try < 2 && needed & ~invpkg_supply_held(type).everywhere; try++)
		invpkg_supply_update(type);
	return needed & invpkg_supply_held(type).refused;
}

/* The counters that go to sessions, with their events, and those that are left to perf. */
struct allotment {
	struct invpkg_code code[INVPKG_MAX_COUNTERS];
	u8 counters;
	u8 spared;
	/* All that sessions use, the base set's included. */
	u8 used;
};

static void allot(struct allotment *allotment, const struct invpkg_type *type, bool privileged)
{
	struct invpkg_session *session;
	unsigned int counter;

	list_for_each_entry(session, &invpkg_sessions, node) {
		const struct invpkg_layout *layout = &session->plan.layout[invpkg_type_index(type)];
		unsigned long counters = counters_of(layout->rounds, layout->nr_rounds);

		if (session->owner.privileged != privileged)
			continue;
		allotment->used |= counters;
		counters &= ~(type->base | allotment->counters | (privileged ? 0 : allotment->spared));
		for_each_set_bit(counter, &counters, INVPKG_MAX_COUNTERS)
			allotment->code[counter] = layout->code[counter];
		allotment->counters |= counters;
		allotment->spared |= layout->spared;
	}
}

static void update_type(struct invpkg_type *type)
{
	struct allotment allotment = {};

	allot(&allotment, type, true);
	allot(&allotment, type, false);
	WRITE_ONCE(type->in_session, allotment.used);
	drop_stale(type, allotment.counters, allotment.code);
	if (type->wanted == (type->base | allotment.counters))
		return;
	type->wanted = type->base | allotment.counters;
	invpkg_supply_update(type);
}

void invpkg_update_counters(void)
{
	for (unsigned int t = 0; t < invpkg_nr_types; t++)
		update_type(&invpkg_types[t]);
}

/* The last @nr counters that the layout leaves, since sessions fill them from the front. */
static u8 spare_counters(const struct claim *claim, unsigned int nr)
{
	u8 left = first_extra_counters(claim->type, counters_left(claim)) &
		  ~counters_of(claim->rounds, claim->nr_rounds);

	while (hweight8(left) > nr)
		left &= left - 1;
	return left;
}

/* In the end only perf knows which counters are free, and it tells by giving us them or not. */
static int lay_out_and_reserve(struct claim *claim, const struct invpkg_session_open *open)
{
	bool may_rotate = claim->type->direct && !claim->rival &&
			  !(open->flags & INVPKG_SESSION_NO_ROTATE) &&
			  open->target != INVPKG_TARGET_SELF;
	u8 refused;

	for (;;) {
		lay_out(claim, open->spare_counters, may_rotate);
		if (claim->nr_rounds < 0)
			return claim->nr_rounds;
		if (!may_rotate && (claim->nr_rounds > 1 || !claim->complete))
			return claim->rival ? -EBUSY : -ENOSPC;
		refused = reserve_layout(claim);
		if (!refused)
			return 0;
		claim->offer.free &= ~refused;
		claim->offer.borrowable &= ~refused;
		claim->offer.fixed &= ~refused;
		update_type(claim->type);
	}
}

/* Where counters are few, the base set's instructions are borrowed before a group goes absent. */
static int offer_and_reserve(struct claim *claim, const struct invpkg_session_open *open)
{
	int err;

	claim->borrows_all = false;
	make_offer(claim);
	err = lay_out_and_reserve(claim, open);
	if (claim->type->info.counters >= AMPLE_COUNTERS || !claim->type->direct ||
	    (err ? err != -ENOSPC : claim->complete))
		return err;
	claim->borrows_all = true;
	make_offer(claim);
	return lay_out_and_reserve(claim, open);
}

static void mark_unplaced(struct claim *claim)
{
	for (unsigned int i = 0; i < claim->request.nr_events; i++) {
		bool placed = false;

		for (int r = 0; r < claim->nr_rounds; r++)
			placed |= claim->rounds[r].counter_of[i] != INVPKG_NO_COUNTER;
		if (claim->key[i] && !placed)
			claim->request.events[i].absent[invpkg_type_index(claim->type)] =
				INVPKG_ABSENT_NO_COUNTER;
	}
}

static bool same_shape(const struct invpkg_round *a, const struct invpkg_round *b)
{
	return a->counters == b->counters && a->borrowed == b->borrowed &&
	       !memcmp(a->key, b->key, sizeof(a->key));
}

/* Gives equal rounds one shape, so that a switch between their threads programs nothing. */
static void name_shape(struct invpkg_round *round, unsigned int t)
{
	static u64 last_shape;
	struct invpkg_session *other;

	list_for_each_entry(other, &invpkg_sessions, node) {
		if (same_shape(round, other->plan.layout[t].rounds)) {
			round->shape = other->plan.layout[t].rounds->shape;
			return;
		}
	}
	round->shape = ++last_shape;
}

static int claim_on_type(struct claim *claim, const struct invpkg_session_open *open)
{
	int err;

	for (unsigned int i = 0; i < claim->request.nr_events; i++) {
		err = resolve_event(claim, i);
		if (err)
			return err;
		claim->key[i] = claim->code[i].key;
	}
	claim->taken = invpkg_supply_taken(claim->type, claim->session->cgroup ? 0 : open->pid);
	claim->overrides = false;
	err = offer_and_reserve(claim, open);
	/* Only where sharing fails does anybody lose coverage. */
	if (err == -EBUSY && claim->session->owner.privileged) {
		claim->overrides = true;
		err = offer_and_reserve(claim, open);
	}
	if (!err)
		mark_unplaced(claim);
	return err;
}

/* Threads may yet run on a type that has no CPU online, and then count only their time. */
static int claim_nothing(struct claim *claim)
{
	for (unsigned int i = 0; i < claim->request.nr_events; i++)
		claim->request.events[i].absent[invpkg_type_index(claim->type)] =
			INVPKG_ABSENT_OFFLINE;
	claim->nr_rounds = 1;
	memset(claim->rounds, 0, sizeof(claim->rounds[0]));
	memset(claim->rounds[0].counter_of, INVPKG_NO_COUNTER, sizeof(claim->rounds[0].counter_of));
	return 0;
}

int invpkg_claim_counters(struct invpkg_session *session, struct invpkg_event *events,
			  struct invpkg_session_open *open)
{
	struct claim *claim = kvmalloc(sizeof(*claim), GFP_KERNEL);
	int err = 0;

	if (!claim)
		return -ENOMEM;
	claim->session = session;
	claim->rival = NULL;
	claim->request = (struct invpkg_request){ events, claim->key, open->nr_events };
	for (unsigned int t = 0; t < invpkg_max_types && !err; t++) {
		struct invpkg_layout *layout = &session->plan.layout[t];

		claim->type = &invpkg_types[t];
		if (claim->type->base_ready && invpkg_type_any_cpu(claim->type) < nr_cpu_ids)
			err = claim_on_type(claim, open);
		else
			err = claim_nothing(claim);
		if (err == -EBUSY && claim->rival)
			invpkg_session_name_holder(open, claim->rival);
		if (err)
			break;
		name_shape(claim->rounds, t);
		memcpy(layout->code, claim->type->code, sizeof(layout->code));
		if (session->owner.privileged)
			layout->spared = spare_counters(claim, open->spare_counters);
		layout->rounds = kmemdup(claim->rounds, claim->nr_rounds * sizeof(claim->rounds[0]),
					 GFP_KERNEL_ACCOUNT);
		if (layout->rounds)
			layout->nr_rounds = claim->nr_rounds;
		else
			err = -ENOMEM;
	}
	kvfree(claim);
	return err;
}
