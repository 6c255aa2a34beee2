// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "gauge.h"

/* Each span of busy time is rounded to whole cycles, so the digits below this are noise. */
#define CLOCK_STEP_HZ	100000
#include "util/util.h"

struct figure gauge_read(const struct gauge *gauge, const struct counts *counts)
{
	struct field field = gauge_field(gauge);

	return field_figure(&field, counts, gauge->core);
}

char *unit_heading(const char *title, const char *unit)
{
	return *unit && !strstr(title, unit) ? xasprintf("%s, %s", title, unit) : xstrdup(title);
}

uint64_t counts_gpu_hz(const struct counts *counts)
{
	const struct event *cycles = plan_find_event(counts->plan, "gpu.clock_cycles");
	const struct event *busy = plan_find_event(counts->plan, "gpu.busy_time");
	uint64_t ns = busy && cycles ? counts_read(counts, busy, CORE_ALL).value : 0;
	double hz;

	if (!ns)
		return 0;
	hz = (double)counts_read(counts, cycles, CORE_ALL).value * NSEC_PER_SEC / (double)ns;
	/* Only a damaged file has a clock beyond that. */
	return hz < (double)UINT64_MAX ? (uint64_t)(hz / CLOCK_STEP_HZ + 0.5) * CLOCK_STEP_HZ : 0;
}

bool report_is_gpu(const struct report *report)
{
	for (unsigned int i = 0; i < report->nr_metrics; i++)
		if (report->metrics[i].role == ROLE_CORE)
			return true;
	return false;
}

bool plan_counted(const struct plan *plan, const struct event *event)
{
	for (unsigned int slot = 0; slot < plan->nr_slots; slot++)
		if (plan->slots[slot].event == event)
			return true;
	return false;
}

const struct event *plan_main_event(const struct plan *plan)
{
	const struct event *cycles = plan_find_event(plan, "cycles");

	return plan_counted(plan, cycles) ? cycles : plan->slots[0].event;
}
