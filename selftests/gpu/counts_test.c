// SPDX-License-Identifier: GPL-2.0
/*
 * Unit counters per process, against the model's log.
 *
 * board-all: --kernel 6.12 --icount --gpu t860
 * board-all: --kernel 6.12 --icount --gpu g52
 * board: --kernel 6.12 --icount --gpu g57
 * board: --kernel debug --icount --gpu t860
 * board-all: --kernel debug --icount --gpu g52
 * board-all: --kernel debug --icount --gpu g57
 * board-all: --kernel 6.1 --icount --gpu g57-2l2
 * board-all: --kernel latest --icount --gpu g57,aarch64=on
 * board-all: --kernel rt --icount --gpu t860
 * board-all: --kernel 6.12 --icount --gpu g57-mp2,coherent=on
 * board-all: --kernel 6.12 --icount --gpu g52-4as
 */
#include <sys/param.h>
#include <sys/stat.h>

#include "fixture.h"

#define MS		1000000ULL
#define CROWD		12
#define CORE_ACTIVE	MALI_COUNTER(MALI_SHADER, 26)

/* Only with --icount does the guest's clock ignore the host's load. */
static bool clock_is_steady(void)
{
	return strstr(getenv("INVPKG_BOARD") ?: "", "--icount");
}

static bool is_exact(struct invpkg_session *session, pid_t pid)
{
	struct gpu_tally tally = tally_of(session, pid);

	return tally_is_exact(&tally, pid);
}

/* Starts them together, with different costs, and waits for them all. */
static void run_crowd(struct player **players, int n, uint64_t us)
{
	for (int i = 0; i < n; i++)
		players[i] = player_new(load_typical(120 / n, us + 37ULL * i));
	for (int i = 0; i < n; i++)
		player_go(players[i]);
	for (int i = 0; i < n; i++)
		must(player_end(players[i]));
}

TEST_F(gpu, the_topology_and_clock_are_recorded)
{
	const struct gpu_shape *shape = model_shape();
	struct invpkg_gpu_info info;

	gpu_session(0);
	info = gpu_info();
	EXPECT_EQ(INVPKG_GPU_PRESENT, info.absent);
	EXPECT_EQ(shape->product, info.product_id);
	EXPECT_EQ(shape->cores, info.core_mask);
	EXPECT_EQ(__builtin_popcount(shape->cores), (int)info.cores);
	EXPECT_EQ(shape->slices, info.l2_slices);
	EXPECT_EQ(shape->bus_bytes, info.bus_bytes);
	EXPECT_EQ(shape->spaces, info.address_spaces);
	EXPECT_EQ(500000000U, info.clock_hz);
	EXPECT_STREQ("panfrost", info.driver);
}

TEST_F(gpu, one_process_is_exact_and_our_own_jobs_are_nobodys)
{
	struct invpkg_session *session = gpu_session(0);
	struct gpu_pass pass = gpu_pass_typical(1, 200);
	struct player *player;
	struct gpu_tally tally;

	pass.chain = 5;
	player = player_new(load_of(10, pass));
	player_go(player);
	EXPECT_TRUE(player_end(player));
	tally = tally_of(session, player->pid);
	EXPECT_TRUE(tally_is_exact(&tally, player->pid));
	EXPECT_EQ(10U, tally.block.jobs);
	EXPECT_EQ(50U, tally.own[MALI_JS_JOBS(1)]);
	EXPECT_EQ(0U, tally.own[MALI_JS_JOBS(0)]);
	EXPECT_EQ(50U * 200 * MALI_CYCLES_PER_US, tally.own[MALI_GPU_ACTIVE]);
	EXPECT_NE(0U, model_account(MALI_OWNER_NONE)->chains);
	tally = tally_of(session, getpid());
	EXPECT_EQ(0U, tally.block.submitted);
	EXPECT_EQ(0U, tally.own[MALI_JS_JOBS(1)]);
}

TEST_F(gpu, sums_go_past_32_bits)
{
	struct invpkg_session *session = gpu_session(0);
	struct gpu_pass pass = { .us = 100, .cost[MALI_COST_CORE] = 3000000000 };
	uint64_t cores = __builtin_popcount(model_shape()->cores);
	struct gpu_client client;

	gpu_client_open(&client, GPU_CANARY_SIZE);
	for (uint64_t jobs = 1; jobs <= 3; jobs++) {
		gpu_pass_submit(&client, &pass, 1);
		gpu_client_finish(&client);
		EXPECT_EQ(jobs * cores * 3000000000, tally_of(session, getpid()).own[CORE_ACTIVE]);
	}
	EXPECT_TRUE(is_exact(session, getpid()));
}

TEST_F(gpu, exclusive_two_and_twelve_processes_are_exact)
{
	struct invpkg_session *session = gpu_session(INVPKG_SESSION_GPU_EXCLUSIVE);
	struct player *players[CROWD];

	for (int n = 2; n <= CROWD; n += CROWD - 2) {
		run_crowd(players, n, 500);
		for (int i = 0; i < n; i++)
			EXPECT_TRUE(is_exact(session, players[i]->pid));
		EXPECT_NE(0U, tally_of(session, players[1]->pid).block.held_ns);
	}
}

TEST_F(gpu, exclusive_is_exact_among_twelve_that_nobody_measures)
{
	struct invpkg_session *session;
	struct player *others[CROWD];

	for (int i = 0; i < CROWD; i++) {
		others[i] = player_new(load_typical(0, 2000));
		player_go(others[i]);
	}
	session = gpu_session(INVPKG_SESSION_GPU_EXCLUSIVE);
	EXPECT_TRUE(session_counts_exactly(session));
	for (int i = 0; i < CROWD; i++)
		EXPECT_TRUE(player_end(others[i]));
}

static pid_t start_mesa(const char *ready, const char *width)
{
	pid_t pid = fork_child();

	if (!pid) {
		execlp("gpu-gl", "gpu-gl", "--quiet", "--frames", "20", "--width", width,
		       "--ready", ready, "--wait", "go", NULL);
		_exit(127);
	}
	must(eventually(!access(ready, F_OK)));
	return pid;
}

TEST_F(gpu, exclusive_two_mesa_programs_are_exact)
{
	struct invpkg_session *session = gpu_session(INVPKG_SESSION_GPU_EXCLUSIVE);
	uint64_t task_pixels = 32 * 32;
	char directory[] = "/tmp/mesa-XXXXXX";
	pid_t pids[2];

	ASSERT_TRUE(mkdtemp(directory) && !chdir(directory));
	pids[0] = start_mesa("a", "640");
	pids[1] = start_mesa("b", "1280");
	gpu_rendezvous("go", NULL);
	for (unsigned int i = 0; i < 2; i++) {
		EXPECT_EQ(0, wait_child(pids[i]));
		EXPECT_TRUE(is_exact(session, pids[i]));
		EXPECT_EQ(20 * 640 * 480 * (i + 1) / task_pixels,
			  tally_of(session, pids[i]).own[MALI_JS_TASKS(0)]);
	}
	EXPECT_NE(0U, tally_of(session, 0).block.held_jobs);
	run_shell("rm -r %s", directory);
}

TEST_F(gpu, two_processes_on_one_file_stay_apart)
{
	struct invpkg_session *session = gpu_session(INVPKG_SESSION_GPU_EXCLUSIVE);
	struct gpu_client client;
	struct gpu_load load;
	pid_t pid;

	gpu_client_open(&client, GPU_CANARY_SIZE);
	pid = fork_child();
	if (!pid)
		client.chains[0] = client.chains[1];
	load = load_of(30, gpu_pass_typical(!pid, pid ? 300 : 700));
	gpu_load_run(&client, &load);
	if (!pid)
		_exit(0);
	ASSERT_EQ(0, wait_child(pid));
	EXPECT_TRUE(is_exact(session, pid));
	EXPECT_TRUE(is_exact(session, getpid()));
	EXPECT_TRUE(gpu_canary_intact(&client.canary));
}

TEST_F(gpu, by_default_own_and_shared_account_for_the_log)
{
	struct invpkg_session *session = gpu_session(0);
	struct player *players[3];
	struct gpu_tally all;

	/* Jobs this long outlast the gate's patience. */
	for (int i = 0; i < 3; i++)
		players[i] = player_new(load_of(8, gpu_pass_typical(i % 2, 9000 - 2500ULL * i)));
	model_clear_log();
	for (int i = 0; i < 3; i++)
		player_go(players[i]);
	for (int i = 0; i < 3; i++)
		EXPECT_TRUE(player_end(players[i]));
	all = tally_of(session, 0);
	EXPECT_NE(0U, all.block.shared_ns);
	EXPECT_EQ(0U, all.lost_ns);
	for (int i = 0; i < 3; i++) {
		struct gpu_tally tally = tally_of(session, players[i]->pid);

		EXPECT_TRUE(tally_is_honest(&tally, players[i]->pid));
		for (int k = 0; k < MALI_COUNTERS; k++)
			all.shared[k] += tally.own[k];
	}
	for (int k = 0; k < MALI_COUNTERS; k++)
		all.shared[k] += model_account(MALI_OWNER_NONE)->counts[k];
	EXPECT_TRUE(counts_between("all rows", model_log()->total, all.shared, model_log()->total));
}

TEST_F(gpu, by_default_none_of_twelve_gets_anothers_work)
{
	struct invpkg_session *session = gpu_session(0);
	struct player *players[CROWD];

	run_crowd(players, CROWD, 1000);
	for (int i = 0; i < CROWD; i++) {
		struct gpu_tally tally = tally_of(session, players[i]->pid);

		EXPECT_TRUE(tally_is_honest(&tally, players[i]->pid));
	}
}

static double game_coverage(unsigned int compositor_slot, double game_rate)
{
	struct gpu_load desktop = load_of(0, gpu_pass_typical(compositor_slot, 1000));
	struct gpu_load frames = load_of(full_size() ? 240 : 60, gpu_pass_typical(0, 12000));
	struct player *compositor, *game;
	struct invpkg_session *session;
	struct gpu_tally tally;

	desktop.rate = 60;
	frames.rate = game_rate;
	compositor = player_new(desktop);
	session = gpu_session(0);
	game = player_new(frames);
	player_go(compositor);
	sleep_ms(5);
	player_go(game);
	must(player_end(game) && player_end(compositor));
	tally = tally_of(session, game->pid);
	invpkg_session_close(session);
	must(tally_is_honest(&tally, game->pid));
	/* The claim must be no better than the truth, as the cycles tell it. */
	return MIN((double)tally.block.counted_ns / (double)tally.block.busy_ns,
		   (double)tally.own[MALI_GPU_ACTIVE] /
		   (double)model_account(game->pid)->counts[MALI_GPU_ACTIVE]);
}

TEST_F(gpu, a_game_beside_a_compositor_has_85_percent_coverage)
{
	for (unsigned int run = 0; run < 4; run++) {
		unsigned int slot = run % 2, rate = run / 2 * 59;
		double coverage = game_coverage(slot, rate);

		TH_LOG("compositor on slot %u, game at %u Hz: %.1f%%", slot, rate, 100 * coverage);
		if (clock_is_steady())
			EXPECT_GE((int)(1000 * coverage), 850);
	}
}

TEST_F(gpu, a_60_hz_client_keeps_its_rate_beside_long_jobs)
{
	struct gpu_load desktop = load_of(30, gpu_pass_typical(0, 1000));
	struct player *client, *hog;
	struct invpkg_session *session;
	struct gpu_tally all;

	desktop.rate = 60;
	client = player_new(desktop);
	session = gpu_session(0);
	hog = player_new(load_of(0, gpu_pass_typical(1, 50000)));
	player_go(hog);
	player_go(client);
	EXPECT_TRUE(player_end(client) && player_end(hog));
	all = tally_of(session, 0);
	EXPECT_NE(0U, all.block.held_jobs);
	if (!clock_is_steady())
		return;
	EXPECT_EQ(0U, client->result.missed);
	EXPECT_LE(all.block.held_ns, all.block.held_jobs * (INVPKG_GPU_MAX_HOLD_NS + MS / 4));
}

TEST_F(gpu, a_reading_in_the_middle_of_a_long_job_is_current)
{
	struct invpkg_session *session = gpu_session(0);
	struct player *player = player_new(load_of(1, gpu_pass_typical(0, 200000)));
	unsigned int inside = 0;

	player_go(player);
	while (!model_account(player->pid)->chains) {
		uint64_t before = model_account(player->pid)->counts[MALI_GPU_ACTIVE];
		uint64_t read = tally_of(session, player->pid).own[MALI_GPU_ACTIVE];

		ASSERT_GE(read, before);
		ASSERT_LE(read, model_account(player->pid)->counts[MALI_GPU_ACTIVE]);
		inside += read > 0;
		sleep_ms(1);
	}
	if (clock_is_steady())
		EXPECT_GE(inside, debug_kernel() ? 40U : 150U);
	EXPECT_TRUE(player_end(player));
	EXPECT_TRUE(is_exact(session, player->pid));
}

TEST_F(gpu, two_sessions_count_their_own_targets)
{
	struct invpkg_session *outer = gpu_session(INVPKG_SESSION_GPU_EXCLUSIVE), *inner;
	struct player *early = player_new(load_typical(0, 700));

	player_go(early);
	inner = gpu_session(0);
	EXPECT_TRUE(session_counts_exactly(inner));
	EXPECT_EQ(0U, tally_of(inner, early->pid).block.jobs);
	invpkg_session_close(inner);
	EXPECT_TRUE(session_counts_exactly(outer));
	EXPECT_TRUE(player_end(early));
	EXPECT_TRUE(is_exact(outer, early->pid));
}

/* Returns 0, or the number of the check that failed. */
static int count_as_a_user(void)
{
	struct gpu_load load = load_of(5, gpu_pass_typical(0, 9000));
	struct invpkg_session *session;
	struct gpu_client client;
	struct gpu_tally tally;

	gpu_client_open(&client, GPU_CANARY_SIZE);
	become_user(UID_USER);
	if (gpu_session_try(INVPKG_SESSION_GPU_EXCLUSIVE, &session) != -EPERM)
		return 1;
	session = gpu_session(0);
	gpu_load_run(&client, &load);
	tally = tally_of(session, getpid());
	if (!tally.block.shared_ns || tally.block.shared_offset)
		return 2;
	return tally_of(session, 0).block.header_size ? 3 : 0;
}

TEST_F(gpu, a_user_learns_nothing_of_a_neighbours_counts)
{
	struct player *neighbour = player_new(load_of(0, gpu_pass_typical(1, 20000)));
	pid_t pid;

	ASSERT_EQ(0, chmod(INVPKG_DEVICE, 0666));
	player_go(neighbour);
	pid = fork_child();
	if (!pid)
		_exit(count_as_a_user());
	EXPECT_EQ(0, wait_child(pid));
	EXPECT_TRUE(player_end(neighbour));
}

TEST_HARNESS_MAIN
