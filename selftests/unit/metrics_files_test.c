// SPDX-License-Identifier: GPL-2.0
/* Report files as users write them: right, oddly saved, and wrong. */
#include "metrics/datafile.h"
#include "metrics_helpers.h"

static const char *error_of(const char *path)
{
	struct machine machine = machine_of("a76");
	struct plan *plan = plan_new(&machine);

	return plan_add_reports(plan, path) || plan_pack(plan) ? error_message() : NULL;
}

#define EXPECT_REFUSED(text, why)	EXPECT_SAYS(error_of(write_report(text)), why)

/* The metric "x" where cycles is 12 and branch-misses is 3. */
static struct figure x_of(const char *path)
{
	struct counts *row = counts_new(packed(machine_of("a76"), "branch-misses", path));

	fill(row, 0, "cycles", 12, RUN);
	fill(row, 0, "branch-misses", 3, RUN);
	return line_of(row, "x", CORE_ALL);
}

#define FORMULA(text)	x_of(write_report("metric x\nformula " text))

static char *repeated(const char *head, const char *part, unsigned int times, const char *tail)
{
	char *text = malloc(strlen(head) + times * strlen(part) + strlen(tail) + 1);
	char *end = stpcpy(text, head);

	while (times--)
		end = stpcpy(end, part);
	stpcpy(end, tail);
	return text;
}

TEST(arithmetic)
{
	EXPECT_VALUE(14, FORMULA("2 + 3 * 4"));
	EXPECT_VALUE(5, FORMULA("cycles - 4 - 3"));
	EXPECT_VALUE(2, FORMULA("cycles / 3 / 2"));
	EXPECT_VALUE(-6, FORMULA("cycles * -0.5"));
	EXPECT_VALUE(9, FORMULA("cycles-branch-misses"));
	EXPECT_VALUE(3, FORMULA("min(cycles, 7, br_mis_pred)"));
	EXPECT_VALUE(12, FORMULA("MAX(1, Cycles, 2)"));
	EXPECT_VALUE(12, FORMULA("first(ld_retired, uops_issued.any, cycles, 5)"));
	EXPECT_VALUE(2, FORMULA("(cycles >= 12) + (cycles > 12) + (1 + 1 <= 2) + (3 < 2)"));
	EXPECT_SAYS(FORMULA("1 / (cycles - 12)").absent, "cycles - 12 is 0");
	EXPECT_SAYS(FORMULA("0 * ld_retired").absent, "has no ld_retired");
}

TEST(estimates_carry_through)
{
	struct figure line = x_of(write_report("define y = cycles\nestimate a guess\nmetric x\nformula y * 2"));

	EXPECT_VALUE(24, line);
	EXPECT_TRUE(line.state == FIGURE_PARTIAL);
	EXPECT_SAYS(line.note, "a guess");
}

TEST(as_people_save_them)
{
	static const char wide[] = "\xff\xfem\0e\0t\0r\0i\0c\0 \0x\0\n\0f\0o\0r\0m\0u\0l\0a\0 \0\x37\0";

	EXPECT_VALUE(12, x_of(write_report("\xef\xbb\xbfMETRIC X \r\n\r\n\tFormula\tcycles # all\r\n")));
	EXPECT_VALUE(12, x_of(write_report("metric x\r\302\240formula cycles\r")));
	EXPECT_VALUE(7, x_of(write_bytes(wide, sizeof(wide) - 1)));
}

TEST(faults_get_their_line_and_cause)
{
	EXPECT_REFUSED("", "no 'metric' line");
	EXPECT_REFUSED("\r\n\r\nmetrc x", ":3: unknown keyword 'metrc'; the nearest is 'metric'");
	EXPECT_REFUSED("formula 1", ":1: this belongs under a 'metric' line");
	EXPECT_REFUSED("metric x\nnote hello", ":2: this belongs under a 'formula'");
	EXPECT_REFUSED("metric x\nmetric y\nformula 1", ":1: 'x' has no formula");
	EXPECT_REFUSED("metric x\nformula 1\nmetric X", ":3: 'x' is defined twice");
	EXPECT_REFUSED("metric x y", ":1: unexpected 'y'");
	EXPECT_REFUSED("metric a\"b", ":1: 'a\"b' is not a name");
	EXPECT_REFUSED("metric x\nformula (1 + 2", ":2: expected ')'");
	EXPECT_REFUSED("metric x\nformula 1 +", ":2: expected a number");
	EXPECT_REFUSED("metric x\nformula 1,5 * cycles", ":2: expected an operator at ',5");
	EXPECT_REFUSED("metric x\nformula sqrt(2)", ":2: unknown function 'sqrt'");
	EXPECT_REFUSED("metric x\nformula 1\nformula l1d_cach", ":3: unknown name 'l1d_cach'; did you mean 'l1d_cache'");
	EXPECT_REFUSED("metric x\nformula x + 1", ":2: 'x' is used before it is defined");
	EXPECT_REFUSED("metric v\ncase a = 1\nmetric x\nformula v", ":4: 'v' is a verdict");
	EXPECT_REFUSED("metric x\ntitle \033[2J", ":2: a control character");
	EXPECT_REFUSED("metric x\ntitle caf\xe9\n", ":2: not UTF-8");
	EXPECT_REFUSED("show dcache.nothing", ":1: the report 'dcache' has no metric");
	EXPECT_SAYS(error_of("dcahce"), "did you mean 'dcache'");
	EXPECT_SAYS(error_of("./none.report"), "No such file");
}

TEST(limits)
{
	EXPECT_EQ(NULL, error_of(write_report(repeated("metric x\nformula 1", "+1", 63, ""))));
	EXPECT_REFUSED(repeated("metric x\nformula 1", "+1", 64, ""), "at most 128 numbers");
	EXPECT_REFUSED(repeated("metric x\nformula ", "-", 900, "1"), "at most 128 numbers");
	EXPECT_REFUSED(repeated("metric x\nformula ", "(", 17, "1"), "at most 16 levels");
	EXPECT_REFUSED(repeated("metric x\nformula ", "9", 400, ""), "too many digits");
	EXPECT_REFUSED(repeated("title ", "a", 1000, ""), ":1: a line has at most 1000");
	EXPECT_REFUSED(repeated("", "\n", DATAFILE_MAX_SIZE + 1, ""), "larger than 256 KiB");
	EXPECT_SAYS(error_of("/dev/zero"), "larger than 256 KiB");
	EXPECT_REFUSED("define a = 1+1+1+1+1+1+1+1\ndefine b = a+a+a+a+a+a+a+a\n"
		       "metric x\nformula b+b+b+b+b", ":4: with its names replaced");
}

TEST(a_name_keeps_one_meaning)
{
	char *list = repeated("default,dcache,", write_report("metric ipc\nformula 1\n"
							      "metric l1_mpki\nformula 2"), 1, "");
	struct counts *row = counts_new(packed(machine_of("a76"), NULL, list));

	free(list);
	EXPECT_VALUE(1, line_of(row, "ipc", CORE_ALL));
	EXPECT_NE(NULL, plan_find_metric(row->plan, "default.ipc"));
	EXPECT_SAYS(row->plan->reports[2]->metrics[1].name, ".l1_mpki");
}

TEST_HARNESS_MAIN
