// SPDX-License-Identifier: GPL-2.0
/* What the recorder reads: this program's own symbols, sysfs and the feed. */
#include <inttypes.h>

#include "capture_example.h"
#include "kselftest_harness.h"

#include "capture/sample/locator.h"
#include "capture/record/regions.h"
#include "capture/record/sensors.h"
#include "lib/feed.h"
#include "lib/process.h"

FIXTURE(dir) {
	char path[32];
	struct plan *plan;
	struct writer *writer;
};

FIXTURE_SETUP(dir)
{
	strcpy(self->path, "/tmp/sources-XXXXXX");
	ASSERT_NE(NULL, mkdtemp(self->path));
	ASSERT_EQ(0, chdir(self->path));
	self->plan = example_plan(1, 1);
	self->writer = writer_create("out", false, &example_header,
				     &(struct writer_plans){ self->plan, self->plan, self->plan });
	ASSERT_NE(NULL, self->writer);
	writer_interval(self->writer, MS);
}

FIXTURE_TEARDOWN(dir)
{
	run_shell("rm -r %s", self->path);
}

static const int marker_line = __LINE__ + 3;

static noinline int marker(void)
{ return marker_line; }

static void sample_at(struct writer *writer, struct locator *locator, pid_t pid, uintptr_t address,
		      unsigned int times)
{
	struct sample sample = { .stack = locator_stack(locator, 0, pid, address) };

	while (times--)
		writer_sample(writer, &sample);
}

static struct capture_table *query(const char *symbols, enum capture_by by)
{
	struct capture *capture = capture_open("out", NULL);

	capture->symbols = symbols;
	return capture_query(capture, NULL, by);
}

TEST_F(dir, addresses_get_their_function_and_line)
{
	struct locator *locator = locator_new(self->writer, NULL, false);
	struct capture_table *table;

	if (!SYMBOLS_AVAILABLE)
		SKIP(return, "built without libdw");
	locator_read_maps(locator, getpid());
	locator_fork(locator, getpid(), 1);
	sample_at(self->writer, locator, 1, (uintptr_t)marker, 3);
	sample_at(self->writer, locator, 1, (uintptr_t)getppid + 1, 2);
	locator_forget(locator, 1);
	sample_at(self->writer, locator, 1, (uintptr_t)marker, 1);
	locator_finish(locator);
	ASSERT_EQ(0, writer_close(self->writer, NULL));

	table = query(NULL, BY_LINE);
	ASSERT_EQ(3, table->nr_rows);
	EXPECT_STREQ("marker", table->rows[0].location.function);
	EXPECT_EQ(marker(), table->rows[0].location.line);
	EXPECT_STREQ("getppid", table->rows[1].location.function);
	EXPECT_NE(NULL, strstr(table->rows[1].location.module, "libc"));
	EXPECT_STREQ("[unknown]", table->rows[2].location.module);
}

TEST_F(dir, no_mapping_is_trusted_after_records_were_lost)
{
	struct locator *locator = locator_new(self->writer, NULL, false);
	uint64_t lost_ns = now_ns();
	struct capture_table *table;

	if (!SYMBOLS_AVAILABLE)
		SKIP(return, "built without libdw");
	locator_map(locator, getpid(), &(struct mapping){ 0, UINT64_MAX, 0, "/old", "", .inode = 1 });
	locator_lose_track(locator, lost_ns);
	locator_set_time(locator, lost_ns - 1);
	sample_at(self->writer, locator, getpid(), (uintptr_t)marker, 1);
	/* A lost record may have undone this one. */
	locator_map(locator, getpid(), &(struct mapping){ 0, UINT64_MAX, 0, "/gap", "", .inode = 2 });
	/* This is after the gap, but before /proc was read. */
	locator_set_time(locator, lost_ns);
	sample_at(self->writer, locator, getpid(), (uintptr_t)marker, 2);
	locator_set_time(locator, now_ns() + MS);
	sample_at(self->writer, locator, getpid(), (uintptr_t)marker, 4);
	locator_finish(locator);
	ASSERT_EQ(0, writer_close(self->writer, NULL));
	table = query(NULL, BY_FUNCTION);
	ASSERT_EQ(2, table->nr_rows);
	EXPECT_STREQ("marker", table->rows[0].name);
	EXPECT_EQ(4, table->rows[0].samples);
	EXPECT_STREQ("[lost]", table->rows[1].location.module);
	EXPECT_EQ(3, table->rows[1].samples);
}

TEST_F(dir, a_reused_pid_belongs_to_whoever_had_it_then)
{
	struct task first = { .id = 1, .process_id = 1,
			      .row = { .kind = INVPKG_ROW_PROCESS, .pid = 7, .start_ns = 10 } };
	struct task second = { .id = 2, .process_id = 2,
			      .row = { .kind = INVPKG_ROW_PROCESS, .pid = 7, .start_ns = 20 } };
	struct task_table tasks = {};
	unsigned int later = task_table_update(&tasks, self->writer, &second, 30);
	unsigned int earlier = task_table_update(&tasks, self->writer, &first, 30);

	first.row.flags = INVPKG_ROW_FINAL;
	task_table_update(&tasks, self->writer, &first, 40);
	EXPECT_EQ(0, task_table_find(&tasks, 7, 7, 9));
	EXPECT_EQ(earlier, task_table_find(&tasks, 7, 7, 19));
	EXPECT_EQ(later, task_table_find(&tasks, 7, 7, 20));
	EXPECT_EQ(0, task_table_take_ended(&tasks));
	task_table_free(&tasks);
	writer_abandon(self->writer);
}

/* Our own text mapping, as if it came from another file. */
static void map_self_from(struct locator *locator, const char *path)
{
	struct mapping mapping = { .path = path, .build_id = "", .time_ns = now_ns() };
	FILE *maps = fopen("/proc/self/maps", "re");
	struct stat status = {};

	while (fscanf(maps, "%" SCNx64 "-%" SCNx64 " %*s %" SCNx64 "%*[^\n]", &mapping.start,
		      &mapping.end, &mapping.offset) == 3 && mapping.end <= (uintptr_t)marker)
		;
	fclose(maps);
	stat(path, &status);
	mapping.inode = status.st_ino;
	locator_map(locator, 1, &mapping);
}

TEST_F(dir, a_stripped_file_gets_no_name_until_its_original_is_given)
{
	struct locator *locator = locator_new(self->writer, NULL, false);

	if (!SYMBOLS_AVAILABLE)
		SKIP(return, "built without libdw");
	ASSERT_EQ(0, run_shell("mkdir debug && cp /proc/%d/exe debug/app && strip -o app debug/app",
			       getpid()));
	map_self_from(locator, realpath("app", NULL));
	ASSERT_EQ(0, unlink("app"));
	sample_at(self->writer, locator, 1, (uintptr_t)marker, 1);
	locator_finish(locator);
	ASSERT_EQ(0, writer_close(self->writer, NULL));

	EXPECT_STREQ("[unknown]", query(NULL, BY_FUNCTION)->rows[0].name);
	EXPECT_STREQ("[unknown]", query("/bin/sh", BY_FUNCTION)->rows[0].name);
	EXPECT_STREQ("marker", query("debug", BY_FUNCTION)->rows[0].name);
	EXPECT_EQ(marker(), query("debug/app", BY_LINE)->rows[0].location.line);
}

TEST_F(dir, a_new_mapping_hides_part_of_an_old_one)
{
	struct locator *locator = locator_new(self->writer, NULL, false);
	struct capture_table *table;

	locator_map(locator, 1, &(struct mapping){ 0x1000, 0x9000, 0, "/old", "", .inode = 1 });
	locator_map(locator, 1, &(struct mapping){ 0x3000, 0x5000, 0x100, "/new", "", .inode = 2 });
	sample_at(self->writer, locator, 1, 0x2fff, 3);
	sample_at(self->writer, locator, 1, 0x3000, 2);
	sample_at(self->writer, locator, 1, 0x5000, 1);
	locator_finish(locator);
	ASSERT_EQ(0, writer_close(self->writer, NULL));

	table = query(NULL, BY_LINE);
	ASSERT_EQ(3, table->nr_rows);
	EXPECT_STREQ("old+0x1fff", table->rows[0].name);
	EXPECT_STREQ("new+0x100", table->rows[1].name);
	EXPECT_STREQ("old+0x4000", table->rows[2].name);
}

static void put(const char *path, const char *text)
{
	run_shell("mkdir -p \"$(dirname %s)\" && echo '%s' > %s", path, text, path);
}

TEST_F(dir, sensors_are_named_and_scaled)
{
	static const struct {
		struct capture_sensor sensor;
		double mean;
	} expected[] = {
		{ { SENSOR_CPU_FREQUENCY, "cpu 4 5" }, 1.8e9 },
		{ { SENSOR_FREQUENCY, "dmc" }, 8e8 },
		{ { SENSOR_GPU_FREQUENCY, "ff9a.gpu" }, 6e8 },
		{ { SENSOR_TEMPERATURE, "soc" }, -4.5 },
		{ { SENSOR_POWER, "ina226 VDD_GPU" }, 1.25 },
		{ { SENSOR_POWER, "ina226 energy1" }, 6 },
	};
	struct capture_level levels[ARRAY_SIZE(expected)];
	struct capture *capture;
	struct sensors sensors;

	put("devices/system/cpu/cpufreq/policy4/scaling_cur_freq", "1800000");
	put("devices/system/cpu/cpufreq/policy4/related_cpus", "4 5");
	put("class/devfreq/dmc/cur_freq", "800000000");
	put("class/devfreq/ff9a.gpu/cur_freq", "600000000");
	put("class/thermal/thermal_zone0/temp", "-4500");
	put("class/thermal/thermal_zone0/type", "soc");
	put("class/hwmon/hwmon0/name", "ina226");
	put("class/hwmon/hwmon0/temp1_input", "1");
	put("class/hwmon/hwmon0/power1_input", "1250000");
	put("class/hwmon/hwmon0/power1_label", "VDD_GPU");
	put("class/hwmon/hwmon0/energy1_input", "1000000");
	sensors_open(&sensors, self->writer, ".", "ff9a.gpu");
	sensors_read(&sensors, 0);
	put("class/hwmon/hwmon0/energy1_input", "4000000");
	put("class/devfreq/dmc/cur_freq", "<unknown>");
	sensors_read(&sensors, 500 * MS);
	ASSERT_EQ(0, writer_close(self->writer, NULL));

	capture = capture_open("out", NULL);
	ASSERT_EQ(ARRAY_SIZE(expected), capture->nr_sensors);
	ASSERT_EQ(0, capture_levels(capture, NULL, levels));
	for (size_t i = 0; i < ARRAY_SIZE(expected); i++) {
		double ratio = levels[i].mean / expected[i].mean;

		EXPECT_STREQ(expected[i].sensor.name, capture->sensors[i].name);
		EXPECT_EQ(expected[i].sensor.kind, capture->sensors[i].kind);
		EXPECT_TRUE(ratio > 0.999999 && ratio < 1.000001);
	}
}

TEST_F(dir, the_feed_counts_what_overflows_it_and_keeps_open_regions)
{
	struct task_table tasks = {};
	struct capture_table *table;
	struct feed_ring *ring;
	struct regions regions;

	ASSERT_EQ(0, regions_open(&regions, self->plan, NULL));
	ring = invpkg_feed_claim();
	ASSERT_NE(NULL, ring);
	invpkg_feed_enter(ring, "open");
	invpkg_feed_enter(ring, "step");
	invpkg_feed_enter(ring, "step");
	invpkg_feed_leave(ring, (uint64_t[]){ 1 });
	invpkg_feed_leave(ring, (uint64_t[]){ 2 });
	for (int i = 0; i < FEED_SPANS + 3; i++) {
		invpkg_feed_enter(ring, "step");
		invpkg_feed_leave(ring, (uint64_t[]){ 2 });
	}
	regions_drain(&regions, self->writer, &tasks, now_ns(), true);
	ASSERT_EQ(0, writer_close(self->writer, NULL));

	table = query(NULL, BY_REGION);
	ASSERT_EQ(2, table->nr_rows);
	EXPECT_STREQ("open", table->rows[0].name);
	EXPECT_EQ(FEED_SPANS, table->rows[1].calls);
	/* The inner of the first two is in the outer already. */
	EXPECT_EQ(2 * (FEED_SPANS - 1), capture_row_counts(table, &table->rows[1])->cells[0].value);
	EXPECT_EQ(5, table->capture->gaps[0].count);
}

TEST_HARNESS_MAIN
