/* SPDX-License-Identifier: GPL-2.0 */
/* Sums by name that only grow, under a bounded number of names. */
#ifndef ANALYSIS_LEDGER_H
#define ANALYSIS_LEDGER_H

#include "metrics/metrics.h"
#include "util/util.h"

#define LEDGER_OTHER		"(other)"
/* Names that may apply for a place between two calls of ledger_settle(). */
#define LEDGER_MAX_APPLICANTS	4096
/* A name that has done nothing for this long gives its place to one that needs it. */
#define LEDGER_IDLE_NS		(3600 * NSEC_PER_SEC)

struct account {
	char *name;
	struct counts *counts;
	uint64_t exits;

	/* private: */
	uint64_t run_ns, active_ns;
	bool active;
};

struct ledger {
	/* After ledger_settle(), those that have a place. The first is LEDGER_OTHER. */
	struct account **accounts;
	size_t count;

	/* private: */
	const struct plan *plan;
	struct account *other;
	size_t places, settled;
	void *tree;
};

/* There are @places names, and LEDGER_OTHER for the rest. */
void ledger_init(struct ledger *ledger, const struct plan *plan, size_t places);
void ledger_free(struct ledger *ledger);

void ledger_book(struct ledger *ledger, const char *name, const struct counts *gain, bool exited);

/* Gives the free places to the busiest of the new names. */
void ledger_settle(struct ledger *ledger, uint64_t time_ns);

#endif
