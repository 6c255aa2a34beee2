/* SPDX-License-Identifier: GPL-2.0 */
/* The exporter writes sums of every process's counts as Prometheus text. */
#ifndef OUTPUT_EXPORTER_H
#define OUTPUT_EXPORTER_H

#include "output.h"

struct exporter_config {
	bool by_cgroup;
	size_t max_names;
	uint64_t interval_ns;
};

/* One reading, with all that was counted since the module was loaded. */
void exporter_print(const struct exporter_config *config, FILE *file);

/* Counts from now, and replaces @path at every interval until a signal says stop. */
void exporter_serve(const struct exporter_config *config, const char *path);

#endif
