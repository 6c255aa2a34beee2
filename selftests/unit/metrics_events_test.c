// SPDX-License-Identifier: GPL-2.0
/* Names to codes. The expected codes are from Arm's and Intel's manuals. */
#include <errno.h>
#include <linux/perf_event.h>

#include "metrics/hwtable.h"
#include "metrics_helpers.h"

#define MIDR_A53	0x410fd030
#define MIDR_A72	0x410fd080

static struct event_code code_on(struct machine machine, const char *name)
{
	return packed(machine, name, NULL)->events[0]->code[0];
}

static const char *error_of(const char *events)
{
	struct machine machine = machine_of("a76");
	struct plan *plan = plan_new(&machine);

	return plan_add_events(plan, events) || plan_pack(plan) ? error_message() : NULL;
}

static struct machine identified(struct core_type first, struct core_type second)
{
	struct machine machine = { .nr_core_types = second.arch ? 2 : 1, .core_types = { first, second } };

	require(machine_identify(&machine));
	return machine;
}

#define ARM(...)	((struct core_type){ .arch = CORE_ARCH_ARM64, .counters = 5, __VA_ARGS__ })
#define NONE		((struct core_type){})

TEST(arm_names_in_any_case)
{
	EXPECT_EQ(0x03, code_on(machine_of("a76"), "L1D_Cache_Refill").config);
	EXPECT_EQ(0x34, code_on(machine_of("Cortex-A55"), "dtlb_walk").config);
	EXPECT_EQ(0xe7, code_on(machine_of("a53"), "stall_backend_ld").config);
	EXPECT_EQ(0x8167, code_on(machine_of("x4"), "stall_backend_tlb").config);
	EXPECT_STREQ("L1D_Cache:U", packed(machine_of("a76"), "L1D_Cache:U", NULL)->events[0]->key);
}

TEST(a_code_is_per_core_type)
{
	const struct event *event = packed(machine_of("a53,a76,a72"), "branches", NULL)->events[0];

	EXPECT_EQ(0x0c, event->code[0].config);
	EXPECT_EQ(0x21, event->code[1].config);
	EXPECT_STREQ("Cortex-A72 has no such event", event->code[2].absent);
	EXPECT_EQ(NULL, event->absent);
}

TEST(what_a_core_lacks_is_absent)
{
	EXPECT_SAYS(code_on(machine_of("a72"), "dtlb_walk").absent, "Cortex-A72 has no such event");
	EXPECT_SAYS(code_on(machine_of("a72"), "r34").absent, "no such event");
	EXPECT_SAYS(code_on(machine_of("a76"), "re7").absent, "no such event");
	EXPECT_SAYS(code_on(machine_of("a76"), "r100000011").absent, "no such event");
	EXPECT_SAYS(code_on(machine_of("a35"), "l1i_cache_throttle").absent, "no such event");
	EXPECT_SAYS(code_on(machine_of("a76"), "chain").absent, "counts nothing");
}

TEST(what_the_pmu_advertises_wins)
{
	struct machine machine = machine_of("a72");

	machine.core_types[0].pmceid[0] = 1 << 0x04 | 1ULL << (32 + 5);
	machine.core_types[0].pmceid[1] = 1 << (0x34 - 32);
	EXPECT_EQ(0x34, code_on(machine, "dtlb_walk").config);
	EXPECT_EQ(0x4005, code_on(machine, "stall_backend_mem").config);
	EXPECT_NE(NULL, code_on(machine, "l1d_cache_refill").absent);
	EXPECT_EQ(0x40, code_on(machine, "l1d_cache_rd").config);

	/* Only cycles, as under an emulator: the table's other events would read 0. */
	machine.core_types[0].pmceid[0] = 1 << 0x11;
	EXPECT_NE(NULL, code_on(machine, "l1d_cache_rd").absent);
}

TEST(an_unknown_core_has_what_it_advertises)
{
	struct machine machine = identified(ARM(.midr = 0x510f8000, .pmceid = { 0x118 }), NONE);

	EXPECT_STREQ("arm-51800", machine.core_types[0].name);
	EXPECT_EQ(0x03, code_on(machine, "cache-misses").config);
	EXPECT_NE(NULL, code_on(machine, "l2d_cache").absent);
	EXPECT_NE(NULL, code_on(machine, "r16").absent);
	EXPECT_NE(NULL, code_on(machine, "l1d_cache_rd").absent);
	EXPECT_EQ(0x1234, code_on(machine, "r1234").config);
}

TEST(core_types_are_named_by_pmu_or_midr)
{
	struct machine m = identified(ARM(.pmu = "armv8_cortex_a53", .midr = MIDR_A72),
				      ARM(.pmu = "armv8_cortex_a72", .midr = MIDR_A72));

	EXPECT_STREQ("cortex-a53", m.core_types[0].name);
	EXPECT_STREQ("cortex-a72", m.core_types[1].name);
	m = identified(ARM(.pmu = "armv8_cortex_a53", .midr = MIDR_A53),
		       ARM(.pmu = "armv8_cortex_a53", .midr = MIDR_A72));
	EXPECT_STREQ("cortex-a72", m.core_types[1].name);
	m = identified(ARM(.pmu = "armv8_pmuv3_0", .midr = MIDR_A53),
		       ARM(.pmu = "armv8_pmuv3_1", .midr = MIDR_A53));
	EXPECT_STREQ("cortex-a53-2", m.core_types[1].name);
	EXPECT_STREQ("cortex-a53", m.core_types[1].model);
}

TEST(generic_names_work_anywhere)
{
	struct event_code code = code_on((struct machine){}, "dTLB-store-misses");

	EXPECT_EQ(PERF_TYPE_HW_CACHE, code.type);
	EXPECT_EQ(0x10103, code.config);
	code = code_on((struct machine){}, "branch-instructions");
	EXPECT_EQ(PERF_TYPE_HARDWARE, code.type);
	EXPECT_EQ(4, code.config);
}

TEST(bad_lists_name_the_cause)
{
	EXPECT_SAYS(error_of("l1d_cache_refil"), "did you mean 'l1d_cache_refill'");
	EXPECT_SAYS(error_of("cycles,instrcutions:u"), "did you mean 'instructions'");
	EXPECT_SAYS(error_of("js0_jobs"), "did you mean 'gpu.js0_jobs'");
	EXPECT_SAYS(error_of("gpu.js0_job"), "did you mean 'gpu.js0_jobs'");
	EXPECT_SAYS(error_of("zzzzzzzzzzzz"), "see 'invpkg list'");
	EXPECT_SAYS(error_of("cycles:pp"), "only :u or :k");
	EXPECT_SAYS(error_of("page-faults:u"), "only CPU events");
	EXPECT_SAYS(error_of("cycles,,r11"), "empty");
	EXPECT_SAYS(error_of("{cycles"), "no '}'");
	EXPECT_SAYS(error_of("{r1,r2,r3,r4,r5,r10}"), "do not fit");
	EXPECT_SAYS(error_of("\033[2J"), "'?[2J'");
	EXPECT_EQ(NULL, error_of(" cycles , {r3, r4}:u,cs"));
}

TEST(five_events_fit_and_six_rotate)
{
	EXPECT_EQ(0, packed(machine_of("a76"), "r1,r2,r3,r4,r5,cycles,r8,cs", "default")->nr_groups);
	EXPECT_EQ(2, packed(machine_of("a76"), "r1,r2,r3,r4,r5,instructions:u", NULL)->nr_groups);
	/* A synonym and an absent event take no counter. */
	EXPECT_EQ(0, packed(machine_of("a72"), "r1,r2,r3,r4,r5,cache-misses,r34", NULL)->nr_groups);
}

static const struct event *gpu_event(uint32_t product_id, const char *name)
{
	return packed((struct machine){ .gpu.product_id = product_id }, name, NULL)->events[0];
}

TEST(gpu_counters_by_product_id)
{
	EXPECT_EQ(31, gpu_event(0x860, "gpu.l2_ext_read_beats")->gpu_index);
	EXPECT_EQ(32, gpu_event(0x7212, "GPU.L2_EXT_READ_BEATS")->gpu_index);
	EXPECT_EQ(GPU_BLOCK_MEMORY, gpu_event(0x7212, "gpu.l2_ext_read_beats")->gpu_block);
	EXPECT_EQ(43, gpu_event(0x7402, "gpu.tex_filt_num_operations")->gpu_index);
	EXPECT_EQ(39, gpu_event(0x9093, "gpu.tex_filt_num_operations")->gpu_index);
	EXPECT_EQ(4, gpu_event(0xa867, "gpu.gpu_active")->gpu_index);
	EXPECT_SAYS(gpu_event(0xa867, "gpu.js0_jobs")->absent, "Mali-G610 has no such event");
	EXPECT_SAYS(gpu_event(0, "gpu.js0_jobs")->absent, "no Mali");
	EXPECT_SAYS(gpu_event(0xf00f, "gpu.js0_jobs")->absent, "0xf00f");
}

TEST(our_tables_repeat_nothing_and_describe_everything)
{
	for (enum hw_kind kind = 0; kind < NR_HW_KINDS; kind++) {
		const struct hwtables *all = hwtables_get(kind);

		for (const struct hwtable *t = all->tables; t < all->tables + all->nr; t++) {
			for (const struct hw_entry *e = t->entries; e < t->entries + t->nr_entries; e++) {
				EXPECT_EQ(e, hwtable_find(t, e->kind, e->name));
				if (e->kind != ENTRY_EVENT)
					continue;
				EXPECT_EQ(e, hwtable_find_counter(t, e->block, e->code));
				EXPECT_TRUE(kind == HW_CORE ? e->text[0] :
					    !!hwtable_find(all->base, ENTRY_DESCRIPTION, e->name));
			}
		}
	}
}

#if defined(HAVE_LIBPFM) && defined(__x86_64__)

static struct machine forced(const char *pmu)
{
	setenv("LIBPFM_FORCE_PMU", pmu, 1);
	return identified((struct core_type){ .arch = CORE_ARCH_X86, .pmu = "cpu", .counters = 4 }, NONE);
}

static bool counts_code(const struct plan *plan, uint64_t config)
{
	for (unsigned int i = 0; i < plan->nr_slots; i++)
		if (plan->slots[i].event->code[0].type == PERF_TYPE_RAW &&
		    plan->slots[i].event->code[0].config == config)
			return true;
	return false;
}

FIXTURE(intel) {};
FIXTURE_SETUP(intel) {}
FIXTURE_TEARDOWN(intel) {}

/* Each code is counter mask << 24 | unit mask << 8 | event, with 0x800000 to invert. */
FIXTURE_VARIANT(intel) {
	const char *pmu;
	uint64_t loads, stalls, walks, walk_cycles;
	const char *lacks;
};

FIXTURE_VARIANT_ADD(intel, nhm) { "nhm", 0x010b, 0x18040b1, 0x0208, 0, "load_stalls l1_reach" };
FIXTURE_VARIANT_ADD(intel, wsm) { "wsm", 0x010b, 0x18040b1, 0x0208, 0x0408, "load_stalls l1_reach" };
FIXTURE_VARIANT_ADD(intel, snb) { "snb", 0x81d0, 0x18001b1, 0x0108, 0x0408, "l1_reach" };
FIXTURE_VARIANT_ADD(intel, ivb) { "ivb", 0x81d0, 0x18001b1, 0x8108, 0x8408, "l1_reach" };
FIXTURE_VARIANT_ADD(intel, hsw) { "hsw", 0x81d0, 0x18001b1, 0x0108, 0x1008, "l1_reach" };
FIXTURE_VARIANT_ADD(intel, bdw) { "bdw", 0x81d0, 0x40004a3, 0x0108, 0x1008, "l1_reach" };
FIXTURE_VARIANT_ADD(intel, skl) { "skl", 0x81d0, 0x40004a3, 0x0108, 0x1001008, "l1_reach" };
FIXTURE_VARIANT_ADD(intel, icl) { "icl", 0x81d0, 0x40004a3, 0x0e08, 0x1001008, "l1_reach" };
FIXTURE_VARIANT_ADD(intel, spr) { "spr", 0x81d0, 0x40004a3, 0x0e12, 0x1001012, "l1_reach" };

TEST_F(intel, reports)
{
	struct plan *plan = packed(forced(variant->pmu), NULL, "dcache,tlb,branch");

	ASSERT_STREQ(variant->pmu, plan->machine.core_types[0].model);
	EXPECT_TRUE(counts_code(plan, variant->loads));
	EXPECT_TRUE(counts_code(plan, variant->stalls));
	EXPECT_TRUE(counts_code(plan, variant->walks));
	EXPECT_TRUE(!variant->walk_cycles || counts_code(plan, variant->walk_cycles));
	EXPECT_EQ(!variant->walk_cycles,
		  metric_derivation(plan, plan_find_metric(plan, "tlb_cost"), 0).estimate);
	for (unsigned int i = 0; i < plan->nr_reports; i++) {
		for (unsigned int j = 0; j < plan->reports[i]->nr_metrics; j++) {
			const struct metric *metric = &plan->reports[i]->metrics[j];
			const char *absent = metric_derivation(plan, metric, 0).absent;

			EXPECT_EQ(!strstr(variant->lacks, metric->name), !absent)
				TH_LOG("%s: %s", metric->name, absent ?: "present");
		}
	}
}

TEST(x86_names)
{
	struct machine machine = forced("skl");

	EXPECT_EQ(0x08d1, code_on(machine, "MEM_LOAD_RETIRED.L1_MISS").config);
	EXPECT_EQ(0x20008d1, code_on(machine, "mem_load_retired:l1_miss:c=2:u").config);
	EXPECT_NE(NULL, code_on(machine, "offcore_response_0:any_request").absent);
	EXPECT_NE(NULL, code_on(machine, "l1d_cache").absent);
	EXPECT_EQ(-ENOENT, plan_add_events(plan_new(&machine), "mem_load_retired.l1_mis"));
	EXPECT_SAYS(error_message(), "did you mean 'mem_load_retired.l1_miss'");
}

#endif

TEST_HARNESS_MAIN
