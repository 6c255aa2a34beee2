/* SPDX-License-Identifier: GPL-2.0 */
/* A metric or a plain count, on one core type or on all. */
#ifndef OUTPUT_GAUGE_H
#define OUTPUT_GAUGE_H

#include "writer.h"

struct gauge {
	/* One of these two. */
	const struct metric *metric;
	const struct event *event;
	/* The index of a core type, or CORE_ALL. */
	int core;
};

static inline struct field gauge_field(const struct gauge *gauge)
{
	return (struct field){ .event = gauge->event, .metric = gauge->metric };
}

struct figure gauge_read(const struct gauge *gauge, const struct counts *counts);

/* Such as "Pixels" or "GPU active, cycles". free() it. */
char *unit_heading(const char *title, const char *unit);

/* Whether @event, which may be NULL, has a slot. A report can name one that has none. */
bool plan_counted(const struct plan *plan, const struct event *event);

/* Cycles if they were counted, else the first event that was. */
const struct event *plan_main_event(const struct plan *plan);

/* The GPU's mean clock, weighted by busy time; 0 if it was idle or not measured. */
uint64_t counts_gpu_hz(const struct counts *counts);

/* It describes the GPU's core and units. */
bool report_is_gpu(const struct report *report);

#endif
