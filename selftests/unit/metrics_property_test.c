// SPDX-License-Identifier: GPL-2.0
/* Seeded random formulas, plans and rows. INVPKG_SEED picks other ones. */
#include "metrics_helpers.h"

#define ARRAY_LEN(array)	(sizeof(array) / sizeof((array)[0]))

static unsigned int below(unsigned int limit)
{
	static bool seeded;

	if (!seeded)
		srandom(strtoul(getenv("INVPKG_SEED") ?: "1", NULL, 10));
	seeded = true;
	return random() % limit;
}

/* Prints a formula and returns its value: NaN if absent, by plain C arithmetic. */
static double random_formula(FILE *text, unsigned int depth)
{
	static const char *const leaves[] = { "cycles", "instructions", "0", "2.5", "ld_retired" };
	static const double values[] = { 12, 5, 0, 2.5, NAN };
	unsigned int op = below(6);
	double left, right;

	if (!depth || !below(5)) {
		unsigned int leaf = below(40) ? below(4) : 4;

		fputs(leaves[leaf], text);
		return values[leaf];
	}
	fputs(op == 4 ? "min(" : op == 5 ? "max(" : "(", text);
	left = random_formula(text, depth - 1);
	fputc("+-*/,,"[op], text);
	right = random_formula(text, depth - 1);
	fputc(')', text);
	if (isnan(left) || isnan(right) || (op == 3 && right == 0))
		return NAN;
	if (op >= 4)
		return op == 4 ? fmin(left, right) : fmax(left, right);
	if (op >= 2)
		return op == 2 ? left * right : left / right;
	return op ? left - right : left + right;
}

static struct figure evaluate(const char *formula, struct plan **plan)
{
	struct counts *row;
	struct figure line;
	char text[1024];

	snprintf(text, sizeof(text), "metric x\nformula %s", formula);
	*plan = packed(machine_of("a76"), NULL, write_report(text));
	row = counts_new(*plan);
	fill(row, 0, "cycles", 12, RUN);
	fill(row, 0, "instructions", 5, RUN);
	line = line_of(row, "x", CORE_ALL);
	free(row);
	return line;
}

TEST(formulas_agree_with_c_and_with_their_explanation)
{
	for (unsigned int round = 0; round < 2000; round++) {
		char formula[900] = "";
		FILE *text = fmemopen(formula, sizeof(formula), "w");
		double expected = random_formula(text, 5);
		struct plan *plan, *again;
		struct figure line;

		fclose(text);
		line = evaluate(formula, &plan);
		ASSERT_TRUE(isnan(expected) ? !!line.absent : !line.absent && line.value == expected)
			TH_LOG("%s", formula);
		if (!line.absent) {
			ASSERT_TRUE(evaluate(metric_derivation(plan, plan_find_metric(plan, "x"), 0).formula,
					     &again).value == expected)
				TH_LOG("%s", formula);
			plan_free(again);
		}
		plan_free(plan);
	}
}

static struct plan *random_plan(const struct catalog *cores)
{
	static const char *const reports[] = { "dcache", "tlb", "branch", "eta10", "tlb:u", "default" };
	struct machine machine = {};
	struct plan *plan;

	for (unsigned int i = 1 + below(3); i; i--) {
		require(machine_add_core(&machine, cores->items[below(cores->nr)].name));
		machine.core_types[machine.nr_core_types - 1].counters = 2 + below(6);
	}
	plan = plan_new(&machine);
	for (unsigned int i = below(8); i; i--) {
		char name[16];

		snprintf(name, sizeof(name), "r%x%s", below(0x80), below(4) ? "" : ":k");
		require(plan_add_events(plan, name));
	}
	for (unsigned int i = 1 + below(3); i; i--)
		require(plan_add_reports(plan, reports[below(ARRAY_LEN(reports))]));
	require(plan_pack(plan));
	return plan;
}

static struct counts *random_row(const struct plan *plan)
{
	struct counts *row = counts_new(plan);

	for (unsigned int core = 0; core < plan->machine.nr_core_types; core++) {
		uint64_t run = below(3) ? 1 + below(RUN) : 0;

		for (unsigned int i = 0; run && i < plan->nr_slots; i++)
			*counts_cell(row, i, core) = (struct cell){
				.value = 1 + below(1 << 30), .run = run,
				.counted = plan->slots[i].group ? 1 + run / 3 : run,
			};
	}
	return row;
}

static unsigned int counters_used(const struct plan *plan, unsigned int group, unsigned int core)
{
	unsigned int used = 0;

	for (const struct slot *slot = plan->slots; slot < plan->slots + plan->nr_slots; slot++)
		used += (slot->group == group || slot->group == GROUP_ALWAYS) &&
			slot->event->kind == EVENT_CPU && !slot->event->fixed &&
			!slot->event->code[core].absent;
	return used;
}

static struct plan *restored(const struct plan *plan)
{
	struct plan *copy = plan_new(&plan->machine);

	for (unsigned int i = 0; i < plan->nr_slots; i++)
		require(plan_add_slot(copy, plan->slots[i].event->key, plan->slots[i].group));
	for (unsigned int i = 0; i < plan->nr_reports; i++)
		require(plan_add_reports(copy, plan->reports[i]->name));
	require(plan_bind(copy));
	return copy;
}

static bool same_lines(const struct counts *row, const struct counts *copy)
{
	for (unsigned int i = 0; i < row->plan->nr_reports; i++) {
		const struct report *report = row->plan->reports[i];

		for (unsigned int j = 0; j < report->nr_metrics; j++) {
			struct figure a = metric_evaluate(&report->metrics[j], row, CORE_ALL);
			struct figure b = line_of(copy, report->metrics[j].name, CORE_ALL);

			if (!a.absent != !b.absent || a.value != b.value || a.state != b.state)
				return false;
		}
	}
	return true;
}

TEST(plans_fit_count_everything_and_survive_storage)
{
	struct catalog cores = {};

	require(catalog_add_cores(&cores));
	ASSERT_LE(23, cores.nr);
	for (unsigned int round = 0; round < 200; round++) {
		struct plan *plan = random_plan(&cores), *copy = restored(plan);
		struct counts *row = random_row(plan), *same = counts_dup(row);

		for (unsigned int core = 0; core < plan->machine.nr_core_types; core++)
			for (unsigned int group = 0; group <= plan->nr_groups; group++)
				ASSERT_GE(plan->machine.core_types[core].counters,
					  counters_used(plan, group, core));
		for (unsigned int i = 0; i < plan->nr_events; i++)
			ASSERT_TRUE(plan->events[i]->absent || plan->events[i]->slot >= 0);
		same->plan = copy;
		ASSERT_TRUE(same_lines(row, same))
			TH_LOG("round %u", round);
		free(row);
		free(same);
		plan_free(plan);
		plan_free(copy);
	}
}

TEST(rows_add_and_subtract)
{
	struct plan *plan = packed(machine_of("a53,a72"), NULL, "dcache");

	for (unsigned int round = 0; round < 1000; round++) {
		struct counts *a = random_row(plan), *b = random_row(plan), *sum = counts_dup(a);

		counts_add(sum, b);
		for (unsigned int i = 0; i < plan->nr_events; i++) {
			const struct event *event = plan->events[i];
			struct figure whole = counts_read(sum, event, CORE_ALL);

			ASSERT_TRUE(whole.absent || whole.count == counts_read(a, event, CORE_ALL).count +
								   counts_read(b, event, CORE_ALL).count);
			/* The A53's erratum makes an estimate of a whole count too. */
			ASSERT_TRUE(whole.absent || (whole.state == FIGURE_PARTIAL) ==
				    (whole.coverage < 1 || (event->code[0].caveat && counts_ran_on(sum, 0))));
		}
		counts_subtract(sum, b);
		ASSERT_EQ(0, memcmp(sum, a, counts_size(plan)));
		free(a);
		free(b);
		free(sum);
	}
}

TEST_HARNESS_MAIN
