// SPDX-License-Identifier: GPL-2.0
/*
 * Jobs and latency, which are counted always, and life beside the driver.
 *
 * board-all: --kernel 6.12 --icount --gpu g52
 * board: --kernel debug --icount --gpu t860
 * board-all: --kernel debug --icount --gpu g52
 * board-all: --kernel debug --icount --gpu g57
 * board-all: --kernel 6.1 --icount --gpu g57-2l2
 * board-all: --kernel latest --icount --gpu g57,aarch64=on
 * board-all: --kernel rt --icount --gpu t860
 */
#include "fixture.h"

static struct gpu_tally only_row(struct invpkg_rows *rows)
{
	struct gpu_tally tally = tally_of_row(invpkg_rows_next(rows, NULL));

	invpkg_rows_free(rows);
	return tally;
}

static struct gpu_tally by_device(pid_t pid)
{
	struct invpkg_rows *rows = NULL;
	struct invpkg *device;

	must(!invpkg_open(&device) && !invpkg_read(device, pid, 0, &rows));
	invpkg_close(device);
	return only_row(rows);
}

static struct gpu_tally by_netlink(pid_t pid)
{
	struct invpkg_rows *rows = NULL;

	must(!invpkg_dump(pid, 0, &rows));
	return only_row(rows);
}

static struct gpu_tally final_record(struct invpkg_watch *watch, pid_t pid)
{
	const struct invpkg_row *row;

	must(eventually(!invpkg_watch_next(watch, &row) && row->pid == pid));
	return tally_of_row(row);
}

/* Runs a new player of @frames jobs, and returns how many the module saw. */
static uint64_t jobs_seen_of(unsigned long frames)
{
	struct player *player = player_new(load_of(frames, gpu_pass_typical(0, 100)));
	uint64_t jobs;

	player_go(player);
	player_finish(player);
	jobs = by_device(player->pid).block.jobs;
	must(player_end(player));
	return jobs;
}

TEST_F(gpu, are_counted_per_process_with_no_session)
{
	struct player *slow = player_new(load_of(7, gpu_pass_typical(0, 3000)));
	struct player *fast = player_new(load_typical(20, 200));
	struct invpkg_gpu_block block;
	struct invpkg_watch *watch;

	ASSERT_EQ(0, invpkg_watch_open(&watch));
	player_go(slow);
	player_go(fast);
	player_finish(slow);
	player_finish(fast);
	block = by_device(slow->pid).block;
	EXPECT_EQ(7U, block.submitted);
	EXPECT_EQ(7U, block.jobs);
	EXPECT_EQ(0U, block.failed);
	EXPECT_GE(block.latency_ns, 7 * 3000000U);
	EXPECT_LE(block.latency_ns, slow->result.seconds * 1e9);
	EXPECT_EQ(0U, block.own_offset);
	EXPECT_EQ(block.latency_ns, by_netlink(slow->pid).block.latency_ns);
	EXPECT_EQ(40U, by_netlink(fast->pid).block.jobs);
	EXPECT_EQ(0U, by_device(getpid()).block.submitted);
	EXPECT_TRUE(player_end(slow));
	EXPECT_EQ(7U, final_record(watch, slow->pid).block.jobs);
	EXPECT_TRUE(player_end(fast));
	EXPECT_EQ(0U, model_log()->dumps);
	EXPECT_EQ(0U, model_account(MALI_OWNER_NONE)->chains);
}

TEST_F(gpu, a_hung_job_ends_as_failed)
{
	struct player *player = player_new(load_of(1, (struct gpu_pass){ .hangs = true }));

	player_go(player);
	player_finish(player);
	EXPECT_EQ(1U, by_device(player->pid).block.jobs);
	EXPECT_EQ(1U, by_device(player->pid).block.failed);
	EXPECT_TRUE(player_end(player));
}

TEST_F(gpu, unit_counters_reach_the_device_and_netlink)
{
	struct invpkg_session *session = gpu_session(0);
	struct player *player = player_new(load_typical(10, 500));
	struct invpkg_watch *watch;
	struct gpu_tally tally;

	ASSERT_EQ(0, invpkg_watch_open(&watch));
	player_go(player);
	player_finish(player);
	tally = by_netlink(player->pid);
	EXPECT_TRUE(tally_is_exact(&tally, player->pid));
	tally = by_device(player->pid);
	EXPECT_TRUE(tally_is_exact(&tally, player->pid));
	EXPECT_TRUE(player_end(player));
	tally = final_record(watch, player->pid);
	EXPECT_TRUE(tally_is_exact(&tally, player->pid));
	invpkg_session_close(session);
}

/* The final record goes out with no reading before it to fetch the counts. */
TEST_F(gpu, a_final_record_has_the_last_counts)
{
	struct invpkg_watch *watch;
	struct gpu_load load = load_typical(3, 500);
	struct gpu_client client;
	struct gpu_tally tally;
	pid_t pid;

	gpu_session(0);
	ASSERT_EQ(0, invpkg_watch_open(&watch));
	pid = fork_child();
	if (!pid) {
		gpu_client_open(&client, GPU_CANARY_SIZE);
		gpu_load_run(&client, &load);
		_exit(0);
	}
	ASSERT_EQ(0, wait_child(pid));
	tally = final_record(watch, pid);
	EXPECT_TRUE(tally_is_exact(&tally, pid));
}

TEST_F(gpu, loading_and_reading_touch_no_register)
{
	ASSERT_EQ(0, unload_module());
	driver_power_cycle();
	model_clear_log();
	ASSERT_EQ(0, load_module(""));
	by_device(getpid());
	ASSERT_EQ(0, unload_module());
	EXPECT_EQ(0U, model_log()->accesses);
}

TEST_F(gpu, the_driver_may_load_after_us_and_is_never_pinned)
{
	invpkg_session_close(gpu_session(0));
	ASSERT_TRUE(eventually(!file_number("/sys/module/panfrost/refcnt", "")));
	ASSERT_EQ(0, run_shell("rmmod panfrost && rmmod gpu_sched"));
	EXPECT_EQ(INVPKG_GPU_ABSENT_NO_DRIVER, gpu_info().absent);
	EXPECT_EQ(0, load_module(""));
	ASSERT_EQ(0, run_shell("modprobe panfrost"));
	EXPECT_EQ(9U, jobs_seen_of(9));
	ASSERT_EQ(0, run_shell("rmmod panfrost && rmmod gpu_sched && modprobe panfrost"));
	EXPECT_EQ(4U, jobs_seen_of(4));
	EXPECT_TRUE(session_counts_exactly(gpu_session(0)));
}

TEST_F(gpu, the_driver_may_be_unbound_while_idle)
{
	struct invpkg_session *session;

	EXPECT_EQ(3U, jobs_seen_of(3));
	ASSERT_EQ(0, put_file(DRIVER_SYSFS "/unbind", DRIVER_DEVICE));
	EXPECT_EQ(-ENODEV, gpu_session_try(0, &session));
	EXPECT_EQ(INVPKG_GPU_ABSENT_NO_DRIVER, gpu_info().absent);
	ASSERT_EQ(0, put_file(DRIVER_SYSFS "/bind", DRIVER_DEVICE));
	EXPECT_EQ(5U, jobs_seen_of(5));
}

TEST_F(gpu, the_driver_may_be_unbound_under_an_idle_session)
{
	struct invpkg_session *session = gpu_session(0);
	struct player *player;
	struct gpu_tally tally;

	EXPECT_TRUE(session_counts_exactly(session));
	driver_rebind();
	player = player_new(load_typical(5, 500));
	player_go(player);
	EXPECT_TRUE(player_end(player));
	tally = tally_of(session, player->pid);
	EXPECT_TRUE(tally_is_honest(&tally, player->pid));
	invpkg_session_close(session);
	EXPECT_TRUE(session_counts_exactly(gpu_session(0)));
}

TEST_F(gpu, the_module_and_sessions_come_and_go_under_load)
{
	struct player *players[] = {
		player_new(load_typical(0, 2000)), player_new(load_typical(0, 3000)),
	};

	player_go(players[0]);
	player_go(players[1]);
	for (int i = 0; i < (full_size() ? 20 : 3); i++) {
		struct invpkg_session *session;

		ASSERT_EQ(0, load_module(""));
		session = gpu_session(INVPKG_SESSION_GPU_EXCLUSIVE);
		EXPECT_TRUE(session_counts_exactly(session));
		invpkg_session_close(session);
	}
	EXPECT_TRUE(player_end(players[0]));
	EXPECT_TRUE(player_end(players[1]));
}

TEST_HARNESS_MAIN
