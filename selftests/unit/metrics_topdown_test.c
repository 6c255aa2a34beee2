// SPDX-License-Identifier: GPL-2.0
/* The topdown, icache, memory and opmix reports against hand arithmetic, on 1,000,000 cycles. */
#include "metrics_helpers.h"
#include "output/headline.h"

/* @events is a list such as "op_spec=2000 op_retired=1500", in thousands. Others count 0. */
static struct counts *counted(struct machine machine, const char *reports, const char *events)
{
	struct counts *row = counts_new(packed(machine, NULL, reports));
	char *copy = strdup(events), *rest = copy;

	for (unsigned int i = 0; i < row->plan->nr_slots; i++)
		fill(row, 0, row->plan->slots[i].event->key, 0, RUN);
	fill(row, 0, "cycles", 1000000, RUN);
	while (rest) {
		char *value = strsep(&rest, " "), *name = strsep(&value, "=");

		fill(row, 0, name, 1000 * strtoul(value, NULL, 10), RUN);
	}
	free(copy);
	return row;
}

static struct counts *topdown(const char *core, const char *events)
{
	return counted(machine_of(core), "topdown", events);
}

#define EXPECT_SHARES(row, retiring, bad, front, back, word) do {		\
	EXPECT_VALUE(retiring, line_of(row, "retiring", CORE_ALL));		\
	EXPECT_VALUE(bad, line_of(row, "bad_speculation", CORE_ALL));		\
	EXPECT_VALUE(front, line_of(row, "frontend_bound", CORE_ALL));		\
	EXPECT_VALUE(back, line_of(row, "backend_bound", CORE_ALL));		\
	EXPECT_SAYS(line_of(row, "bottleneck", CORE_ALL).text, word);		\
} while (0)

#define OPS	"op_spec=2000 op_retired=1500 "

/* Of eight slots a cycle, two are used, two stall in front and four at the back. */
TEST(the_v1_and_v2_charge_mispredictions_to_different_ends)
{
	const char *events = OPS "stall_slot=6000 stall_slot_frontend=2000 stall_slot_backend=4000 br_mis_pred=10 stall_backend=400 l2d_cache_refill=6";
	struct counts *row = topdown("neoverse-v1", events);

	EXPECT_SHARES(row, 18.75, 6.25 + 4, 25 - 4, 50, "memory");
	EXPECT_EQ(FIGURE_EXACT, line_of(row, "backend_bound", CORE_ALL).state);
	EXPECT_SHARES(topdown("neoverse-v2", events), 18.75, 6.25 + 4, 25 - 1, 50 - 3, "memory");
}

TEST(the_n2_depends_on_its_revision)
{
	struct machine machine = machine_of("neoverse-n2");
	const char *early = OPS "stall_slot=4000 stall_slot_frontend=3000 stall_slot_backend=1000 br_mis_pred=10";
	const char *fixed = OPS "stall_slot=3000 stall_slot_frontend=2000 stall_slot_backend=1000 br_mis_pred=10";

	EXPECT_SAYS(line_of(counted(machine, "topdown", early), "retiring", CORE_ALL).absent, "revision");
	machine.core_types[0].revision = core_revision(0x410fd492);
	EXPECT_SHARES(counted(machine, "topdown", early), 30, 14, 39, 17, "fetch");
	machine.core_types[0].revision = core_revision(0x410fd493);
	EXPECT_SHARES(counted(machine, "topdown", fixed), 30, 14, 39, 17, "fetch");
}

TEST(the_n3_counts_its_flushes_and_its_second_level)
{
	struct counts *row = topdown("neoverse-n3", OPS "stall_slot=3000 stall_slot_frontend=1000 stall_slot_backend=2000 stall_frontend_flush=50 stall_backend=400 stall_backend_membound=100 stall_backend_cpubound=300");

	EXPECT_SHARES(row, 30, 15, 15, 40, "execution");
	EXPECT_VALUE(25, line_of(row, "backend_mem_bound", CORE_ALL));
	EXPECT_VALUE(75, line_of(row, "backend_core_bound", CORE_ALL));
}

/* Both sleep for half of their cycles, which they count as stalls of one end. */
TEST(the_c1_cores_leave_out_their_sleep)
{
	EXPECT_SHARES(topdown("c1-ultra", OPS "imp_wfx_clock_cycles=500 stall_slot=8000 stall_slot_frontend=7000 stall_slot_backend=1000 stall_frontend_flush=525"),
		      30, 15, 35, 20, "fetch");
	EXPECT_SHARES(topdown("c1-pro", OPS "imp_wfx_clock_cycles=500 stall_slot=3000 stall_slot_frontend=250 stall_slot_backend=2750 stall_frontend_flush=25"),
		      60, 25, 5, 10, "instructions");
}

TEST(cortex_cores_get_estimates)
{
	struct counts *row = topdown("a76", "instructions=800 inst_spec=1000 stall_frontend=500 stall_backend=100 br_mis_pred=40");

	/* 40% of the cycles issue, and a fifth of that is wasted; mispredictions cost 11 cycles each. */
	EXPECT_SHARES(row, 32, 8 + 44, 6, 10, "branches");
	EXPECT_EQ(FIGURE_PARTIAL, line_of(row, "retiring", CORE_ALL).state);
	EXPECT_SHARES(topdown("a78", OPS "stall_slot_frontend=1000 stall_slot_backend=1000 br_mis_pred=10"),
		      37.5, 12.5 + 11, 25 - 11, 25, "instructions");
	EXPECT_SHARES(topdown("a55", "instructions=500 inst_spec=500 stall_frontend=100 stall_backend=600 stall_backend_ld=200 br_mis_pred=5"),
		      30, 4, 6, 60, "execution");
	EXPECT_SHARES(topdown("a53", "stall_frontend_cache=60 stall_frontend_other=40 stall_backend_ld=400 stall_backend_st=100 stall_backend_ilock_fpu=100 br_mis_pred=5"),
		      30, 4, 6, 60, "memory");
	/* Three instructions could start in each cycle. */
	EXPECT_SHARES(topdown("a72", "instructions=600 br_mis_pred=10 l1i_cache_refill=5 l1d_cache_refill=10 l2d_cache_refill=10"),
		      20, 15, 5, 60, "memory");
}

TEST(two_counters_are_enough_for_the_verdict)
{
	struct machine machine = machine_of("a76");

	machine.core_types[0].counters = 2;
	EXPECT_SHARES(counted(machine, "topdown", "instructions=300 inst_spec=300 stall_backend=700 l2d_cache_refill=8 stall_frontend=100 br_mis_pred=5"),
		      20, 5.5, 4.5, 70, "memory");
}

TEST(people_see_the_sentence_and_the_level_below_the_largest)
{
	struct counts *row = topdown("a55", "instructions=500 inst_spec=500 stall_frontend=100 stall_backend=600 stall_backend_ld=500");
	const struct report *report = row->plan->reports[0];

	EXPECT_SAYS(headline_text(report, row), "Bottleneck: memory (an estimate). The core mostly waits for data. Next: invpkg record -M dcache");
	EXPECT_TRUE(headline_keeps_line(report, plan_find_metric(row->plan, "backend_mem_bound"), row));
	EXPECT_FALSE(headline_keeps_line(report, plan_find_metric(row->plan, "frontend_mem_bound"), row));
}

TEST(fetches_traffic_and_the_mix)
{
	struct counts *row = counted(machine_of("a76"), "icache,memory,opmix",
				     "instructions=500 task-clock=400 l1i_cache=200 l1i_cache_refill=5 l2d_cache_refill=3 ll_cache_miss_rd=2 inst_spec=1000 ld_spec=300 ase_spec=50 br_immed_spec=90 br_indirect_spec=10");

	EXPECT_VALUE(10, line_of(row, "l1i_mpki", CORE_ALL));
	EXPECT_VALUE(2.5, line_of(row, "l1i_miss_rate", CORE_ALL));
	EXPECT_VALUE(192000, line_of(row, "outer_read_bytes", CORE_ALL));
	/* That is 128,000 bytes in 0.4 ms. */
	EXPECT_VALUE(320, line_of(row, "memory_read_rate", CORE_ALL));
	EXPECT_VALUE(30, line_of(row, "load_share", CORE_ALL));
	EXPECT_VALUE(5, line_of(row, "neon_share", CORE_ALL));
	EXPECT_VALUE(10, line_of(row, "branch_share", CORE_ALL));
}

TEST_HARNESS_MAIN
