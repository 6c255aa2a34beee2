// SPDX-License-Identifier: GPL-2.0
/* The standard error of counts that took turns, and of formulas over them. */
#include "metrics_helpers.h"

#define EXPECT_CLOSE(expected, actual)	EXPECT_GT(1e-9, fabs((expected) - (actual)))

/* A quarter of the run, so the scaled count's variance is 12 times @variance. */
static struct cell quarter(uint64_t value, uint64_t variance)
{
	return (struct cell){
		.value = value, .counted = RUN / 4, .run = RUN, .variance = variance,
		.reason = REASON_TURNS,
	};
}

TEST(a_count_has_the_error_of_a_sample)
{
	struct counts *row = counts_new(packed(machine_of("a72"), "r3,r4,r5,r10", NULL));

	*cell_of(row, 0, "r3") = quarter(100, 300);
	*cell_of(row, 0, "r4") = quarter(75, 0);
	*cell_of(row, 0, "r5") = quarter(0, 0);
	*cell_of(row, 0, "r10") = (struct cell){ .value = 9, .counted = RUN, .run = RUN, .variance = 4 };

	EXPECT_CLOSE(60, reading_of(row, "r3", CORE_ALL).error);
	/* Even the steadiest count is taken to vary as random events do. */
	EXPECT_CLOSE(30, reading_of(row, "r4", CORE_ALL).error);
	EXPECT_CLOSE(sqrt(12), reading_of(row, "r5", CORE_ALL).error);
	EXPECT_SAYS(reading_of(row, "r5", CORE_ALL).note, "not a true 0");
	EXPECT_CLOSE(0, reading_of(row, "r10", CORE_ALL).error);
}

TEST(variances_add_and_subtract)
{
	struct counts *row = counts_new(packed(machine_of("a72"), "r3", NULL)), *sum;

	*cell_of(row, 0, "r3") = quarter(100, 300);
	sum = counts_dup(row);
	for (int i = 0; i < 4; i++)
		counts_add(sum, row);
	counts_subtract(sum, row);
	EXPECT_CLOSE(120, reading_of(sum, "r3", CORE_ALL).error);
}

TEST(a_core_type_that_had_no_turn_is_all_in_doubt)
{
	struct counts *row = counts_new(packed(machine_of("a53,a72"), "r3", NULL));

	*cell_of(row, 0, "r3") = quarter(20, 300);
	*cell_of(row, 1, "r3") = (struct cell){ .run = RUN, .reason = REASON_TURNS };
	/* 60 on the first, and all 80 that are put down to the second. */
	EXPECT_CLOSE(100, reading_of(row, "r3", CORE_ALL).error);
	EXPECT_SAYS(reading_of(row, "r3", 1).absent, "its turn did not come");
}

/* The metric with @formula, where r3 is 2,000 +- 600 and r4 is 2,000 +- 1,200. */
static struct figure line_with(const char *formula)
{
	struct counts *row;
	char text[80];

	snprintf(text, sizeof(text), "metric x\nformula %s", formula);
	row = counts_new(packed(machine_of("a72"), NULL, write_report(text)));
	*cell_of(row, 0, "r3") = quarter(500, 30000);
	*cell_of(row, 0, "r4") = quarter(500, 120000);
	return line_of(row, "x", CORE_ALL);
}

TEST(a_formula_carries_its_terms_errors)
{
	EXPECT_CLOSE(hypot(1200, 1200), line_with("2 * r3 - r4").error);
	EXPECT_CLOSE(hypot(30, 60), line_with("100 * r3 / r4").error);
}

/* r3 is 2,000 +- 600, so a bound of 1,000 is within three errors and one of 100 is not. */
TEST(chance_marks_an_estimate_but_not_what_rests_on_it)
{
	const char *path = write_report("metric a\nmost 1000\nformula r3\nmetric b\nformula 2 * a\n"
					"metric c\nmost 100\nformula r3\nmetric d\nformula 2 * c");
	struct counts *row = counts_new(packed(machine_of("a72"), NULL, path));

	*cell_of(row, 0, "r3") = quarter(500, 30000);
	EXPECT_SAYS(line_of(row, "a", CORE_ALL).impossible, "a is above 1000");
	EXPECT_FALSE(line_of(row, "b", CORE_ALL).impossible);
	EXPECT_SAYS(line_of(row, "d", CORE_ALL).impossible, "c is above 100");
}

/* Two equal counts that were each divided at an interval's ends can differ by one. */
TEST(rounding_does_not_put_a_part_above_its_whole)
{
	const char *path = write_report("metric a\nis amount\nformula r3\nmetric b\nis amount\nmost a\nformula r4");
	struct counts *row = counts_new(packed(machine_of("a72"), NULL, path));

	fill(row, 0, "r3", 500000, RUN);
	fill(row, 0, "r4", 500001, RUN);
	EXPECT_FALSE(line_of(row, "b", CORE_ALL).impossible);
	fill(row, 0, "r4", 500009, RUN);
	EXPECT_SAYS(line_of(row, "b", CORE_ALL).impossible, "b is above a");
}

TEST_HARNESS_MAIN
