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

u8 invpkg_reserve_to_yield(const struct invpkg_counters *counters, const struct invpkg_type *type)
{
	unsigned int total = type->info.counters ? type->info.counters + 1 : 0, room;
	u8 yielded = counters->yielded & invpkg_type_yieldable(type);

	if (READ_ONCE(counters->rivals.starved))
		return invpkg_type_yieldable(type);
	if (!yielded)
		return 0;
	room = invpkg_rivals_leave(&counters->rivals, total,
				   hweight8(invpkg_reserve_state(counters).held));
	for (; yielded && room; room--)
		yielded &= yielded - 1;
	return yielded;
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
		enum invpkg_hold hold = type->flexible & BIT(i) ? INVPKG_HOLD_FLEXIBLE :
								  INVPKG_HOLD_PINNED;
		struct perf_event *event = counters->event[i];

		if (!event) {
			event = invpkg_driver_create(&type->info, &type->code[i], nr, hold);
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
