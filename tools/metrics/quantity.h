/* SPDX-License-Identifier: GPL-2.0 */
/* A quantity is an event or a metric. Writers read both kinds in the same way. */
#ifndef METRICS_QUANTITY_H
#define METRICS_QUANTITY_H

#include "report.h"

struct quantity {
	/* Only one of these two is set. */
	const struct metric *metric;
	const struct event *event;
	/* The index of the core type to which it is confined, or CORE_ALL. */
	int core;
	/* quantity_read_rate() multiplies by this and divides by the time in ns, unless it is 0. */
	double rate;
};

static inline struct quantity quantity_of_event(const struct event *event)
{
	return (struct quantity){ .event = event, .core = CORE_ALL };
}

static inline struct quantity quantity_of_metric(const struct metric *metric)
{
	return (struct quantity){ .metric = metric, .core = CORE_ALL };
}

/* Returns the name that it has in JSON and CSV. */
static inline const char *quantity_key(const struct quantity *quantity)
{
	return quantity->event ? quantity->event->key : quantity->metric->name;
}

static inline bool quantity_is_per_core(const struct quantity *quantity)
{
	return quantity->event ? event_is_per_core(quantity->event) : quantity->metric->per_core;
}

struct figure quantity_read(const struct quantity *quantity, const struct counts *counts);
/* Reads it on @core in place of its own core type. */
struct figure quantity_read_on(const struct quantity *quantity, const struct counts *counts,
			       int core);
/* Reads it as a rate, from @counts that took @ns. */
struct figure quantity_read_rate(const struct quantity *quantity, const struct counts *counts,
				 uint64_t ns);

/*
 * Returns its value, for ranking rows and for their shares. Where the core types have no total,
 * an event is added over them all the same, and a metric gives its greatest value.
 */
double quantity_rough(const struct quantity *quantity, const struct counts *counts);

/* What to rank tasks by: GPU use where that is counted, and then CPU time. */
double counts_rank(const struct counts *counts);

/* Returns the GPU's mean clock, weighted by busy time; 0 if it was idle or not measured. */
uint64_t counts_gpu_hz(const struct counts *counts);

#endif
