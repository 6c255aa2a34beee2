/* SPDX-License-Identifier: GPL-2.0 */
/* What the tests of tools/metrics share. Failures here are bugs in a test. */
#ifndef UNIT_METRICS_H
#define UNIT_METRICS_H

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "kselftest_harness.h"
#include "metrics/catalog.h"
#include "metrics/metrics.h"

#define RUN	1000

#define EXPECT_SAYS(text, part) do {						\
	const char *said = text;						\
										\
	EXPECT_TRUE(said && strstr(said, part))					\
		TH_LOG("'%s' lacks '%s'", said ?: "(null)", part);		\
} while (0)

#define EXPECT_VALUE(expected, actual) do {				\
	struct figure got = actual;							\
	double want = expected;							\
										\
	EXPECT_TRUE(!got.absent && fabs(got.value - want) <= 1e-9 * fabs(want))	\
		TH_LOG("%s: %g, not %g %s", #actual, got.value, want,	\
		       got.absent ?: "");					\
} while (0)

static inline void require(int result)
{
	if (result < 0)
		errx(EXIT_FAILURE, "%s", error_message());
}

/* @cores are models between commas. */
static inline struct machine machine_of(const char *cores)
{
	char *copy = strdup(cores), *rest = copy;
	struct machine machine = {};

	while (rest)
		require(machine_add_core(&machine, strsep(&rest, ",")));
	free(copy);
	return machine;
}

static inline struct plan *packed(struct machine machine, const char *events, const char *reports)
{
	struct plan *plan = plan_new(&machine);

	require(events ? plan_add_events(plan, events) : 0);
	require(reports ? plan_add_reports(plan, reports) : 0);
	require(plan_pack(plan));
	return plan;
}

/* As a source would: every slot of @key gets its group's share of @value. */
static inline void fill(struct counts *row, unsigned int core, const char *key, uint64_t value,
			uint64_t counted)
{
	const struct plan *plan = row->plan;
	bool found = false;

	for (unsigned int i = 0; i < plan->nr_slots; i++) {
		uint64_t time = plan->slots[i].group ? counted : RUN;

		if (strcmp(plan->slots[i].event->key, key))
			continue;
		*counts_cell(row, i, core) =
			(struct cell){ .value = value * time / RUN, .counted = time, .run = RUN };
		found = true;
	}
	if (!found)
		errx(EXIT_FAILURE, "the plan has no slot for %s", key);
}

static inline struct cell *cell_of(struct counts *row, unsigned int core, const char *key)
{
	return counts_cell(row, plan_find_event(row->plan, key)->slot, core);
}

static inline struct figure reading_of(const struct counts *row, const char *key, int core)
{
	return counts_read(row, plan_find_event(row->plan, key), core);
}

static inline struct figure line_of(const struct counts *row, const char *name, int core)
{
	const struct metric *metric = plan_find_metric(row->plan, name);

	if (!metric)
		errx(EXIT_FAILURE, "the plan has no metric %s", name);
	return metric_evaluate(metric, row, core);
}

/* Returns the path of a file that holds @bytes, and goes with the process. */
static inline const char *write_bytes(const void *bytes, size_t size)
{
	static char path[32];
	static int fd = -1;

	if (fd < 0)
		fd = memfd_create("report", 0);
	if (ftruncate(fd, 0) || pwrite(fd, bytes, size, 0) != (ssize_t)size)
		err(EXIT_FAILURE, "memfd");
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	return path;
}

static inline const char *write_report(const char *text)
{
	return write_bytes(text, strlen(text));
}

#endif
