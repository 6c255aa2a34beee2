// SPDX-License-Identifier: GPL-2.0
/* The exporter's sums: bounded, and never falling. */
#include <stdlib.h>

#include "kselftest_harness.h"
#include "output/prometheus.h"

FIXTURE(books) {
	struct plan *plan;
	struct counts *gain;
	struct label_sums sums;
};

FIXTURE_SETUP(books)
{
	struct machine machine = {};

	ASSERT_EQ(0, machine_add_core(&machine, "a53"));
	self->plan = plan_new(&machine);
	ASSERT_EQ(0, plan_add_slot(self->plan, "task-clock", GROUP_ALWAYS));
	ASSERT_EQ(1, plan_add_slot(self->plan, "cycles", GROUP_ALWAYS));
	ASSERT_EQ(0, plan_bind(self->plan));
	self->gain = counts_new(self->plan);
	label_sums_init(&self->sums, self->plan, 2);
}

FIXTURE_TEARDOWN(books)
{
	label_sums_free(&self->sums);
	free(self->gain);
	plan_free(self->plan);
}

/* It ran for @ns, during which no counter was free for cycles. */
static void run(FIXTURE_DATA(books) * self, const char *name, uint64_t ns)
{
	*counts_cell(self->gain, 0, 0) = (struct cell){ .value = ns, .counted = ns, .run = ns };
	*counts_cell(self->gain, 1, 0) = (struct cell){ .run = ns };
	label_sums_add(&self->sums, name, self->gain, false);
}

/* -1 if the name has no place. */
static long long time_of(const struct label_sums *sums, const char *name)
{
	for (size_t i = 0; i < sums->count; i++)
		if (strcmp(sums->entries[i]->name, name) == 0)
			return (long long)counts_cell(sums->entries[i]->counts, 0, 0)->value;
	return -1;
}

TEST_F(books, the_busiest_get_the_places_and_keep_them)
{
	run(self, "asleep", 0);
	run(self, "small", 1);
	run(self, "large", 100);
	run(self, "medium", 10);
	label_sums_settle(&self->sums, 1);
	run(self, "huge", 1000);
	run(self, "medium", 10);
	label_sums_settle(&self->sums, 2);
	EXPECT_EQ(3, self->sums.count);
	EXPECT_EQ(100, time_of(&self->sums, "large"));
	EXPECT_EQ(20, time_of(&self->sums, "medium"));
	EXPECT_EQ(1001, time_of(&self->sums, LABEL_OTHER));
}

TEST_F(books, an_idle_name_makes_room_and_moves_no_count)
{
	run(self, "old", 7);
	run(self, "steady", 5);
	label_sums_settle(&self->sums, 1);
	run(self, "new", 3);
	run(self, "steady", 5);
	label_sums_settle(&self->sums, LABEL_IDLE_NS);
	EXPECT_EQ(-1, time_of(&self->sums, "new"));
	run(self, "new", 2);
	label_sums_settle(&self->sums, LABEL_IDLE_NS + 1);
	EXPECT_EQ(-1, time_of(&self->sums, "old"));
	EXPECT_EQ(2, time_of(&self->sums, "new"));
	EXPECT_EQ(10, time_of(&self->sums, "steady"));
	EXPECT_EQ(3, time_of(&self->sums, LABEL_OTHER));
}

TEST_F(books, a_flood_of_names_loses_nothing)
{
	char name[16];

	for (int i = 0; i < 3 * LABEL_MAX_NEW; i++) {
		snprintf(name, sizeof(name), "%d", i);
		run(self, name, 1);
	}
	EXPECT_EQ(1 + LABEL_MAX_NEW, self->sums.count);
	label_sums_settle(&self->sums, 1);
	EXPECT_EQ(3, self->sums.count);
	EXPECT_EQ(3 * LABEL_MAX_NEW - 2, time_of(&self->sums, LABEL_OTHER));
}

TEST_F(books, an_event_that_was_never_counted_has_no_series)
{
	size_t size;
	char *text;
	FILE *file = open_memstream(&text, &size);

	run(self, "a\"\\\n", 1500000001);
	label_sums_settle(&self->sums, 1);
	prometheus_write(file, &self->sums, "comm", 0);
	fclose(file);
	EXPECT_NE(NULL, strstr(text, "_cpu_seconds_total{comm=\"a\\\"\\\\\\n\",core_type=\"cortex-a53\"} 1.500000001\n"));
	EXPECT_EQ(NULL, strstr(text, "\ninvpkg_cpu_events_total{"));
	free(text);
}

TEST_HARNESS_MAIN
