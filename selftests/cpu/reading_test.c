// SPDX-License-Identifier: GPL-2.0
/*
 * The text device and netlink give what the ioctl gives.
 *
 * board: --icount --idle --big-little
 * board: --kernel 6.12 --icount --big-little
 */
#include <sys/socket.h>

#include "cpu/fixture.h"
#include "lib/crowd.h"
#include "lib/genl.h"

MODULE_FIXTURE(text, KNOWN_BASE);

static char text[1 << 18];

static void read_text(size_t chunk)
{
	int fd = dev_open();
	size_t size = 0;
	ssize_t got;

	while ((got = read(fd, text + size, chunk)) > 0) {
		size += got;
		must(size + chunk < sizeof(text));
	}
	must(!got);
	text[size] = '\0';
	close(fd);
}

static int count_lines(pid_t pid, const char **last)
{
	int count = 0;

	for (const char *line = text; *line; line = strchr(line, '\n') + 1) {
		if (!pid || strtol(line, NULL, 10) == pid) {
			*last = line;
			count++;
		}
	}
	return count;
}

/* The word of @line that stands under @heading. */
static const char *text_field(const char *line, const char *heading)
{
	static char word[64];
	const char *header = text;
	char name[64];
	int skip[2];

	do {
		must(sscanf(header, "%63s%n", name, &skip[0]) == 1);
		must(sscanf(line, "%63s%n", word, &skip[1]) == 1);
		/* With several core types, take the first one's column. */
		if (strstr(name, "@0"))
			*strchr(name, '@') = '\0';
		header += skip[0];
		line += skip[1];
		must(header <= strchr(text, '\n'));
	} while (strcasecmp(name, heading));
	return word;
}

TEST_F(text, has_a_header_and_a_line_for_each_process)
{
	struct runner runner = runner_start(0);
	const char *line = NULL;

	ASSERT_EQ(0, load_module(KNOWN_BASE));
	crowd_start(100, CROWD_PROCESSES);
	runner_run(runner, MILLION);

	for (size_t chunk = 7; chunk < 100000; chunk *= 100) {
		read_text(chunk);
		EXPECT_LT(dev_info().nr_processes - 10, count_lines(0, &line));
		ASSERT_EQ(1, count_lines(runner.pid, &line));
		EXPECT_BETWEEN(MILLION, MILLION + SLACK,
			       strtoll(text_field(line, "instructions:u"), NULL, 10));
		EXPECT_STREQ("reading_test", text_field(line, "comm"));
	}
}

TEST_F(text, absent_is_not_zero)
{
	const char *line = NULL;

	ASSERT_EQ(0, set_base_events("cycles,r3f"));
	read_text(4096);
	ASSERT_EQ(1, count_lines(getpid(), &line));
	EXPECT_STREQ("-", text_field(line, "r3f"));
}

TEST_F(text, name_cannot_forge_a_line_or_reach_the_terminal)
{
	const char *line = NULL;

	ASSERT_EQ(0, prctl(PR_SET_NAME, "\n99999 \033[2J\r\x9b"));
	read_text(4096);
	EXPECT_EQ(1, count_lines(getpid(), &line));
	EXPECT_EQ(0, count_lines(99999, &line));
	EXPECT_EQ(NULL, strpbrk(text, "\033\r\x9b"));
}

MODULE_FIXTURE(netlink, KNOWN_BASE);

static const struct invpkg_row *dumped_row(struct invpkg_rows *rows, unsigned int kind, pid_t pid)
{
	const struct invpkg_row *row = NULL;

	while ((row = invpkg_rows_next(rows, row)) && (row->kind != kind || row->pid != pid))
		;
	must(row);
	return row;
}

TEST_F(netlink, dump_equals_the_ioctl)
{
	struct runner runner = runner_start(cpu_count() - 1);
	pid_t crowd = crowd_start(300, CROWD_THREADS);
	const struct invpkg_row *dumped = NULL, *row;
	struct invpkg_rows *rows = NULL;
	struct reading reading = { 0 };
	int threads = 0;

	runner_run(runner, MILLION);
	/* A stop is reported before the task leaves its CPU, and its row grows until then. */
	ASSERT_TRUE(eventually(process_number(runner.pid, "syscall", "running") < 0));
	ASSERT_EQ(0, invpkg_dump(0, INVPKG_READ_THREADS, &rows));
	ASSERT_EQ(0, dev_read_base(0, 0, &reading));

	/* They take several datagrams. */
	while ((dumped = invpkg_rows_next(rows, dumped)))
		threads += dumped->kind == INVPKG_ROW_THREAD && dumped->pid == crowd;
	EXPECT_EQ(301, threads);
	EXPECT_LT(0, tally_row(dumped_row(rows, INVPKG_ROW_IDLE, 0), 0).run_ns);

	row = dev_row(&reading, INVPKG_ROW_PROCESS, runner.pid);
	dumped = dumped_row(rows, INVPKG_ROW_PROCESS, runner.pid);
	ASSERT_EQ(row->size, dumped->size);
	EXPECT_EQ(0, memcmp(row, dumped, row->size));

	ASSERT_EQ(0, invpkg_dump(runner.pid, 0, &rows));
	dumped = invpkg_rows_next(rows, NULL);
	ASSERT_NE(NULL, dumped);
	EXPECT_EQ(runner.pid, dumped->pid);
	EXPECT_EQ(NULL, invpkg_rows_next(rows, dumped));
}

static int drain(struct invpkg_watch *watch, int *all)
{
	const struct invpkg_row *row;
	int children = 0;

	while ((row = listener_next(watch, 0))) {
		children += row->ppid == getpid();
		++*all;
	}
	return children;
}

TEST_F(netlink, slow_listener_learns_how_many_it_lost)
{
	struct invpkg_watch *quick = listener_open(), *slow = listener_open();
	int to_quick = 0, to_slow = 0, children = 0, least = 1;
	const int count = 300;

	ASSERT_EQ(0, setsockopt(invpkg_watch_fd(slow), SOL_SOCKET, SO_RCVBUF, &least, sizeof(least)));
	for (int i = 0; i < count / 10; i++) {
		spawn_and_reap(10);
		children += drain(quick, &to_quick);
	}
	EXPECT_TRUE(eventually((children += drain(quick, &to_quick)) == count));
	EXPECT_EQ(0, invpkg_watch_lost(quick));

	/* No further exit is needed to bring the news. */
	EXPECT_TRUE(eventually((drain(quick, &to_quick), drain(slow, &to_slow),
				to_slow + invpkg_watch_lost(slow) == to_quick))) {
		TH_LOG("%d sent, %d received, %" PRIu64 " lost", to_quick, to_slow,
		       invpkg_watch_lost(slow));
	}
	EXPECT_LT(0, invpkg_watch_lost(slow));
	listener_find(slow, spawn_loop(1000));
}

TEST_F(netlink, unsubscribing_first_sends_what_has_ended)
{
	struct invpkg_watch *watch = listener_open();
	int all = 0;

	spawn_and_reap(20);
	ASSERT_EQ(0, invpkg_watch_stop(watch));
	spawn_and_reap(5);
	EXPECT_EQ(20, drain(watch, &all));
}

TEST_F(netlink, subscribers_are_limited_and_closing_makes_room)
{
	static struct bare_socket bare;
	int first = -1;

	for (int i = 0; i < INVPKG_MAX_SUBSCRIBERS; i++) {
		bare_open(&bare);
		ASSERT_EQ(0, bare_request(&bare, INVPKG_CMD_SUBSCRIBE, 0, NULL, 0));
		first = i ? first : bare.fd;
	}
	bare_open(&bare);
	EXPECT_GT(0, bare_request(&bare, INVPKG_CMD_SUBSCRIBE, 0, NULL, 0));
	close(first);
	EXPECT_TRUE(eventually(!bare_request(&bare, INVPKG_CMD_SUBSCRIBE, 0, NULL, 0)));
}

TEST_HARNESS_MAIN
