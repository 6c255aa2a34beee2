// SPDX-License-Identifier: GPL-2.0
/* Readings and reports on rows that are filled in by hand. */
#include "metrics_helpers.h"

static struct counts *row_of(const char *cores, const char *events, const char *reports)
{
	return counts_new(packed(machine_of(cores), events, reports));
}

TEST(a_count_is_exact_partial_or_absent)
{
	struct counts *row = row_of("a72", "r3,r4,r5,r10,dtlb_walk", NULL);
	struct figure reading;

	*cell_of(row, 0, "r3") = (struct cell){ .value = UINT64_MAX, .counted = RUN, .run = RUN };
	*cell_of(row, 0, "r4") = (struct cell){ .value = 30, .counted = RUN / 4, .run = RUN };
	*cell_of(row, 0, "r5") = (struct cell){ .run = RUN, .reason = "perf took it" };

	reading = reading_of(row, "r3", CORE_ALL);
	EXPECT_TRUE(reading.count == UINT64_MAX && reading.coverage == 1 && reading.state == FIGURE_EXACT);
	reading = reading_of(row, "r4", CORE_ALL);
	EXPECT_TRUE(reading.count == 30 && reading.value == 120 && reading.coverage == 0.25);
	EXPECT_TRUE(reading.state == FIGURE_PARTIAL);
	EXPECT_SAYS(reading_of(row, "r5", CORE_ALL).absent, "perf took it");
	EXPECT_SAYS(reading_of(row, "r10", CORE_ALL).absent, "not counted");
	EXPECT_SAYS(reading_of(row, "dtlb_walk", CORE_ALL).absent, "no such event");
}

TEST(core_types_add_only_where_they_mean_the_same)
{
	struct counts *row = row_of("a55,a76", "l2d_cache,l1d_cache,ld_retired", NULL);

	for (unsigned int core = 0; core < 2; core++) {
		fill(row, core, "l2d_cache", 10 + core, RUN);
		fill(row, core, "l1d_cache", 100 + core, RUN);
		fill(row, core, "ld_retired", 7, RUN);
		if (!core)
			EXPECT_EQ(7, reading_of(row, "ld_retired", CORE_ALL).count);
	}
	EXPECT_EQ(201, reading_of(row, "l1d_cache", CORE_ALL).count);
	EXPECT_TRUE(reading_of(row, "l2d_cache", CORE_ALL).apart);
	EXPECT_EQ(11, reading_of(row, "l2d_cache", 1).count);
	EXPECT_SAYS(reading_of(row, "ld_retired", CORE_ALL).absent, "Cortex-A76");
	EXPECT_TRUE(reading_of(row, "ld_retired", CORE_ALL).apart);
}

TEST(each_core_type_is_scaled_by_its_own_coverage)
{
	struct counts *row = row_of("a53,a72", "r3", NULL);

	*cell_of(row, 0, "r3") = (struct cell){ .value = 10, .counted = 100, .run = 1000 };
	*cell_of(row, 1, "r3") = (struct cell){ .value = 500, .counted = 1000, .run = 1000 };
	EXPECT_TRUE(reading_of(row, "r3", CORE_ALL).value == 600);
	EXPECT_TRUE(reading_of(row, "r3", CORE_ALL).coverage == 0.55);
}

TEST(a_count_that_goes_down_or_overflows_is_absent)
{
	struct counts *earlier = row_of("a76", "r3", NULL), *later = counts_dup(earlier);

	fill(earlier, 0, "r3", 10, RUN);
	fill(later, 0, "r3", 9, RUN);
	counts_subtract(later, earlier);
	EXPECT_SAYS(reading_of(later, "r3", CORE_ALL).absent, "went down");
	cell_of(earlier, 0, "r3")->value = 1ULL << 63;
	counts_add(earlier, counts_dup(earlier));
	EXPECT_SAYS(reading_of(earlier, "r3", CORE_ALL).absent, "64 bits");
}

TEST(a_ratio_takes_both_terms_from_its_own_window)
{
	struct counts *row = row_of("a76", NULL, "dcache");
	const struct plan *plan = row->plan;

	/* Every group sees another phase of the program, with ten times the rate. */
	ASSERT_LT(1, plan->nr_groups);
	for (unsigned int i = 0; i < plan->nr_slots; i++) {
		const struct slot *slot = &plan->slots[i];
		uint64_t rate = strcmp(slot->event->key, "instructions") ? 1 : 50;

		for (unsigned int group = 0; group < slot->group; group++)
			rate *= 10;
		*counts_cell(row, i, 0) = (struct cell){
			.value = rate, .counted = slot->group ? 100 * slot->group : RUN, .run = RUN
		};
	}
	EXPECT_VALUE(20, line_of(row, "l1_mpki", CORE_ALL));
	EXPECT_VALUE(50, line_of(row, "instructions_per_l2_access", CORE_ALL));
	EXPECT_VALUE(100, line_of(row, "l2_miss_rate", CORE_ALL));
	EXPECT_VALUE(-100, line_of(row, "unstalled", CORE_ALL));
	EXPECT_TRUE(line_of(row, "l1_mpki", CORE_ALL).state == FIGURE_PARTIAL);
}

TEST(a_priced_walk_is_an_estimate_and_is_not_clamped)
{
	struct counts *row = row_of("a76", NULL, "tlb");
	struct figure line;

	fill(row, 0, "cycles", 6000, RUN);
	fill(row, 0, "dtlb_walk", 100, RUN);
	line = line_of(row, "tlb_cost", CORE_ALL);
	EXPECT_VALUE(50, line);
	EXPECT_TRUE(line.state == FIGURE_PARTIAL);
	EXPECT_SAYS(line.note, "30 cycles a walk");
	EXPECT_EQ(NULL, strstr(line.note, "above 100%"));

	fill(row, 0, "dtlb_walk", 1000, RUN);
	line = line_of(row, "tlb_cost", CORE_ALL);
	EXPECT_VALUE(500, line);
	EXPECT_SAYS(line.note, "above 100% because");
}

TEST(measured_tlb_stalls_win_over_a_price)
{
	struct counts *row = row_of("a720", NULL, "tlb");

	fill(row, 0, "cycles", 1000, RUN);
	fill(row, 0, "stall_backend_tlb", 70, RUN);
	EXPECT_VALUE(7, line_of(row, "tlb_cost", CORE_ALL));
	EXPECT_FALSE(line_of(row, "tlb_cost", CORE_ALL).state == FIGURE_PARTIAL);
}

TEST(absence_names_its_cause)
{
	struct counts *row = row_of("a72", NULL, "dcache,tlb,eta10");

	fill(row, 0, "l1d_cache_refill_rd", 0, RUN);
	fill(row, 0, "l1d_cache_rd", 0, RUN);
	EXPECT_SAYS(line_of(row, "unstalled", CORE_ALL).absent, "Cortex-A72 has no stall_frontend");
	EXPECT_SAYS(line_of(row, "tlb_walks_pki", CORE_ALL).absent, "has no dtlb_walk");
	EXPECT_SAYS(line_of(row, "vector_busy", CORE_ALL).absent, "not busy cycles");
	EXPECT_SAYS(line_of(row, "l1_miss_rate", CORE_ALL).absent, "no data was read");
}

TEST(too_few_counters_is_a_reason)
{
	struct machine machine = machine_of("a76");
	struct counts *row;

	machine.core_types[0].counters = 1;
	row = counts_new(packed(machine, NULL, "dcache"));
	EXPECT_SAYS(line_of(row, "l1_reach", CORE_ALL).absent, "more counters");
}

TEST(stored_slots_serve_any_report)
{
	struct machine machine = machine_of("a76");
	struct plan *plan = plan_new(&machine);
	struct counts *row;

	ASSERT_EQ(0, plan_add_slot(plan, "instructions", GROUP_ALWAYS));
	ASSERT_EQ(1, plan_add_slot(plan, "cache-misses", GROUP_ALWAYS));
	ASSERT_EQ(2, plan_add_slot(plan, "somebodys_own", GROUP_ALWAYS));
	require(plan_add_reports(plan, "dcache") ?: plan_bind(plan));
	row = counts_new(plan);
	fill(row, 0, "instructions", 4000, RUN);
	fill(row, 0, "cache-misses", 10, RUN);
	fill(row, 0, "somebodys_own", 3, RUN);
	EXPECT_VALUE(2.5, line_of(row, "l1_mpki", CORE_ALL));
	EXPECT_SAYS(line_of(row, "l2_mpki", CORE_ALL).absent, "l2d_cache_refill was not counted");
	EXPECT_EQ(3, reading_of(row, "somebodys_own", CORE_ALL).count);

	row->sampled = true;
	cell_of(row, 0, "instructions")->samples = 400;
	cell_of(row, 0, "cache-misses")->samples = FEW_SAMPLES - 1;
	EXPECT_TRUE(line_of(row, "l1_mpki", CORE_ALL).few);
	cell_of(row, 0, "cache-misses")->samples = FEW_SAMPLES;
	EXPECT_FALSE(line_of(row, "l1_mpki", CORE_ALL).few);
	EXPECT_TRUE(line_of(row, "l1_mpki", CORE_ALL).state == FIGURE_PARTIAL);
}

static struct counts *gpu_row(const char *model, unsigned int cores, unsigned int bus_bytes)
{
	struct machine machine = {};

	require(machine_set_gpu(&machine, model));
	machine.gpu.cores = cores;
	machine.gpu.bus_bytes = bus_bytes;
	machine.gpu.l2_slices = 2;
	return counts_new(packed(machine, NULL, "gpu"));
}

TEST(gpu_report)
{
	struct counts *row = gpu_row("g57", 5, 32);

	EXPECT_STREQ("idle", line_of(row, "bound", CORE_ALL).text);
	fill(row, 0, "gpu.gpu_active", 1000, RUN);
	fill(row, 0, "gpu.exec_core_active", 4000, RUN);
	fill(row, 0, "gpu.exec_instr_fma", 1000, RUN);
	fill(row, 0, "gpu.exec_instr_sfu", 400, RUN);
	fill(row, 0, "gpu.l2_ext_read_beats", 10, RUN);
	fill(row, 0, "gpu.js0_tasks", 1, RUN);
	fill(row, 0, "gpu.frag_warps", 192, RUN);
	EXPECT_VALUE(800, line_of(row, "execution_core_cycles", CORE_ALL));
	EXPECT_VALUE(80, line_of(row, "execution_core_utilisation", CORE_ALL));
	EXPECT_VALUE(40, line_of(row, "arithmetic_utilisation", CORE_ALL));
	EXPECT_VALUE(320, line_of(row, "external_read_bytes", CORE_ALL));
	EXPECT_VALUE(3, line_of(row, "overdraw", CORE_ALL));
	EXPECT_SAYS(line_of(row, "arithmetic_cycles", CORE_ALL).note, "pipeline zero");
	EXPECT_STREQ("stalled", line_of(row, "bound", CORE_ALL).text);

	fill(row, 0, "gpu.vary_slot_16", 2400, RUN);
	EXPECT_STREQ("varying", line_of(row, "bound", CORE_ALL).text);
	fill(row, 0, "gpu.tex_filt_num_operations", 3600, RUN);
	EXPECT_STREQ("texture", line_of(row, "bound", CORE_ALL).text);
}

#define EXPECT_WORD(word, name) EXPECT_STREQ(word, line_of(row, name, CORE_ALL).text ?: "absent")

TEST(the_verdict_goes_from_the_top_down)
{
	struct counts *row = gpu_row("g715", 1, 16);

	fill(row, 0, "gpu.gpu_iter_active", 1000, RUN);
	fill(row, 0, "gpu.iter_frag_active", 300, RUN);
	fill(row, 0, "gpu.iter_comp_active", 900, RUN);
	fill(row, 0, "gpu.exec_core_active", 400, RUN);
	fill(row, 0, "gpu.rt_ray_box_issued", 390, RUN);
	EXPECT_WORD("compute", "busiest_queue");
	EXPECT_WORD("fixed function", "bound");
	fill(row, 0, "gpu.tiler_active", 930, RUN);
	EXPECT_WORD("tiler", "bound");
	/* The tiler now waits for the core. */
	fill(row, 0, "gpu.exec_core_active", 700, RUN);
	EXPECT_WORD("ray tracing", "bound");

	row->elapsed_ns = 10000;
	fill(row, 0, "gpu.busy_time", 3000, RUN);
	EXPECT_VALUE(30, line_of(row, "gpu_busy", CORE_ALL));
	EXPECT_WORD("ray tracing", "bound");
	row->summary.busiest_thread_ns = 9500;
	EXPECT_VALUE(95, line_of(row, "busiest_thread", CORE_ALL));
	EXPECT_WORD("CPU", "bound");
	row->summary.busiest_thread_ns = 100;
	fill(row, 0, "gpu.busy_time", 50, RUN);
	EXPECT_WORD("not the GPU", "bound");
}

TEST(a_stall_has_a_cause)
{
	struct counts *row = gpu_row("g57", 1, 16);

	fill(row, 0, "gpu.gpu_active", 1000, RUN);
	fill(row, 0, "gpu.exec_core_active", 1000, RUN);
	EXPECT_WORD("unknown", "stall_cause");
	fill(row, 0, "gpu.exec_starve_arith", 4 * 600, RUN);
	EXPECT_VALUE(60, line_of(row, "core_starvation", CORE_ALL));
	EXPECT_WORD("starvation", "stall_cause");
	fill(row, 0, "gpu.l2_ext_read_beats", 100, RUN);
	fill(row, 0, "gpu.l2_ext_rresp_0_127", 50, RUN);
	fill(row, 0, "gpu.l2_ext_rresp_256_319", 25, RUN);
	EXPECT_VALUE(50, line_of(row, "slow_reads", CORE_ALL));
	EXPECT_VALUE(32 + 72 + 112, line_of(row, "read_latency", CORE_ALL));
	EXPECT_WORD("latency", "stall_cause");
	fill(row, 0, "gpu.l2_ext_w_stall", 2 * 300, RUN);
	EXPECT_VALUE(30, line_of(row, "write_stalls", CORE_ALL));
	EXPECT_WORD("bandwidth", "stall_cause");

	/* A timeline with no stalled interval overrules the sums. */
	fill(row, 0, "gpu.tex_filt_num_operations", 400, RUN);
	EXPECT_WORD("stalled", "bound");
	row->summary.judged_cycles = 1000;
	EXPECT_WORD("texture", "bound");
	EXPECT_WORD("nothing", "stall_cause");
}

/* One core that is active for 1000 cycles, with 600, 100 and 50 instructions in its three pipes. */
static struct counts *recent_gpu_row(const char *model)
{
	struct counts *row = gpu_row(model, 1, 32);

	fill(row, 0, "gpu.exec_core_active", 1000, RUN);
	fill(row, 0, "gpu.exec_instr_fma", 600, RUN);
	fill(row, 0, "gpu.exec_instr_cvt", 100, RUN);
	fill(row, 0, "gpu.exec_instr_sfu", 50, RUN);
	fill(row, 0, "gpu.vary_slot_32", 800, RUN);
	fill(row, 0, "gpu.iter_frag_task_completed", 1, RUN);
	fill(row, 0, "gpu.frag_shader_threads", 1024, RUN);
	return row;
}

TEST(each_generation_has_its_own_formulas)
{
	struct counts *row = recent_gpu_row("g715");

	fill(row, 0, "gpu.gpu_iter_active", 2000, RUN);
	EXPECT_VALUE(2000, line_of(row, "gpu_active", CORE_ALL));
	EXPECT_VALUE(150 + (600 - 150) / 2.0, line_of(row, "arithmetic_cycles", CORE_ALL));
	EXPECT_VALUE(200, line_of(row, "varying_cycles", CORE_ALL));
	EXPECT_VALUE(4, line_of(row, "overdraw", CORE_ALL));

	row = recent_gpu_row("g720");
	fill(row, 0, "gpu.gpu_active", 2000, RUN);
	fill(row, 0, "gpu.tex_filt_num_operations", 300, RUN);
	fill(row, 0, "gpu.tex_tidx_num_operations", 700, RUN);
	EXPECT_VALUE(2000, line_of(row, "gpu_active", CORE_ALL));
	EXPECT_VALUE(700, line_of(row, "texture_cycles", CORE_ALL));
	EXPECT_VALUE(1, line_of(row, "overdraw", CORE_ALL));

	row = recent_gpu_row("g1-ultra");
	fill(row, 0, "gpu.exec_instr_slot_1", 250, RUN);
	EXPECT_VALUE(750 - 250, line_of(row, "arithmetic_cycles", CORE_ALL));
}

/* A frame of 1920 by 1088 has 2,040 squares of 32 pixels a side, and 8,160 of 16. */
TEST(midgard_pixels_hold_whichever_counter_has_the_smaller_unit)
{
	struct counts *row = gpu_row("t860", 4, 0);

	fill(row, 0, "gpu.frag_num_tiles", 2040, RUN);
	fill(row, 0, "gpu.js0_tasks", 8160, RUN);
	EXPECT_VALUE(1920 * 1088, line_of(row, "pixels", CORE_ALL));
	fill(row, 0, "gpu.frag_num_tiles", 8160, RUN);
	fill(row, 0, "gpu.js0_tasks", 2040, RUN);
	EXPECT_VALUE(1920 * 1088, line_of(row, "pixels", CORE_ALL));
}

TEST(gpu_counts_are_never_scaled_or_guessed)
{
	struct counts *row = gpu_row("t860", 4, 0);

	fill(row, 0, "gpu.js0_tasks", 2, RUN);
	*cell_of(row, 0, "gpu.frag_num_tiles") = (struct cell){ .value = 2, .counted = 1, .run = 2, .shared = 5 };
	EXPECT_VALUE(2048, line_of(row, "pixels", CORE_ALL));
	EXPECT_TRUE(line_of(row, "pixels", CORE_ALL).state == FIGURE_PARTIAL);
	EXPECT_EQ(5, reading_of(row, "gpu.frag_num_tiles", CORE_ALL).shared);
	EXPECT_SAYS(line_of(row, "external_read_bytes", CORE_ALL).absent, "not known");
	EXPECT_SAYS(line_of(row, "varying_cycles", CORE_ALL).absent, "load/store unit");
}

TEST(without_unit_counters_jobs_remain)
{
	struct machine machine = { .gpu = { .product_id = 0xa867, .absent = "panthor has none" } };
	struct counts *row = counts_new(packed(machine, NULL, "gpu"));

	cell_of(row, 0, "gpu.jobs")->value = 4;
	cell_of(row, 0, "gpu.latency")->value = 10000000;
	EXPECT_VALUE(2.5, line_of(row, "gpu_job_latency", CORE_ALL));
	EXPECT_STREQ("panthor has none", line_of(row, "varying_cycles", CORE_ALL).absent);
	EXPECT_STREQ("panthor has none", line_of(row, "bound", CORE_ALL).absent);
}

TEST(every_gpu_has_the_whole_report)
{
	struct catalog gpus = {};

	require(catalog_add_gpus(&gpus));
	ASSERT_LE(30, gpus.nr);
	for (unsigned int i = 0; i < gpus.nr; i++) {
		struct plan *plan = (struct plan *)gpu_row(gpus.items[i].name, 2, 16)->plan;
		const char *lacks = strstr(gpus.items[i].name, "-t") ? "varying_" :
				    plan->machine.gpu.product_id >= 0xa000 ? "non_fragment_" : "?";

		for (unsigned int j = 0; j < plan->reports[0]->nr_metrics; j++) {
			const struct metric *metric = &plan->reports[0]->metrics[j];

			EXPECT_EQ(!strstr(metric->name, lacks), !metric_derivation(plan, metric, 0).absent)
				TH_LOG("%s on %s", metric->name, gpus.items[i].name);
		}
	}
}

TEST_HARNESS_MAIN
