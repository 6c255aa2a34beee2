/* SPDX-License-Identifier: GPL-2.0 */
/* Sums by name that only grow, under a bounded number of names. */
#ifndef ANALYSIS_LABEL_SUMS_H
#define ANALYSIS_LABEL_SUMS_H

#include "metrics/metrics.h"
#include "util/util.h"

#define LABEL_OTHER		"(other)"
/* Names that may apply for a place between two calls of label_sums_settle(). */
#define LABEL_MAX_NEW	4096
/* A name that has done nothing for this long gives its place to one that needs it. */
#define LABEL_IDLE_NS		(3600 * NSEC_PER_SEC)

struct label_sum {
	char *name;
	struct counts *counts;
	uint64_t exits;

	/* private: */
	uint64_t run_ns, active_ns;
	bool active;
};

struct label_sums {
	/* After label_sums_settle(), those that have a place. The first is LABEL_OTHER. */
	struct label_sum **entries;
	size_t count;

	/* private: */
	const struct plan *plan;
	struct label_sum *other;
	size_t places, settled;
	void *tree;
};

/* There are @places names, and LABEL_OTHER for the rest. */
void label_sums_init(struct label_sums *sums, const struct plan *plan, size_t places);
void label_sums_free(struct label_sums *sums);

void label_sums_add(struct label_sums *sums, const char *name, const struct counts *gain, bool exited);

/* Gives the free places to the busiest of the new names. */
void label_sums_settle(struct label_sums *sums, uint64_t time_ns);

#endif
