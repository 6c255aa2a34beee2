// SPDX-License-Identifier: GPL-2.0
#include "arch.h"
#include "counters.h"
#include "reserve.h"

#define for_each_slot(i, mask) \
	for (unsigned long rest = (mask), i; rest && (i = __ffs(rest), true); rest &= rest - 1)

static struct perf_event nothing __ro_after_init = { .hw.idx = INVPKG_ARCH_ZERO_IDX };

static void deactivate(struct invpkg_slots *slots, unsigned int i)
{
	slots->active &= ~BIT(i);
	slots->source[i] = &nothing;
	slots->last[i] = 0;
}

void invpkg_slots_init(struct invpkg_slots *slots)
{
	slots->careful = true;
	for (unsigned int i = 0; i < INVPKG_MAX_COUNTERS; i++)
		deactivate(slots, i);
}

void invpkg_slots_install(struct invpkg_slots *slots, const struct invpkg_type *type,
			  struct perf_event **events)
{
	for (unsigned int i = 0; i < INVPKG_MAX_COUNTERS; i++) {
		slots->base_key[i] = type ? type->code[i].key : 0;
		if (slots->event[i] == events[i]) {
			events[i] = NULL;
			continue;
		}
		swap(slots->event[i], events[i]);
		slots->key[i] = slots->event[i] ? slots->base_key[i] : 0;
		deactivate(slots, i);
	}
	slots->misplaced = 0;
	slots->installed = type && type->base_ready;
	slots->base = slots->installed ? type->base : 0;
	slots->held = type ? type->slots : 0;
	slots->direct = type && type->direct;
	slots->careful = !slots->installed || !slots->direct || invpkg_arch_needs_care();
}

void invpkg_slots_program(struct invpkg_slots *slots, unsigned long mask, const u64 *key)
{
	for_each_slot(i, mask) {
		struct perf_event *event = slots->event[i];

		if (slots->key[i] == key[i])
			continue;
		deactivate(slots, i);
		if (likely(event && slots->direct && invpkg_arch_program(event, key[i]))) {
			slots->key[i] = key[i];
		} else {
			slots->key[i] = 0;
			slots->misplaced |= BIT(i);
		}
	}
}

/* The portable path, and the direct one where an NMI may get in between. */
static bool read_through_driver(struct perf_event *event, u64 *total)
{
	if (event->state != PERF_EVENT_STATE_ACTIVE)
		return false;
	event->pmu->read(event);
	*total = local64_read(&event->count);
	return true;
}

static bool activate(struct invpkg_slots *slots, unsigned int i)
{
	if (!slots->event[i] || !slots->key[i])
		return false;
	if (slots->careful ? !read_through_driver(slots->event[i], &slots->last[i]) :
			     !invpkg_arch_read(&slots->event[i], &slots->last[i], 1))
		return false;
	slots->source[i] = slots->event[i];
	slots->active |= BIT(i);
	return true;
}

void invpkg_slots_activate(struct invpkg_slots *slots, unsigned int wanted)
{
	for_each_slot(i, slots->active & ~wanted)
		deactivate(slots, i);
	if (slots->active == wanted)
		return;
	invpkg_arch_sync();
	for_each_slot(i, wanted & ~slots->active) {
		if (likely(activate(slots, i)))
			continue;
		deactivate(slots, i);
		if (slots->installed)
			invpkg_reserve_retry();
	}
}

void invpkg_slots_read_carefully(struct invpkg_slots *slots, u64 *total)
{
	for_each_slot(i, slots->active)
		if (!read_through_driver(slots->event[i], &total[i]))
			deactivate(slots, i);
}
