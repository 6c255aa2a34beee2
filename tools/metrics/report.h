/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A report is a list of metrics. On some counts, each metric gives a figure that
 * a writer can print without knowing the report. Evaluation allocates no memory.
 */
#ifndef METRICS_REPORT_H
#define METRICS_REPORT_H

#include "counts.h"

#define REPORT_MAX_METRICS	128

/* A sampled ratio is marked when one of its terms has fewer samples. */
#define FEW_SAMPLES		30

enum metric_kind {
	METRIC_RATIO,
	METRIC_PERCENT,		/* 50 is half; it may pass 100 */
	METRIC_AMOUNT,		/* adds over time, so "per second" has a meaning */
	METRIC_VERDICT,		/* no number: see figure.text */
};

/* What a metric is to the others, for comparisons and charts. */
enum metric_role {
	ROLE_NONE,
	ROLE_WORK,		/* work done: pixels, bytes */
	ROLE_ACTIVE,		/* something was running: GPU, queue */
	ROLE_CORE,		/* the shader core was running; units are shares of it */
	ROLE_UNIT,		/* one unit's use; units run in parallel */
	ROLE_WAIT,		/* a sign of what a stalled core waits for */
};

struct metric {
	/* The key in JSON. Reports that share a name mean the same by it. */
	const char *name;
	const char *title;
	/* "%", "cycles", "bytes", ... or "". */
	const char *unit;
	/* What kind of figure it is, such as "something was running", or "". */
	const char *label;
	/* How to read it: a paragraph. */
	const char *help;
	enum metric_kind kind;
	enum metric_role role;
	/* Its level in the hierarchy, from 0. */
	unsigned int depth;
	/* It is another view of the previous metric, and may be printed on the same line. */
	bool beside;
	/* It is the report's answer. Such metrics come first. */
	bool headline;
	/* People see it only under the largest line of the level above. */
	bool detail;
	/* 1 if more is better, -1 if less is, else 0. */
	int better;
	/* It has a value per core type, unlike a GPU's metric. */
	bool per_core;

	/* private: */
	const struct recipe_metric *recipe;
	struct binding *bindings;
	struct core_support support[MACHINE_MAX_CORE_TYPES];
	/* The metric that it is a part of, or NULL. */
	const struct metric *whole;
	/* The only event in its formula, if it has bounds and only one event; else NULL. */
	const struct event *sole_event;
};

struct report {
	const char *name;
	const char *title;
	const char *help;
	/* To be printed under the lines, or "". */
	const char *footer;
	struct metric *metrics;
	unsigned int nr_metrics;

	/* private: */
	const struct recipe *recipe;
	/* ":u", ":k" or "", for each of its events. */
	const char *filter;
	/* It takes no counter, and shows only what the others' events give. */
	bool yields;
};

/* Whether the report describes the core and the units of a GPU. */
bool report_is_gpu(const struct report *report);

/* @core is the index of a core type, or CORE_ALL. */
struct figure metric_evaluate(const struct metric *metric, const struct counts *counts, int core);

/*
 * Returns why a count cannot be true, or NULL. The CPU's cycles are held against its clock. A
 * GPU counter cannot be true if a metric that rests on it alone cannot.
 */
const char *event_impossible(const struct event *event, const struct counts *counts, int core);

/* Look in every report of the plan, or return NULL. */
const struct metric *plan_find_metric(const struct plan *plan, const char *name);

#endif
