// SPDX-License-Identifier: GPL-2.0
/* The exporter's sums: bounded, and never falling. */
#include <stdlib.h>

#include "kselftest_harness.h"
#include "output/prometheus.h"

FIXTURE(books) {
	struct plan *plan;
	struct counts *gain;
	struct ledger ledger;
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
	ledger_init(&self->ledger, self->plan, 2);
}

FIXTURE_TEARDOWN(books)
{
	ledger_free(&self->ledger);
	free(self->gain);
	plan_free(self->plan);
}

/* It ran for @ns, during which no counter was free for cycles. */
static void run(FIXTURE_DATA(books) * self, const char *name, uint64_t ns)
{
	*counts_cell(self->gain, 0, 0) = (struct cell){ .value = ns, .counted = ns, .run = ns };
	*counts_cell(self->gain, 1, 0) = (struct cell){ .run = ns };
	ledger_book(&self->ledger, name, self->gain, false);
}

/* -1 if the name has no place. */
static long long time_of(const struct ledger *ledger, const char *name)
{
	for (size_t i = 0; i < ledger->count; i++)
		if (strcmp(ledger->accounts[i]->name, name) == 0)
			return (long long)counts_cell(ledger->accounts[i]->counts, 0, 0)->value;
	return -1;
}

TEST_F(books, the_busiest_get_the_places_and_keep_them)
{
	run(self, "asleep", 0);
	run(self, "small", 1);
	run(self, "large", 100);
	run(self, "medium", 10);
	ledger_settle(&self->ledger, 1);
	run(self, "huge", 1000);
	run(self, "medium", 10);
	ledger_settle(&self->ledger, 2);
	EXPECT_EQ(3, self->ledger.count);
	EXPECT_EQ(100, time_of(&self->ledger, "large"));
	EXPECT_EQ(20, time_of(&self->ledger, "medium"));
	EXPECT_EQ(1001, time_of(&self->ledger, LEDGER_OTHER));
}

TEST_F(books, an_idle_name_makes_room_and_moves_no_count)
{
	run(self, "old", 7);
	run(self, "steady", 5);
	ledger_settle(&self->ledger, 1);
	run(self, "new", 3);
	run(self, "steady", 5);
	ledger_settle(&self->ledger, LEDGER_IDLE_NS);
	EXPECT_EQ(-1, time_of(&self->ledger, "new"));
	run(self, "new", 2);
	ledger_settle(&self->ledger, LEDGER_IDLE_NS + 1);
	EXPECT_EQ(-1, time_of(&self->ledger, "old"));
	EXPECT_EQ(2, time_of(&self->ledger, "new"));
	EXPECT_EQ(10, time_of(&self->ledger, "steady"));
	EXPECT_EQ(3, time_of(&self->ledger, LEDGER_OTHER));
}

TEST_F(books, a_flood_of_names_loses_nothing)
{
	char name[16];

	for (int i = 0; i < 3 * LEDGER_MAX_APPLICANTS; i++) {
		snprintf(name, sizeof(name), "%d", i);
		run(self, name, 1);
	}
	EXPECT_EQ(1 + LEDGER_MAX_APPLICANTS, self->ledger.count);
	ledger_settle(&self->ledger, 1);
	EXPECT_EQ(3, self->ledger.count);
	EXPECT_EQ(3 * LEDGER_MAX_APPLICANTS - 2, time_of(&self->ledger, LEDGER_OTHER));
}

TEST_F(books, an_event_that_was_never_counted_has_no_series)
{
	size_t size;
	char *text;
	FILE *file = open_memstream(&text, &size);

	run(self, "a\"\\\n", 1500000001);
	ledger_settle(&self->ledger, 1);
	prometheus_write(file, &self->ledger, "comm", 0);
	fclose(file);
	EXPECT_NE(NULL, strstr(text, "_cpu_seconds_total{comm=\"a\\\"\\\\\\n\",core_type=\"cortex-a53\"} 1.500000001\n"));
	EXPECT_EQ(NULL, strstr(text, "\ninvpkg_cpu_events_total{"));
	free(text);
}

TEST_HARNESS_MAIN
