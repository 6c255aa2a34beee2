// SPDX-License-Identifier: GPL-2.0
/* What others do to a recording's file while it is written, and what a failure leaves. */
#include <sqlite3.h>
#include <sys/resource.h>

#include "capture_example.h"
#include "kselftest_harness.h"

FIXTURE(live) {
	char directory[32];
	struct writer_plans plans;
	struct writer *writer;
};

/* "dir/run" is being recorded, and has committed 1 ms. */
FIXTURE_SETUP(live)
{
	strcpy(self->directory, "/tmp/recording-XXXXXX");
	ASSERT_NE(NULL, mkdtemp(self->directory));
	ASSERT_EQ(0, chdir(self->directory) || mkdir("dir", 0700));
	self->plans.counted = example_plan(3, 2);
	self->writer = writer_create("dir/run", false, &example_header, &self->plans);
	ASSERT_NE(NULL, self->writer);
	writer_interval(self->writer, MS);
	ASSERT_EQ(0, writer_commit(self->writer));
}

FIXTURE_TEARDOWN(live)
{
	char command[64];

	snprintf(command, sizeof(command), "rm -r %s", self->directory);
	EXPECT_EQ(0, system(command));
}

static uint64_t duration_of(const char *path)
{
	struct capture *capture = capture_open(path, NULL);
	uint64_t ns = capture ? capture->duration_ns : 0;

	capture_close(capture);
	return ns;
}

static int end_at(struct writer *writer, uint64_t end_ns)
{
	writer_interval(writer, end_ns);
	return writer_close(writer, NULL);
}

static ino_t inode_of(const char *path)
{
	struct stat status = {};

	stat(path, &status);
	return status.st_ino;
}

static sqlite3 *hold(const char *path, const char *sql)
{
	sqlite3 *db;

	return sqlite3_open(path, &db) || sqlite3_exec(db, sql, NULL, NULL, NULL) ? NULL : db;
}

TEST_F(live, our_reader_holds_up_no_commit)
{
	struct capture *reader = capture_open("dir/run", NULL);
	ino_t inode = inode_of("dir/run");

	ASSERT_NE(NULL, reader);
	EXPECT_NE(NULL, strstr(reader->cut_short, "still running"));
	EXPECT_EQ(0, end_at(self->writer, 2 * MS));
	EXPECT_EQ(2 * MS, duration_of("dir/run"));
	EXPECT_EQ(inode, inode_of("dir/run"));
	EXPECT_EQ(MS, capture_query(reader, NULL, BY_TOTAL)->to_ns);
}

TEST_F(live, another_reader_may_stay_for_ever)
{
	ASSERT_NE(NULL, hold("dir/run", "BEGIN; SELECT * FROM meta"));
	writer_interval(self->writer, 2 * MS);
	EXPECT_EQ(0, writer_begin_commit(self->writer));
	EXPECT_EQ(0, end_at(self->writer, 3 * MS));
	EXPECT_EQ(3 * MS, duration_of("dir/run"));
}

TEST_F(live, another_writer_is_named_as_the_cause)
{
	ASSERT_NE(NULL, hold("dir/run", "BEGIN; DELETE FROM meta"));
	EXPECT_NE(0, end_at(self->writer, 2 * MS));
	EXPECT_NE(NULL, strstr(error_message(), "locked by another program"));
}

TEST_F(live, it_can_be_renamed)
{
	ASSERT_EQ(0, rename("dir/run", "dir/other"));
	writer_interval(self->writer, 2 * MS);
	EXPECT_EQ(0, writer_commit(self->writer));
	ASSERT_EQ(0, rename("dir", "moved"));
	EXPECT_EQ(0, end_at(self->writer, 3 * MS));
	EXPECT_EQ(3 * MS, duration_of("moved/other"));
	EXPECT_EQ(0, inode_of("moved/run"));
}

TEST_F(live, it_outlasts_a_move_to_another_file_system)
{
	ASSERT_EQ(0, unlink("dir/run"));
	EXPECT_EQ(0, end_at(self->writer, 2 * MS));
	EXPECT_EQ(2 * MS, duration_of("dir/run"));
}

TEST_F(live, it_is_not_replaced)
{
	EXPECT_EQ(NULL, writer_create("dir/run", true, &example_header, &self->plans));
	EXPECT_NE(NULL, strstr(error_message(), "still being recorded"));
}

TEST_F(live, a_replacement_that_fails_leaves_both)
{
	struct writer *writer;

	ASSERT_EQ(0, end_at(self->writer, 2 * MS));
	writer = writer_create("dir/run", true, &example_header, &self->plans);
	writer_interval(writer, 5 * MS);
	ASSERT_EQ(0, writer_commit(writer));
	EXPECT_EQ(2 * MS, duration_of("dir/run.old"));

	signal(SIGXFSZ, SIG_IGN);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 200000, RLIM_INFINITY });
	for (int i = 0; i < 20000; i++)
		writer_note(writer, "Twenty thousand of these do not fit.");
	EXPECT_EQ(-EFBIG, writer_close(writer, NULL));
	EXPECT_EQ(2 * MS, duration_of("dir/run"));
	EXPECT_EQ(5 * MS, duration_of("dir/run.partial"));
	EXPECT_STREQ("The recording was cut short: File too large.",
		     capture_open("dir/run.partial", NULL)->cut_short);
}

TEST_F(live, a_replacement_that_succeeds_leaves_one)
{
	ASSERT_EQ(0, end_at(self->writer, 2 * MS));
	EXPECT_EQ(0, end_at(writer_create("dir/run", true, &example_header, &self->plans), 5 * MS));
	EXPECT_EQ(5 * MS, duration_of("dir/run"));
	EXPECT_EQ(0, unlink("dir/run") || rmdir("dir"));
}

TEST_HARNESS_MAIN
