// SPDX-License-Identifier: GPL-2.0
/*
 * Gets counters from perf, as one pinned event for each. Overflow, idle
 * power-down and sharing the PMU with other users thus remain perf's job.
 */
#include "arch.h"
#include "perf.h"
#include "reserve.h"

struct invpkg_reserve_state invpkg_reserve_state(const struct invpkg_counters *counters)
{
	struct invpkg_reserve_state state = { .lost = READ_ONCE(counters->misplaced) };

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
	return state;
}

void invpkg_reserve_get(struct invpkg_reservation *reservation,
			const struct invpkg_counters *counters, unsigned int nr,
			const struct invpkg_type *type, unsigned int lost)
{
	unsigned long wanted = type->wanted;
	unsigned int i;

	for_each_set_bit(i, &wanted, INVPKG_MAX_COUNTERS) {
		struct perf_event *event = counters->event[i];

		if (!event) {
			event = invpkg_perf_create(&type->code[i], nr, true);
		} else if (lost & BIT(i)) {
			/*
			 * A pinned event that found no counter stays in error until it
			 * is enabled.
			 */
			perf_event_disable(event);
			perf_event_enable(event);
		}
		reservation->event[i] = IS_ERR(event) ? NULL : event;
	}
}

void invpkg_reserve_put(struct invpkg_reservation *reservation)
{
	for (unsigned int i = 0; i < INVPKG_MAX_COUNTERS; i++)
		if (reservation->event[i])
			perf_event_release_kernel(reservation->event[i]);
}
