// SPDX-License-Identifier: GPL-2.0
/* Untrusted text and numbers in every format, and results from made-up rows. */
#include <fcntl.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#include "cmd/options.h"
#include "kselftest_harness.h"
#include "output/csv.h"
#include "output/result.h"
#include "output/table.h"
#include "source/rows.h"
#include "util/number.h"
#include "util/text.h"

#define HOSTILE	"=\",\n\033[2J\xff<b>\xc2\x9b"

#define EXPECT_HAS(text, part)	EXPECT_TRUE(has(text, part))

static bool has(const char *text, const char *part)
{
	if (!strstr(text, part))
		fprintf(stderr, "# no '%s' in:\n%s\n", part, text);
	return strstr(text, part);
}

struct page {
	struct output output;
	char *text;
	size_t size;
};

static struct output *open_page(struct page *page, enum output_format format)
{
	page->output = (struct output){ .format = format };
	page->output.file = open_memstream(&page->text, &page->size);
	return &page->output;
}

static const char *read_page(struct page *page)
{
	fclose(page->output.file);
	return page->text;
}

TEST(escaping_leaves_only_what_prints)
{
	static const char *const cases[][2] = {
		{ "plain \"name\"", "plain \"name\"" },
		{ "a\nb\033[2J\177", "a\\x0ab\\x1b[2J\\x7f" },
		{ "caf\xc3\xa9 \xf0\x9f\x90\xa7", "caf\xc3\xa9 \xf0\x9f\x90\xa7" },
		{ "\xc2\x9b", "\\xc2\\x9b" },			/* CSI */
		{ "\xe2\x80\xae", "\\xe2\\x80\\xae" },		/* right-to-left override */
		{ "\xc0\xaf", "\\xc0\\xaf" },			/* overlong */
		{ "\xed\xa0\x80", "\\xed\\xa0\\x80" },		/* a surrogate */
		{ "\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80" },	/* past U+10FFFF */
		{ "cut\xe2\x82", "cut\\xe2\\x82" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char *safe = text_escape(cases[i][0]);

		EXPECT_STREQ(cases[i][1], safe);
		free(safe);
	}
}

TEST(numbers)
{
	char number[NUMBER_LEN];

	EXPECT_STREQ("0", text_count(number, 0));
	EXPECT_STREQ("999", text_count(number, 999));
	EXPECT_STREQ("18,446,744,073,709,551,615", text_count(number, UINT64_MAX));
	EXPECT_STREQ("1,234.500", text_fixed(number, 1234.5, 3));
	EXPECT_STREQ("-123,457", text_fixed(number, -123456.5, 0));
	EXPECT_STREQ("0.00123", text_real(number, 0.001234));
	EXPECT_STREQ("-12.35", text_real(number, -12.346));
	EXPECT_STREQ("123,457", text_real(number, 123456.7));
	EXPECT_STREQ("1e+30", text_real(number, 1e30));
	EXPECT_STREQ("0.0", text_decimal(number, 0));
	EXPECT_STREQ("1.0", text_decimal(number, 1));
	EXPECT_STREQ("0.1", text_decimal(number, 0.1));
	EXPECT_STREQ("0.999999999999", text_decimal(number, 0.999999999999));
	EXPECT_STREQ("1000000000000000", text_decimal(number, 1e15));
}

TEST(decimals_read_back)
{
	char number[NUMBER_LEN];

	srand48(1);
	for (int i = 0; i < 100000; i++) {
		double value = (drand48() - 0.5) * (double)(1ULL << i % 64) / (1 << i % 29);
		double ratio = strtod(text_decimal(number, value), NULL) / value;

		ASSERT_TRUE(ratio > 1 - 1e-13 && ratio < 1 + 1e-13);
	}
}

TEST(csv_holds_no_formula)
{
	static const char *const fields[] = {
		"plain", "a,b", "say \"hi\"", "two\nlines", "=1+1", "+x", "-x", "@x", " =x", "\t=x",
		"a;=x", "\033c", NULL,
	};
	struct page page;
	struct csv csv = { .file = open_page(&page, OUTPUT_CSV)->file };

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		csv_text(&csv, fields[i]);
	csv_real(&csv, -1.5);
	csv_end_row(&csv);
	EXPECT_STREQ("plain,\"a,b\",\"say \"\"hi\"\"\",\"two\nlines\",\"'=1+1\",\"'+x\",\"'-x\",\"'@x\",\"' =x\",\"'\t=x\",\"a;=x\",\"\\x1bc\",,-1.5\n",
		     read_page(&page));
	free(page.text);
}

static const char *small_table(struct page *page, enum output_format format, bool live)
{
	struct table *table = table_new(open_page(page, format));

	if (live)
		table_live(table);
	table_column(table, "COUNT", COLUMN_RIGHT);
	table_column(table, "NONE", COLUMN_OPTIONAL);
	table_column(table, "NAME", 0);
	table_row(table);
	table_count(table, 1000);
	table_text(table, NULL);
	table_text(table, "a\nb");
	table_row(table);
	table_real(table, 0.5);
	table_end(table);
	return read_page(page);
}

TEST(tables)
{
	struct page page;

	EXPECT_HAS(small_table(&page, OUTPUT_TABLE, false), "COUNT  NAME\n1,000  a\\x0ab\n0.500");
	free(page.text);
	EXPECT_STREQ("COUNT  NONE  NAME\n1,000        a\\x0ab\n0.500\n",
		     small_table(&page, OUTPUT_TABLE, true));
	free(page.text);
	EXPECT_STREQ("COUNT,NONE,NAME\n1000,,\"a\nb\"\n0.5,,\n",
		     small_table(&page, OUTPUT_CSV, false));
	free(page.text);
}

TEST(wide_characters_keep_columns_aligned)
{
	struct page page;
	struct table *table = table_new(open_page(&page, OUTPUT_TABLE));

	ASSERT_NE(NULL, setlocale(LC_CTYPE, "C.UTF-8"));
	table_column(table, "NAME", 0);
	table_column(table, "N", COLUMN_RIGHT);
	table_row(table);
	/* Three characters of two columns each, in nine bytes. */
	table_text(table, "\u65e5\u672c\u8a9e");
	table_count(table, 10);
	table_end(table);
	EXPECT_STREQ("NAME     N\n\u65e5\u672c\u8a9e  10\n", read_page(&page));
	free(page.text);
}

TEST(live_rows_print_at_once_and_are_never_cut)
{
	struct page page;
	struct table *table = table_new(open_page(&page, OUTPUT_TABLE));

	table_live(table);
	table_column(table, "N", COLUMN_RIGHT);
	table_width(table, 5);
	table_column(table, "", 0);
	for (uint64_t value = 1000000; value; value /= 1000) {
		table_row(table);
		table_count(table, value);
		table_text(table, value > 1 ? "x" : "");
	}
	fflush(page.output.file);
	EXPECT_STREQ("    N\n1,000,000  x\n1,000  x\n    1\n", page.text);
	table_end(table);
	read_page(&page);
	free(page.text);
}

/* Returns what a terminal of @width columns was sent, in a static buffer. */
static const char *on_terminal(unsigned short width, unsigned int last_flags, const char *last)
{
	int master = posix_openpt(O_RDWR | O_NOCTTY);
	struct winsize window = { .ws_col = width };
	struct output output = {};
	static char text[1024];
	struct table *table;
	size_t used = 0;
	ssize_t size;

	if (master < 0 || unlockpt(master) || ioctl(master, TIOCSWINSZ, &window))
		return "no terminal";
	output.file = fopen(ptsname(master), "w");
	table = table_new(&output);
	table_column(table, "first", COLUMN_RIGHT);
	table_column(table, "second", COLUMN_RIGHT);
	table_column(table, "last", last_flags);
	table_row(table);
	table_count(table, 1000000);
	table_count(table, 2000000);
	table_text(table, last);
	table_end(table);
	fclose(output.file);
	while ((size = read(master, text + used, sizeof(text) - 1 - used)) > 0)
		used += size;
	text[used] = '\0';
	close(master);
	return text;
}

TEST(terminals)
{
	const char *prose = "some words that will not all fit on one line";

	EXPECT_HAS(on_terminal(50, COLUMN_WRAP, prose), "2,000,000  some words that will not all\r\n");
	EXPECT_HAS(on_terminal(30, COLUMN_WRAP, prose), "2,000,000  [1]\r\n  [1] some words that");
	EXPECT_HAS(on_terminal(80, COLUMN_KEY, "name"), "1,000,000  2,000,000  name");
	EXPECT_HAS(on_terminal(20, COLUMN_KEY, "name"), "1,000,000  name\r\n\r\n   second  last\r\n2,000");
}

TEST(names_follow_the_locale)
{
	EXPECT_HAS(on_terminal(80, 0, "a\xc3\xa9z"), "a\\xc3\\xa9z");
	ASSERT_NE(NULL, setlocale(LC_CTYPE, "C.UTF-8"));
	EXPECT_HAS(on_terminal(80, 0, "a\xc3\xa9z\xf4\x8f\xbf\xbf"), "a\xc3\xa9z");
}

/* A process that ran for 1 ms on an A72, which has no dtlb_walk. */
FIXTURE(result) {
	struct plan *plan;
	struct row_map *map;
	struct invpkg_row *row;
	struct counts *counts;
	struct page page;
};

static void set_count(struct _test_data_result *self, const char *name, uint64_t value, uint64_t ns)
{
	for (unsigned int i = 0; i < self->map->nr_events; i++) {
		if (!strcmp(self->map->events[i].name, name))
			invpkg_row_counts(self->row, 0)->event[i] = (struct invpkg_count){ value, ns };
	}
}

FIXTURE_SETUP(result)
{
	struct machine machine = {};

	ASSERT_EQ(0, machine_add_core(&machine, "a72"));
	self->plan = selection_plan(&(struct selection){ .events = "r3,r4:u,dtlb_walk" }, &machine,
				    NULL);
	self->map = row_map_session(self->plan, 0);
	self->counts = counts_new(self->plan);
	self->row = calloc(1, sizeof(*self->row) + INVPKG_COUNTS_SIZE(self->map->nr_events));
	*self->row = (struct invpkg_row){
		.flags = INVPKG_ROW_FINAL, .pid = 12, .tid = 13, .exit_status = 3 << 8,
		.nr_core_types = 1, .nr_events = self->map->nr_events,
		.counts_offset = sizeof(*self->row), .comm = HOSTILE,
	};
	invpkg_row_counts(self->row, 0)->run_ns = 1000000;
	set_count(self, "cycles", 4000, 1000000);
	set_count(self, "instructions", 2000, 1000000);
	set_count(self, "r3", 100, 250000);
	row_to_counts(self->map, self->row, self->counts);
}

FIXTURE_TEARDOWN(result)
{
	free(self->page.text);
	free(self->counts);
	free(self->row);
	row_map_free(self->map);
	plan_free(self->plan);
}

static const char *write_result(struct _test_data_result *self, enum output_format format)
{
	struct result *result = result_begin(open_page(&self->page, format), self->plan, 0);

	result_total(result, HOSTILE, self->counts);
	result_section(result, "processes", "process");
	result_task(result, self->row, self->counts);
	self->row->kind = INVPKG_ROW_THREAD;
	result_task(result, self->row, self->counts);
	result_section(result, "functions", "function");
	result_item(result, &(struct result_item){ .name = HOSTILE }, self->counts);
	result_end(result);
	return read_page(&self->page);
}

static const char *json_at(struct json_object *document, const char *pointer)
{
	struct json_object *value;

	if (json_pointer_get(document, pointer, &value))
		return "missing";
	return value ? json_object_get_string(value) : "null";
}

static bool is_harmless(const char *text)
{
	return !strchr(text, '\033') && !strchr(text, '\xff') && !strstr(text, "\xc2\x9b");
}

TEST_F(result, as_json)
{
	static const char *const expected[][2] = {
		{ "/format", "1" },
		{ "/total/counts/cycles/value", "4000" },
		{ "/total/counts/cycles/coverage", "1.0" },
		{ "/total/counts/r3/value", "100" },
		{ "/total/counts/r3/coverage", "0.25" },
		{ "/total/counts/r3/scaled", "400.0" },
		{ "/total/counts/r4:u/value", "null" },
		{ "/total/counts/dtlb_walk/value", "null" },
		{ "/total/metrics/ipc/value", "0.5" },
		{ "/total/metrics/ipc/estimate", "false" },
		{ "/processes/0/pid", "12" },
		{ "/processes/0/exited", "true" },
		{ "/processes/0/exit_status", "3" },
		{ "/processes/0/comm", "=\",\n\033[2J\xef\xbf\xbd<b>\xc2\x9b" },
		{ "/processes/0/core_types/cortex-a72/counts/cycles/value", "4000" },
		{ "/processes/0/threads/0/tid", "13" },
		{ "/processes/1", "missing" },
		{ "/functions/0/counts/instructions/value", "2000" },
	};
	const char *text = write_result(self, OUTPUT_JSON);
	struct json_tokener *parser = json_tokener_new();
	struct json_object *document;

	EXPECT_TRUE(is_harmless(text));
	json_tokener_set_flags(parser, JSON_TOKENER_STRICT | JSON_TOKENER_VALIDATE_UTF8);
	document = json_tokener_parse_ex(parser, text, -1);
	ASSERT_NE(NULL, document);
	for (size_t i = 0; i < ARRAY_SIZE(expected); i++)
		EXPECT_STREQ(expected[i][1], json_at(document, expected[i][0]));
	EXPECT_HAS(json_at(document, "/total/counts/dtlb_walk/reason"), "Cortex-A72");
	json_object_put(document);
	json_tokener_free(parser);
}

TEST_F(result, as_csv)
{
	const char *text = write_result(self, OUTPUT_CSV);

	EXPECT_TRUE(is_harmless(text));
	EXPECT_HAS(text, ",name,detail,r3,r3 coverage,r4:u,r4:u coverage,dtlb_walk,");
	EXPECT_HAS(text, "\nprocess,,,,12,,0,0,1,\"'=\"\",\n\\x1b[2J\\xff<b>\\xc2\\x9b\",,100,0.25,,,,");
}

TEST_F(result, for_people)
{
	const char *text = write_result(self, OUTPUT_TABLE);

	EXPECT_TRUE(is_harmless(text));
	EXPECT_HAS(text, "  =\",\\x0a\\x1b[2J\\xff<b>\\xc2\\x9b");
	EXPECT_HAS(text, "~400");
	EXPECT_HAS(text, "coverage 25.0%, scaled from 100");
	EXPECT_HAS(text, "had its counter");
}

/* 2, 4, 4, 4, 5, 5, 7 and 9 have a mean of 5 and a sample variance of 32/7. */
TEST_F(result, spread)
{
	static const unsigned int values[] = { 2, 4, 4, 4, 5, 5, 7, 9, 5 };
	struct counts *runs[ARRAY_SIZE(values)];
	struct result *result;

	for (size_t i = 0; i < ARRAY_SIZE(values); i++) {
		runs[i] = counts_new(self->plan);
		set_count(self, "cycles", values[i], 1000000);
		row_to_counts(self->map, self->row, runs[i]);
	}
	for (enum output_format format = OUTPUT_TABLE; format <= OUTPUT_JSON; format++) {
		free(self->page.text);
		result = result_begin(open_page(&self->page, format), self->plan, 0);
		result_mean(result, "", runs[8], runs, 8);
		result_end(result);
		read_page(&self->page);
		EXPECT_HAS(self->page.text, format ? "\"stddev\":2.1380899" : "+- 15.12%");
	}
	for (size_t i = 0; i < ARRAY_SIZE(values); i++)
		free(runs[i]);
}

TEST_F(result, another_base_set_is_absent)
{
	self->row->generation = 7;
	row_to_counts(self->map, self->row, self->counts);
	EXPECT_STREQ("the base set changed",
		     counts_read(self->counts, plan_find_event(self->plan, "cycles"), CORE_ALL).absent);
}

TEST_HARNESS_MAIN
