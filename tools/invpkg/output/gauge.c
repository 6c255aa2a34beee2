// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "gauge.h"
#include "invpkg/cli.h"

struct figure gauge_read(const struct gauge *gauge, const struct counts *counts)
{
	struct field field = gauge_field(gauge);

	return field_figure(&field, counts, gauge->core);
}

char *unit_heading(const char *title, const char *unit)
{
	return *unit && !strstr(title, unit) ? xasprintf("%s, %s", title, unit) : xstrdup(title);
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
