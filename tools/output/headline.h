/* SPDX-License-Identifier: GPL-2.0 */
/* What people are shown of a report that answers from the top down. */
#ifndef OUTPUT_HEADLINE_H
#define OUTPUT_HEADLINE_H

#include "analysis/summary.h"
#include "metrics/metrics.h"

/* Returns the sentences that open @report, to be freed; or NULL if it has none. */
char *headline_text(const struct report *report, const struct counts *counts);

/* Whether @metric, which is one of @report's, gets a line in its table. */
bool headline_keeps_line(const struct report *report, const struct metric *metric,
			 const struct counts *counts);

/* Returns the sentences on how long, when and why the GPU's core stalled, to be freed. */
char *headline_stalls(const struct stalls *stalls);

#endif
