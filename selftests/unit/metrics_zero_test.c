// SPDX-License-Identifier: GPL-2.0
/* A ratio that has nothing to divide by says so in users' words. */
#include "metrics/hwtable.h"
#include "metrics/program.h"
#include "metrics_helpers.h"

/* Returns how many of the metric's divisors hold an event, and fails if a reason quotes one. */
static unsigned int check_divisors(struct __test_metadata *_metadata, const struct metric *metric)
{
	const struct binding *binding = metric->bindings;
	unsigned int count = 0;

	for (const struct program *p = binding->programs; p < binding->programs + binding->nr_programs; p++) {
		for (const struct node *node = p->nodes; node < p->nodes + p->nr_nodes; node++) {
			if (node->op != OP_DIVIDE || node[-1].op == OP_NUMBER)
				continue;
			count++;
			EXPECT_FALSE(strstr(node->text, " is 0"))
				TH_LOG("%s: %s", metric->name, node->text);
		}
	}
	return count;
}

static void check_reports(struct __test_metadata *_metadata, struct machine machine, const char *reports)
{
	struct plan *plan = packed(machine, NULL, reports);
	unsigned int count = 0;

	for (unsigned int i = 0; i < plan->nr_reports; i++)
		for (unsigned int j = 0; j < plan->reports[i]->nr_metrics; j++)
			count += check_divisors(_metadata, &plan->reports[i]->metrics[j]);
	EXPECT_LT(0U, count);
	plan_free(plan);
}

TEST(no_built_in_ratio_quotes_its_formula)
{
	for (enum hw_kind kind = 0; kind < NR_HW_KINDS; kind++) {
		const struct hwtables *all = hwtables_get(kind);

		for (const struct hwtable *table = all->tables; table < all->tables + all->nr; table++) {
			struct machine machine;

			if (!table->nr_models)
				continue;
			machine = machine_of(kind == HW_CORE ? table->models->name : "a76");
			require(kind == HW_GPU ? machine_set_gpu(&machine, table->models->name) : 0);
			check_reports(_metadata, machine, kind == HW_GPU ? "gpu" :
				      "default,branch,dcache,eta10,icache,memory,opmix,tlb,topdown");
		}
	}
}

TEST(only_a_whole_count_says_that_nothing_happened)
{
	struct counts *row = counts_new(packed(machine_of("a72"), NULL,
					       write_report("empty none at all\nmetric x\nformula r3 / r4")));

	fill(row, 0, "r3", 0, RUN);
	fill(row, 0, "r4", 0, RUN);
	EXPECT_SAYS(line_of(row, "x", CORE_ALL).absent, "none at all");
	row->sampled = true;
	EXPECT_SAYS(line_of(row, "x", CORE_ALL).absent, "too few samples");
	row->sampled = false;
	*cell_of(row, 0, "r4") = (struct cell){ .counted = RUN / 4, .run = RUN, .reason = REASON_TURNS };
	EXPECT_SAYS(line_of(row, "x", CORE_ALL).absent, "in its turns");
}

TEST_HARNESS_MAIN
