// SPDX-License-Identifier: GPL-2.0
/* Checks the scope of each software event, and the state of a figure. */
#include "metrics_helpers.h"

TEST(events_have_a_scope_by_any_alias)
{
	struct plan *plan = packed(machine_of("a76"), "cs,gpu.jobs,gpu.gpu_active", NULL);
	const struct event *switches = plan_find_event(plan, "cs");
	const struct event *jobs = plan_find_event(plan, "gpu.jobs");
	const struct event *clock = plan_find_event(plan, "task-clock");

	EXPECT_TRUE(switches->scope == SCOPE_SYSTEM && event_is(switches, "context-switches"));
	EXPECT_TRUE(jobs->scope == SCOPE_GPU && !jobs->hardware && !event_needs_gpu_session(jobs));
	EXPECT_TRUE(clock->scope == SCOPE_CORE_TYPE && !clock->hardware);
	EXPECT_TRUE(event_is_cpu_counter(plan_find_event(plan, "cycles")));
	EXPECT_TRUE(event_is_gpu_counter(plan_find_event(plan, "gpu.gpu_active")));
	plan_free(plan);
}

TEST(events_and_metrics_have_the_same_states)
{
	static const struct {
		uint64_t counted;
		enum figure_state state;
	} cases[] = { { RUN, FIGURE_EXACT }, { RUN / 2, FIGURE_PARTIAL }, { 0, FIGURE_ABSENT } };
	struct plan *plan = packed(machine_of("a76"), NULL, "default");
	const struct quantity quantities[] = {
		quantity_of_event(plan_find_event(plan, "instructions")),
		quantity_of_metric(plan_find_metric(plan, "ipc")),
	};
	struct counts *counts = counts_new(plan);

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		fill(counts, 0, "cycles", 100, RUN);
		fill(counts, 0, "instructions", 50, RUN);
		counts_cell(counts, quantities[0].event->slot, 0)->counted = cases[i].counted;
		for (size_t j = 0; j < ARRAY_SIZE(quantities); j++) {
			struct figure figure = quantity_read(&quantities[j], counts);

			EXPECT_EQ(cases[i].state, figure.state);
			EXPECT_EQ(cases[i].state == FIGURE_ABSENT, !!figure.absent);
		}
	}
	free(counts);
	plan_free(plan);
}

TEST_HARNESS_MAIN
