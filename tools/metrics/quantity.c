// SPDX-License-Identifier: GPL-2.0
/* Reads events and metrics alike as figures, also as rates. */
#include <math.h>

#include "quantity.h"

/* Each span of busy time is rounded to whole cycles, so the digits below this are noise. */
#define CLOCK_STEP_HZ	100000

struct figure quantity_read_on(const struct quantity *quantity, const struct counts *counts,
			       int core)
{
	struct figure figure;

	if (quantity->metric)
		return metric_evaluate(quantity->metric, counts, core);
	figure = counts_read(counts, quantity->event, core);
	figure.impossible = event_impossible(quantity->event, counts, core);
	return figure;
}

struct figure quantity_read(const struct quantity *quantity, const struct counts *counts)
{
	return quantity_read_on(quantity, counts, quantity->core);
}

struct figure quantity_read_rate(const struct quantity *quantity, const struct counts *counts,
				 uint64_t ns)
{
	struct figure figure = quantity_read(quantity, counts);

	if (quantity->rate && !ns) {
		figure.state = FIGURE_ABSENT;
		figure.absent = "no time has passed";
	} else if (quantity->rate) {
		figure.value *= quantity->rate / (double)ns;
	}
	return figure;
}

double quantity_rough(const struct quantity *quantity, const struct counts *counts)
{
	struct figure figure = quantity_read(quantity, counts);
	double amount = figure.value;

	for (unsigned int i = 0; figure.apart && i < counts->plan->machine.nr_core_types; i++) {
		double part = quantity_read_on(quantity, counts, (int)i).value;

		amount = quantity->event ? amount + part : fmax(amount, part);
	}
	return amount;
}

static double value_of(const struct counts *counts, const char *key)
{
	const struct event *event = plan_find_event(counts->plan, key);

	return event ? counts_read(counts, event, CORE_ALL).value : 0;
}

double counts_rank(const struct counts *counts)
{
	/* Older recordings have only the cycles. */
	double gpu = value_of(counts, "gpu.busy_time") ?: value_of(counts, "gpu.gpu_active");

	/* No task has run for 2^64 ns, so any GPU work outranks any CPU time. */
	return gpu > 0 ? gpu * 0x1p64 : value_of(counts, "task-clock");
}

uint64_t counts_gpu_hz(const struct counts *counts)
{
	const struct event *cycles = plan_find_event(counts->plan, "gpu.clock_cycles");
	const struct event *busy = plan_find_event(counts->plan, "gpu.busy_time");
	uint64_t ns = busy && cycles ? counts_read(counts, busy, CORE_ALL).count : 0;
	double hz;

	if (!ns)
		return 0;
	hz = (double)counts_read(counts, cycles, CORE_ALL).count * 1e9 / (double)ns;
	/* Only a damaged file has a clock beyond that. */
	return hz < (double)UINT64_MAX ? (uint64_t)(hz / CLOCK_STEP_HZ + 0.5) * CLOCK_STEP_HZ : 0;
}
