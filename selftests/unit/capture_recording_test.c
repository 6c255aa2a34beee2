// SPDX-License-Identifier: GPL-2.0
/* What is written to a recording is what its queries give. */
#include <math.h>
#include <sys/resource.h>

#include "capture_example.h"
#include "kselftest_harness.h"

FIXTURE(file) {
	char path[32];
	struct capture *capture;
};

FIXTURE_SETUP(file)
{
	strcpy(self->path, "/tmp/recording-XXXXXX");
	ASSERT_EQ(0, close(mkstemp(self->path)));
	ASSERT_EQ(0, write_example(self->path, NULL));
	self->capture = capture_open(self->path, NULL);
	ASSERT_NE(NULL, self->capture);
}

FIXTURE_TEARDOWN(file)
{
	capture_close(self->capture);
	unlink(self->path);
}

static struct figure reading_of(const struct counts *counts, const char *key)
{
	return counts_read(counts, plan_find_event(counts->plan, key), CORE_ALL);
}

static struct figure row_reading(struct capture_table *table, size_t row, const char *key)
{
	return reading_of(capture_row_counts(table, &table->rows[row]), key);
}

static uint64_t game_instructions(uint64_t from, uint64_t to)
{
	return (to - from) * 1000 + (from + to - 1) * (to - from) / 2;
}

TEST_F(file, processes_and_threads_have_their_sums)
{
	struct capture_table *table = capture_query(self->capture, NULL, BY_PROCESS);
	struct figure misses;

	EXPECT_EQ(NULL, self->capture->cut_short);
	ASSERT_EQ(2, table->nr_rows);
	EXPECT_STREQ("game", table->rows[0].name);
	EXPECT_EQ(game_instructions(0, 600), row_reading(table, 0, "instructions").count);
	EXPECT_EQ(game_instructions(0, 600) + 700, reading_of(table->total, "instructions").count);
	misses = row_reading(table, 1, "l1d_cache_refill");
	EXPECT_TRUE(misses.count == 100 && misses.coverage == 0.5);
	EXPECT_STREQ("not its turn", misses.note);

	table = capture_query(self->capture, &(struct capture_window){ .process = TOOL }, BY_THREAD);
	ASSERT_EQ(2, table->nr_rows);
	EXPECT_EQ(300, row_reading(table, 0, "instructions").count);
	EXPECT_STREQ("not its turn", row_reading(table, 0, "l1d_cache_refill").absent);
	EXPECT_EQ(400, row_reading(table, 1, "instructions").count);
}

/* Batches end at 250 and 500 ms, so these mix their sums with their intervals. */
TEST_F(file, every_window_is_exact)
{
	static const uint64_t edges[] = { 0, 1, 249, 250, 251, 499, 500, 599, 600 };

	for (size_t a = 0; a < ARRAY_SIZE(edges); a++) {
		for (size_t b = a + 1; b < ARRAY_SIZE(edges); b++) {
			struct capture_window window = { edges[a] * MS, edges[b] * MS, GAME, false, 0 };
			struct capture_table *table = capture_query(self->capture, &window, BY_TOTAL);

			EXPECT_EQ(game_instructions(edges[a], edges[b]),
				  reading_of(table->total, "instructions").count);
			EXPECT_TRUE(table->from_ns == window.from_ns && table->to_ns == window.to_ns);
			capture_table_free(table);
		}
	}
}

static int check_point(const struct capture_point *point, void *data)
{
	uint64_t *count = data;

	if (point->task->id != GAME)
		return 0;
	++*count;
	return reading_of(point->counts, "instructions").count !=
	       game_instructions(point->start_ns / MS, point->end_ns / MS);
}

TEST_F(file, the_timeline_is_exact_at_every_step)
{
	static const uint64_t steps[][2] = { { 0, 600 }, { 7, 86 }, { 250, 3 }, { 300, 2 }, { 1000, 1 } };

	for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
		uint64_t count = 0;

		EXPECT_EQ(0, capture_timeline(self->capture, NULL, BY_PROCESS, steps[i][0] * MS,
					      check_point, &count));
		EXPECT_EQ(steps[i][1], count);
	}
}

TEST_F(file, samples_are_weighed_by_period_and_coverage)
{
	struct capture_table *table = capture_query(self->capture, NULL, BY_FUNCTION);
	struct figure hot = row_reading(table, 0, "l1d_cache_refill");

	/* No instruction was sampled, and nothing of the tool. */
	ASSERT_EQ(3, table->nr_rows);
	EXPECT_STREQ("hot", table->rows[0].name);
	EXPECT_TRUE(hot.samples == 600 && hot.count == 60000 && hot.state == FIGURE_PARTIAL);
	EXPECT_TRUE(hot.coverage == 0.25 && hot.value == 240000);
	EXPECT_NE(NULL, row_reading(table, 0, "instructions").absent);

	table = capture_query(self->capture, &(struct capture_window){ .to_ns = 100 * MS }, BY_LINE);
	ASSERT_EQ(3, table->nr_rows);
	EXPECT_STREQ("game.c:30", table->rows[1].name);
	EXPECT_EQ(10, table->rows[1].samples);
	table = capture_query(self->capture, NULL, BY_MODULE);
	ASSERT_EQ(2, table->nr_rows);
	EXPECT_EQ(660, table->rows[0].samples);
}

static int check_stack(const struct capture_stack *stack, void *data)
{
	*(uint64_t *)data += stack->value;
	if (!stack->samples)
		return strcmp(stack->frames[0]->module, NOT_SAMPLED) != 0;
	return stack->depth != 2 || strcmp(stack->frames[1]->function, "main") != 0;
}

TEST_F(file, stacks_have_their_callers)
{
	const struct event *misses = plan_find_event(self->capture->sampled_plan, "l1d_cache_refill");
	uint64_t sum = 0;

	EXPECT_EQ(0, capture_stacks(self->capture, NULL, misses, check_stack, &sum));
	/* The game's 660 samples at a quarter of the time, and the tool's 100 misses at a half. */
	EXPECT_EQ(660 * 100 * 4 + 100 * 2, sum);
}

TEST_F(file, regions_include_what_they_nest)
{
	struct capture_table *table = capture_query(self->capture, NULL, BY_REGION);

	ASSERT_EQ(2, table->nr_rows);
	EXPECT_TRUE(table->rows[0].calls == 100 && table->rows[0].time_ns == 500 * MS + 4950 * US);
	EXPECT_EQ(500000, row_reading(table, 0, "instructions").count);
	EXPECT_EQ(1100, row_reading(table, 1, "instructions").count);

	/* hot() five times a frame, and cold() always: no multiple of 10 is 6n + 5. */
	table = capture_query(self->capture, NULL, BY_SAMPLED_REGION);
	ASSERT_EQ(2, table->nr_rows);
	EXPECT_EQ(500 + 60, table->rows[0].samples);
	EXPECT_EQ(100, table->rows[1].samples);
}

TEST_F(file, frames_and_sensors_are_summarised)
{
	struct capture_frames frames;
	struct capture_level level;

	ASSERT_EQ(0, capture_frames(self->capture, NULL, &frames));
	EXPECT_EQ(100, frames.count);
	EXPECT_EQ(5 * MS + 49500, frames.median_ns);
	EXPECT_EQ(5 * MS + 98 * US, frames.p99_ns);
	ASSERT_EQ(0, capture_levels(self->capture, NULL, &level));
	EXPECT_TRUE(level.min == 1 && level.mean == 2.5 && level.max == 4);
}

static uint64_t extra_misses;

/* Makes the game's count of misses 264,000 + extra_misses, and has ten more samples in cold(). */
static void add_misses(struct writer *writer)
{
	struct counts *counts = counts_new(example_plan(3, 2));

	*counts_cell(counts, MISSES, 0) = whole_cell(extra_misses);
	writer_point(writer, GAME, counts);
	for (int i = 0; i < 10; i++)
		writer_sample(writer, &(struct sample){ 0, GAME_MAIN, MISSES, 0, 3 });
}

static struct capture_table *game_with_misses(const char *path, uint64_t extra)
{
	extra_misses = extra;
	if (write_example(path, add_misses))
		return NULL;
	return capture_query(capture_open(path, NULL), &(struct capture_window){ .process = GAME },
			     BY_FUNCTION);
}

TEST_F(file, what_was_not_sampled_has_a_row)
{
	/* The samples stand for 268,000 of a million. */
	struct capture_table *table = game_with_misses(self->path, 736000);

	ASSERT_EQ(3, table->nr_rows);
	EXPECT_STREQ("[not sampled]", table->rows[2].name);
	EXPECT_EQ(732000, row_reading(table, 2, "l1d_cache_refill").value);
	EXPECT_EQ(game_instructions(0, 600), row_reading(table, 2, "instructions").count);
	EXPECT_EQ(240000, row_reading(table, 0, "l1d_cache_refill").value);
	EXPECT_EQ(1000000, llround(reading_of(table->total, "l1d_cache_refill").value));
	EXPECT_EQ(67, llround(1000 * capture_sampled_share(table, MISSES)));
}

TEST_F(file, rows_do_not_exceed_an_exact_count)
{
	struct capture_table *table = game_with_misses(self->path, 0);
	double sum = 0;

	for (size_t i = 0; i < table->nr_rows; i++)
		sum += row_reading(table, i, "l1d_cache_refill").value;
	EXPECT_EQ(264000, llround(sum));
	EXPECT_EQ(264000 * 600 / 670, (uint64_t)row_reading(table, 0, "l1d_cache_refill").value);
}

static void throttle(struct writer *writer)
{
	struct plan *plan = example_plan(3, 2);
	struct counts *counts = counts_new(plan);

	/* With the 264,000 that it has, ten times what the samples stand for. */
	*counts_cell(counts, MISSES, 0) = whole_cell(660000 - 264000);
	writer_point(writer, GAME, counts);
	writer_gap(writer, &(struct capture_gap){ GAP_THROTTLED, 0, MS, 1 });
}

TEST_F(file, throttling_lowers_coverage_to_what_was_seen)
{
	struct figure hot;

	ASSERT_EQ(0, write_example(self->path, throttle));
	hot = row_reading(capture_query(capture_open(self->path, NULL), NULL, BY_FUNCTION), 0,
			  "l1d_cache_refill");
	EXPECT_TRUE(hot.value > 599999 && hot.value < 600001);
}

TEST_F(file, it_is_not_overwritten_unasked)
{
	struct writer_plans plans = { .counted = example_plan(3, 2) };

	EXPECT_EQ(NULL, writer_create(self->path, false, &example_header, &plans));
	EXPECT_EQ(600 * MS, capture_open(self->path, NULL)->duration_ns);
}

static void add_and_die(struct writer *writer)
{
	writer_commit(writer);
	writer_interval(writer, 700 * MS);
	raise(SIGKILL);
}

TEST_F(file, a_killed_writer_leaves_its_last_commit)
{
	struct capture *capture;

	unlink(self->path);
	if (!fork())
		_exit(write_example(self->path, add_and_die));
	wait(NULL);
	capture = capture_open(self->path, NULL);
	ASSERT_NE(NULL, capture);
	EXPECT_NE(NULL, strstr(capture->notes[0], "killed"));
	EXPECT_EQ(600 * MS, capture->duration_ns);
	EXPECT_STREQ("hot", capture_query(capture, NULL, BY_FUNCTION)->rows[0].name);
}

static void fill_the_disk(struct writer *writer)
{
	signal(SIGXFSZ, SIG_IGN);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 300000, RLIM_INFINITY });
	while (!writer_commit(writer))
		for (int i = 0; i < 10000; i++)
			writer_sample(writer, &(struct sample){ 0, GAME_MAIN, MISSES, 0, 2 });
}

TEST_F(file, a_failed_write_is_explained)
{
	struct capture *capture;
	int status;

	unlink(self->path);
	if (!fork())
		_exit(!write_example(self->path, fill_the_disk));
	wait(&status);
	EXPECT_EQ(0, status);
	capture = capture_open(self->path, NULL);
	ASSERT_NE(NULL, capture);
	EXPECT_EQ(NULL, strstr(capture->cut_short, "killed"));
	EXPECT_EQ(660, capture->nr_samples % 10000);
}

TEST_HARNESS_MAIN
