// SPDX-License-Identifier: GPL-2.0
/* Programs one CPU's counters between slices, and tracks which of them are counting. */
#include "counters.h"
#include "own.h"
#include "rewind.h"

#define for_each_counter(i, mask) \
	for (unsigned long rest = (mask), i; rest && (i = __ffs(rest), true); rest &= rest - 1)

static struct perf_event nothing __ro_after_init = INVPKG_ARCH_ZERO_EVENT;

static void deactivate(struct invpkg_counters *counters, unsigned int i)
{
	counters->active &= ~BIT(i);
	counters->counting[i] = (struct invpkg_counting){ .event = &nothing };
}

void invpkg_counters_init(struct invpkg_counters *counters)
{
	counters->careful = true;
	for (unsigned int i = 0; i < INVPKG_MAX_COUNTERS; i++)
		deactivate(counters, i);
}

static bool needs_care(const struct invpkg_counters *counters)
{
	return !counters->installed || !counters->direct || invpkg_arch_needs_care() ||
	       counters->rivals.multiplexing;
}

static void watch_rivals(struct invpkg_counters *counters, const struct invpkg_type *type,
			 u8 yielded)
{
	struct perf_event *any = NULL;

	counters->flexible = type ? counters->held & ~type->pinned : 0;
	counters->yielded = yielded;
	for_each_counter(i, counters->held)
		if (counters->event[i] && !invpkg_is_own(counters->event[i]))
			any = counters->event[i];
	invpkg_rivals_watch(&counters->rivals, any, counters->flexible);
}

static void watch_wraps(struct invpkg_counters *counters, const struct invpkg_type *type)
{
	counters->may_wrap = false;
	for_each_counter(i, counters->held)
		if (counters->event[i])
			counters->may_wrap |= type->info.flags & INVPKG_CORE_NO_INTERRUPT ||
					      invpkg_is_own(counters->event[i]);
	invpkg_rewind_keep_tick(counters->may_wrap);
}

void invpkg_counters_install(struct invpkg_counters *counters, const struct invpkg_type *type,
			     struct invpkg_reservation *reservation)
{
	struct perf_event **events = reservation->event;

	for (unsigned int i = 0; i < INVPKG_MAX_COUNTERS; i++) {
		counters->base_key[i] = type ? type->code[i].key : 0;
		if (counters->event[i] == events[i]) {
			events[i] = NULL;
			continue;
		}
		swap(counters->event[i], events[i]);
		counters->key[i] = counters->event[i] ? counters->base_key[i] : 0;
		deactivate(counters, i);
	}
	counters->misplaced = 0;
	counters->installed = type && type->base_ready;
	counters->base = counters->installed ? type->base : 0;
	counters->held = type ? type->wanted : 0;
	counters->direct = type && type->direct;
	watch_rivals(counters, type, reservation->yielded);
	watch_wraps(counters, type);
	counters->careful = needs_care(counters);
}

void invpkg_counters_program(struct invpkg_counters *counters, unsigned long mask, const u64 *key)
{
	for_each_counter(i, mask) {
		struct perf_event *event = counters->event[i];

		if (counters->key[i] == key[i])
			continue;
		deactivate(counters, i);
		if (likely(event && counters->direct && invpkg_arch_program(event, key[i]))) {
			counters->key[i] = key[i];
		} else {
			counters->key[i] = 0;
			counters->misplaced |= BIT(i);
		}
	}
}

static bool activate(struct invpkg_counters *counters, unsigned int i)
{
	struct invpkg_counting *counting = &counters->counting[i];

	counting->event = counters->event[i];
	if (!counting->event || !counters->key[i])
		return false;
	if (counters->careful ? !invpkg_read_through_driver(counting->event, &counting->last) :
			     !invpkg_arch_read(counting, &counting->last, 1))
		return false;
	if (counters->flexible & BIT(i))
		counters->displaced[i] = invpkg_time_displaced(counting->event);
	counters->active |= BIT(i);
	return true;
}

bool invpkg_counters_activate(struct invpkg_counters *counters, unsigned int wanted)
{
	for_each_counter(i, counters->active & ~wanted)
		deactivate(counters, i);
	if (counters->active == wanted)
		return true;
	invpkg_arch_sync();
	for_each_counter(i, wanted & ~counters->active)
		if (unlikely(!activate(counters, i)))
			deactivate(counters, i);
	return counters->active == wanted;
}

static void drop_displaced(struct invpkg_counters *counters)
{
	for_each_counter(i, counters->active & counters->flexible)
		if (invpkg_time_displaced(counters->event[i]) != counters->displaced[i])
			deactivate(counters, i);
	counters->rivals.multiplexing = invpkg_rivals_multiplex(&counters->rivals);
	counters->careful = needs_care(counters);
}

void invpkg_counters_read_carefully(struct invpkg_counters *counters, u64 *total)
{
	if (counters->rivals.multiplexing)
		drop_displaced(counters);
	for_each_counter(i, counters->active)
		if (!invpkg_read_through_driver(counters->event[i], &total[i]))
			deactivate(counters, i);
}

bool invpkg_counters_rewind(struct invpkg_counters *counters)
{
	bool any = false;

	for_each_counter(i, counters->held) {
		enum invpkg_rewind outcome;

		if (!counters->event[i])
			continue;
		outcome = invpkg_rewind(counters->event[i]);
		if (outcome == INVPKG_REWIND_LATE)
			deactivate(counters, i);
		any |= outcome != INVPKG_REWIND_NOT_DUE;
	}
	return any;
}
