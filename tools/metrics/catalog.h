/* SPDX-License-Identifier: GPL-2.0 */
/* The catalog tells "list" and "explain" what can be counted, and what it means. */
#ifndef METRICS_CATALOG_H
#define METRICS_CATALOG_H

#include "report.h"

struct catalog_item {
	const char *name, *description;
	/* An event: its code if @has_code, and the event behind a generic name. */
	bool has_code;
	uint64_t code;
	const char *same_as;
	/* A GPU counter. */
	const char *block, *label;
	unsigned int index;
};

struct catalog {
	struct catalog_item *items;
	unsigned int nr;

	/* private: */
	struct arena *arena;
};

/* Each appends to a catalog that starts out zeroed. */
int catalog_add_core_events(struct catalog *catalog, const struct core_type *type);
int catalog_add_software_events(struct catalog *catalog);
int catalog_add_gpu_counters(struct catalog *catalog, const struct gpu_type *gpu);
int catalog_add_reports(struct catalog *catalog);
int catalog_add_cores(struct catalog *catalog);
int catalog_add_gpus(struct catalog *catalog);
void catalog_free(struct catalog *catalog);

enum topic_kind { TOPIC_REPORT, TOPIC_METRIC, TOPIC_EVENT };

struct topic {
	enum topic_kind kind;
	/* For plan_add_reports(); NULL for an event. */
	const char *report;
	/* For plan_find_metric() or plan_add_events(); NULL for a report. */
	const char *name;
};

#define MAX_TOPICS	3

/*
 * What @name stands for: a report, a metric (also by a Streamline spelling), an
 * event, or several of those. Returns how many. The strings are @plan's.
 */
int catalog_find_topics(struct plan *plan, const char *name, struct topic topics[MAX_TOPICS]);

/* What an event counts, or "". A GPU counter also gets a label, as in a report. */
const char *event_description(struct plan *plan, const struct event *event, unsigned int core,
			      const char **label);

struct derivation {
	/* Why this core type cannot supply the metric, or NULL. */
	const char *absent;
	/* In terms of events. A verdict gives each of its cases. */
	const char *formula;
	const char *note;
	bool estimate;
};

/* Call plan_pack() or plan_bind() first. */
struct derivation metric_derivation(struct plan *plan, const struct metric *metric,
				    unsigned int core);

#endif
