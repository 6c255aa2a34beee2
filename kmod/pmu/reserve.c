// SPDX-License-Identifier: GPL-2.0
/*
 * Gets counters from the PMU's driver, as one event for each. Where that is perf's,
 * overflow, idle power-down and sharing the PMU with other users remain its job.
 */
#include "arch.h"
#include "driver.h"
#include "reserve.h"

struct invpkg_reserve_state invpkg_reserve_state(const struct invpkg_counters *counters)
{
	struct invpkg_reserve_state state = {
		.lost = READ_ONCE(counters->misplaced),
		.yielded = counters->yielded,
	};

	for (unsigned int i = 0; i < INVPKG_MAX_COUNTERS; i++) {
		const struct perf_event *event = counters->event[i];

		if (!event)
			continue;
		if (READ_ONCE(event->state) != PERF_EVENT_STATE_ACTIVE) {
			state.lost |= BIT(i);
			continue;
		}
		state.held |= BIT(i);
		if (!counters->direct || !invpkg_arch_can_retype(event))
			state.fixed |= BIT(i);
	}
	state.lost &= ~state.yielded;
	return state;
}

/* Sessions fill the counters from the front, so the first ones serve the most of them. */
static u8 without_first(u8 counters, unsigned int nr)
{
	for (; counters && nr; nr--)
		counters &= counters - 1;
	return counters;
}

/* All that only the base set uses go first, and then as many of the sessions' as are lacking. */
u8 invpkg_reserve_owed(const struct invpkg_counters *counters, const struct invpkg_type *type)
{
	u8 kept = counters->flexible & ~counters->yielded;
	u8 in_session = kept & READ_ONCE(type->in_session);
	int may_stay = hweight8(kept) - READ_ONCE(counters->rivals.shortage);

	if (!READ_ONCE(counters->rivals.starved))
		return 0;
	return (kept & ~in_session) | without_first(in_session, max(may_stay, 0));
}

u8 invpkg_reserve_to_yield(struct invpkg_counters *counters, const struct invpkg_type *type)
{
	struct invpkg_rivals *rivals = &counters->rivals;
	u8 owed = invpkg_reserve_owed(counters, type);
	u8 yielded = counters->yielded & type->wanted;
	u8 in_session = yielded & type->in_session;
	unsigned int room;

	/* Nor may the base set keep a counter from a session of our own. */
	if (invpkg_reserve_state(counters).lost & counters->flexible & type->in_session)
		owed |= counters->flexible & ~type->in_session;
	if (owed || !yielded)
		return yielded | owed;

	room = invpkg_rivals_leave(rivals, invpkg_type_total(type));
	/*
	 * A task with perf events may be asleep. The base set leaves counters free for it,
	 * but a session takes them, as somebody is waiting for its counts.
	 */
	if (invpkg_rivals_multiplex(rivals) || invpkg_rivals_task_remains(rivals))
		room = min_t(unsigned int, room, hweight8(in_session));
	return without_first(in_session, room) |
	       without_first(yielded & ~in_session, room - min_t(u32, room, hweight8(in_session)));
}

void invpkg_reserve_stop(const struct invpkg_counters *counters, unsigned int mask)
{
	for (unsigned int i = 0; i < INVPKG_MAX_COUNTERS; i++)
		if (mask & BIT(i) && counters->event[i] && !invpkg_is_own(counters->event[i]))
			perf_event_disable(counters->event[i]);
}

void invpkg_reserve_get(struct invpkg_reservation *reservation,
			const struct invpkg_counters *counters, unsigned int nr,
			const struct invpkg_type *type, unsigned int lost)
{
	unsigned long wanted = type->wanted;
	unsigned int i;

	reservation->yielded &= wanted;
	for_each_set_bit(i, &wanted, INVPKG_MAX_COUNTERS) {
		enum invpkg_perf_mode mode = type->pinned & BIT(i) ? INVPKG_PERF_PINNED :
								     INVPKG_PERF_FLEXIBLE;
		struct perf_event *event = counters->event[i];

		if (!event) {
			event = invpkg_driver_create(&type->info, &type->code[i], nr, mode);
		} else if (!invpkg_is_own(event)) {
			/* A pinned event that found no counter stays in error until enabled. */
			if (reservation->yielded & BIT(i))
				perf_event_disable(event);
			if ((lost | counters->yielded) & ~reservation->yielded & BIT(i))
				perf_event_enable(event);
		}
		if (!counters->event[i])
			reservation->yielded &= ~BIT(i);
		reservation->event[i] = IS_ERR(event) ? NULL : event;
	}
}

void invpkg_reserve_put(struct invpkg_reservation *reservation)
{
	for (unsigned int i = 0; i < INVPKG_MAX_COUNTERS; i++)
		if (reservation->event[i])
			invpkg_driver_release(reservation->event[i]);
}
