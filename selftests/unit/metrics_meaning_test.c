// SPDX-License-Identifier: GPL-2.0
/* An event means what it says, or its figure says otherwise. Codes are from Arm's manuals. */
#include "metrics_helpers.h"

#define A53	0
#define A72	1

static struct counts *ran_on(struct plan *plan, unsigned int cores)
{
	struct counts *row = counts_new(plan);

	for (unsigned int core = 0; core < plan->machine.nr_core_types; core++) {
		for (unsigned int i = 0; cores & 1 << core && i < plan->nr_slots; i++)
			fill(row, core, plan->slots[i].event->key, 600, RUN);
	}
	return row;
}

static struct event_code code_on(const char *core, const char *name)
{
	return packed(machine_of(core), name, NULL)->events[0]->code[0];
}

static const char *model_of(const char *pmu, uint32_t midr)
{
	static struct machine machine;

	machine = (struct machine){
		.nr_core_types = 1, .core_types = { { .arch = CORE_ARCH_ARM64, .midr = midr } },
	};
	snprintf(machine.core_types[0].pmu, MACHINE_NAME_LEN, "%s", pmu);
	require(machine_identify(&machine));
	return machine.core_types[0].model;
}

TEST(an_erratum_makes_an_estimate_only_where_it_ran)
{
	struct plan *plan = packed(machine_of("a53,a72"), NULL, "default");
	struct counts *both = ran_on(plan, 1 << A53 | 1 << A72), *big = ran_on(plan, 1 << A72);

	EXPECT_VALUE(1200, reading_of(both, "instructions", CORE_ALL));
	EXPECT_EQ(FIGURE_PARTIAL, reading_of(both, "instructions", CORE_ALL).state);
	EXPECT_SAYS(reading_of(both, "instructions", CORE_ALL).note, "Cortex-A53 erratum: 855827");
	EXPECT_EQ(FIGURE_PARTIAL, line_of(both, "ipc", CORE_ALL).state);
	EXPECT_SAYS(line_of(both, "ipc", CORE_ALL).note, "855827");

	EXPECT_EQ(FIGURE_EXACT, reading_of(both, "cycles", CORE_ALL).state);
	EXPECT_EQ(FIGURE_EXACT, reading_of(both, "instructions", A72).state);
	EXPECT_EQ(FIGURE_EXACT, line_of(big, "ipc", CORE_ALL).state);
	EXPECT_EQ(NULL, line_of(big, "ipc", CORE_ALL).note);
}

TEST(an_erratum_joins_a_formulas_own_note)
{
	const char *path = write_report("metric x\nformula stall_frontend / cycles\nnote mine\n");
	struct counts *row = ran_on(packed(machine_of("ampereone"), NULL, path), 1);

	EXPECT_SAYS(line_of(row, "x", CORE_ALL).note, "mine; AmpereOne erratum: AC03_CPU_29");
	EXPECT_SAYS(code_on("ampereone", "r23").caveat, "AC03_CPU_29");
}

TEST(a_later_revision_mends_an_erratum)
{
	struct machine machine = machine_of("n2");

	EXPECT_NE(NULL, packed(machine, "stall_slot", NULL)->events[0]->code[0].caveat);
	machine.core_types[0].revision = core_revision(0x410fd492);
	EXPECT_NE(NULL, packed(machine, "stall_slot", NULL)->events[0]->code[0].caveat);
	machine.core_types[0].revision = core_revision(0x410fd493);
	EXPECT_EQ(NULL, packed(machine, "stall_slot", NULL)->events[0]->code[0].caveat);
}

TEST(a_stand_in_is_an_estimate_and_no_formula_takes_it)
{
	struct machine machine = machine_of("a53");
	struct plan *plan = plan_new(&machine);
	struct counts *row;

	require(plan_add_slot(plan, "branches", GROUP_ALWAYS));
	require(plan_add_reports(plan, "branch"));
	require(plan_bind(plan));
	row = ran_on(plan, 1);
	EXPECT_SAYS(reading_of(row, "branches", CORE_ALL).note, "pc_write_retired stands in");
	EXPECT_VALUE(600, line_of(row, "branches_taken", CORE_ALL));
	EXPECT_NE(NULL, line_of(row, "taken_rate", CORE_ALL).absent);
	EXPECT_EQ(NULL, code_on("a76", "branches").caveat);
}

TEST(taken_branches_need_an_event_of_their_own)
{
	struct counts *row = ran_on(packed(machine_of("a72,a76,x4"), NULL, "branch"), 7);

	EXPECT_SAYS(line_of(row, "taken_rate", 0).absent, "Cortex-A72 has no pc_write_retired");
	EXPECT_SAYS(line_of(row, "taken_rate", 1).absent, "Cortex-A76 has no pc_write_retired");
	EXPECT_VALUE(600 + 600, line_of(row, "branches_taken", 2));
}

TEST(a_key_follows_the_code_that_was_programmed)
{
	struct machine machine = machine_of("a53,a72,a55");
	struct plan *plan = plan_new(&machine);

	EXPECT_STREQ("branches", plan_key_for_code(plan, "branches", 2, 0x21));
	EXPECT_STREQ("pc_write_retired:u", plan_key_for_code(plan, "branches:u", 2, 0x0c));
	EXPECT_STREQ("pc_write_retired", plan_key_for_code(plan, "branches", A53, 0x0c));
	EXPECT_STREQ("l1d_cache_rd", plan_key_for_code(plan, "l1-dcache-loads", A72, 0x40));
	EXPECT_STREQ("r3", plan_key_for_code(plan, "r3", A72, 0x03));
}

TEST(cores_are_known_by_their_midr)
{
	EXPECT_STREQ("c1-nano", model_of("armv8_pmuv3_0", 0x410fd8a0));
	EXPECT_STREQ("c1-ultra", model_of("armv8_pmuv3_0", 0x410fd8c0));
	EXPECT_STREQ("neoverse-n3", model_of("armv8_pmuv3_0", 0x410fd8e0));
	EXPECT_STREQ("neoverse-v3", model_of("armv8_pmuv3_0", 0x410fd840));
	EXPECT_STREQ("cortex-a7", model_of("armv7_cortex_a7", 0));
	EXPECT_STREQ("cortex-a12", model_of("armv7_cortex_a12", 0x410fc0d0));
	/* A Raspberry Pi 4 on a 32-bit kernel. */
	EXPECT_STREQ("cortex-a72", model_of("armv7_cortex_a15", 0x410fd080));
}

TEST(a_listed_code_needs_no_name)
{
	EXPECT_EQ(NULL, code_on("neoverse-v3", "r120").absent);
	EXPECT_EQ(0x120, code_on("neoverse-v3", "r120").config);
	EXPECT_NE(NULL, code_on("neoverse-v3", "r7ff").absent);
	EXPECT_EQ(0xe3, code_on("a17", "mmu_ptw_lsu").config);
	EXPECT_NE(NULL, code_on("a7", "l1d_cache_rd").absent);
}

TEST_HARNESS_MAIN
