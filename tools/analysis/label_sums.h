/* SPDX-License-Identifier: GPL-2.0 */
/* The exporter's sums, one for each value of a label. They only grow, and their number is bounded. */
#ifndef ANALYSIS_LABEL_SUMS_H
#define ANALYSIS_LABEL_SUMS_H

#include "metrics/metrics.h"
#include "util/util.h"

#define LABEL_OTHER		"(other)"
/* This many new names can be held between two calls of label_sums_settle(). */
#define LABEL_MAX_NEW	4096
/* A name that has done nothing for this long gives way to a new one, if there is no room. */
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
	/* After label_sums_settle(), these are the sums that are kept. The first is LABEL_OTHER. */
	struct label_sum **entries;
	size_t count;

	/* private: */
	const struct plan *plan;
	struct label_sum *other;
	size_t limit, settled;
	void *tree;
};

/* Up to @limit names get a sum of their own, and the rest share LABEL_OTHER. */
void label_sums_init(struct label_sums *sums, const struct plan *plan, size_t limit);
void label_sums_free(struct label_sums *sums);

void label_sums_add(struct label_sums *sums, const char *name, const struct counts *gain, bool exited);

/* Keeps the busiest of the new names that there is room for, and adds the rest to LABEL_OTHER. */
void label_sums_settle(struct label_sums *sums, uint64_t time_ns);

#endif
