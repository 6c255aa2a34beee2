// SPDX-License-Identifier: GPL-2.0
/*
 * GPU counting when memory is short.
 *
 * board-all: --kernel debug --icount --memory 768 --gpu t860
 * board-all: --kernel debug --icount --memory 768 --gpu g52
 * board-all: --kernel debug --icount --memory 768 --gpu g57
 */
#include <fcntl.h>

#include "fixture.h"

#define FAILSLAB	"/sys/kernel/debug/failslab/"
#define MIN_FREE	"/proc/sys/vm/min_free_kbytes"
#define KSWAPD		"$(pgrep -x kswapd0)"

static void tune(const char *path, const char *format, long long value)
{
	char text[32];

	snprintf(text, sizeof(text), format, value);
	must(!put_file(path, text));
}

/*
 * Makes one in @interval of the module's own allocations fail. The filter
 * looks only a few frames up, so that panfrost's, on our behalf, mostly work.
 */
static void fail_allocations(unsigned int interval, int times)
{
	FILE *file = fopen("/sys/module/invpkg/sections/.text", "re");
	char text[32];
	long long start;

	must(file && fgets(text, sizeof(text), file));
	fclose(file);
	start = (long long)strtoull(text, NULL, 16);
	tune(FAILSLAB "require-start", "%#llx", start);
	tune(FAILSLAB "require-end", "%#llx",
	     start + file_number("/sys/module/invpkg/coresize", ""));
	tune(FAILSLAB "stacktrace-depth", "%lld", 5);
	tune(FAILSLAB "ignore-gfp-wait", "%lld", 0);
	tune(FAILSLAB "verbose", "%lld", 0);
	tune(FAILSLAB "interval", "%lld", interval);
	tune(FAILSLAB "times", "%lld", times);
	tune(FAILSLAB "probability", "%lld", 100);
}

static void stop_failing(void)
{
	tune(FAILSLAB "probability", "%lld", 0);
	tune(FAILSLAB "interval", "%lld", 1);
}

TEST_F(gpu, a_job_that_cannot_be_tracked_is_flagged)
{
	struct invpkg_session *session = gpu_session(INVPKG_SESSION_GPU_EXCLUSIVE);

	for (unsigned int interval = 1; interval <= 7; interval += 2) {
		struct player *players[] = {
			player_new(load_typical(20, 700)), player_new(load_typical(20, 1100)),
		};

		fail_allocations(interval, -1);
		player_go(players[0]);
		player_go(players[1]);
		player_finish(players[0]);
		player_finish(players[1]);
		stop_failing();
		for (int i = 0; i < 2; i++) {
			struct gpu_tally tally = tally_of(session, players[i]->pid);

			EXPECT_TRUE(tally_is_honest(&tally, players[i]->pid));
			EXPECT_EQ(40U, tally.block.submitted);
			EXPECT_EQ(40U, tally.block.jobs + tally.block.untracked);
			EXPECT_TRUE(player_end(players[i]));
			if (interval == 1)
				EXPECT_NE(0U, tally.block.lost_ns[INVPKG_GPU_LOST_NO_MEMORY]);
		}
	}
	EXPECT_TRUE(session_counts_exactly(session));
}

TEST_F(gpu, a_session_opens_whole_or_not_at_all)
{
	unsigned int refusals = 0;

	for (unsigned int interval = 1; interval <= 16; interval++) {
		struct invpkg_session *session;
		int error;

		fail_allocations(interval, 1);
		error = gpu_session_try(0, &session);
		stop_failing();
		refusals += !!error;
		if (error)
			session = gpu_session(0);
		EXPECT_TRUE(session_counts_exactly(session));
		invpkg_session_close(session);
	}
	EXPECT_NE(0U, refusals);
}

static long long stalls(void)
{
	return file_number("/proc/vmstat", "pgsteal_direct");
}

/* Fills the page cache from a hole in a file, on the CPU where kswapd must wait for it. */
static pid_t start_reader(void)
{
	static char buffer[1 << 20];
	pid_t pid = fork_child();
	int fd;

	if (pid)
		return pid;
	pin_to_cpu(1);
	fd = open("/var", O_RDWR | O_TMPFILE, 0600);
	must(fd >= 0 && !ftruncate(fd, 1LL << 36));
	while (read(fd, buffer, sizeof(buffer)) > 0)
		;
	_exit(1);
}

TEST_F(gpu, the_gate_keeps_moving_under_reclaim)
{
	struct invpkg_session *session = gpu_session(INVPKG_SESSION_GPU_EXCLUSIVE);
	long long reserve = file_number(MIN_FREE, ""), before = stalls();
	struct player *players[] = {
		player_new(load_typical(0, 700)), player_new(load_typical(0, 1100)),
	};
	pid_t reader;

	ASSERT_EQ(0, run_shell("taskset -p 2 " KSWAPD " >/dev/null && chrt --idle -p 0 " KSWAPD));
	reader = start_reader();
	player_go(players[0]);
	player_go(players[1]);
	tune(MIN_FREE, "%lld", file_number("/proc/meminfo", "MemFree:") * 95 / 100);
	EXPECT_TRUE(eventually(stalls() > before + 2000));
	tune(MIN_FREE, "%lld", reserve);
	/* While the reader lives, dropping the caches would follow it to the end of its file. */
	kill_child(reader);
	EXPECT_EQ(0, put_file("/proc/sys/vm/drop_caches", "3"));
	EXPECT_EQ(0, run_shell("chrt --other -p 0 " KSWAPD));
	for (int i = 0; i < 2; i++) {
		struct gpu_tally tally;

		EXPECT_TRUE(player_end(players[i]));
		tally = tally_of(session, players[i]->pid);
		EXPECT_TRUE(tally_is_honest(&tally, players[i]->pid));
		EXPECT_NE(0U, tally.block.counted_ns);
	}
}

TEST_HARNESS_MAIN
