// SPDX-License-Identifier: GPL-2.0
/*
 * Turns between programs that keep their phase, and jobs that are older than their session.
 *
 * board: --kernel 6.12 --icount --gpu g57
 * board-all: --kernel debug --icount --gpu t860
 */
#include "fixture.h"

#define FRAMES		20
#define LONG_JOB_US	100000

/* However the turns fall, no count is wrong. phase_test.c checks how much is counted. */
TEST_F(gpu, a_game_in_step_with_a_compositor_is_counted_honestly)
{
	for (unsigned int offset_us = 700; offset_us < 3000; offset_us += 1000) {
		struct player *compositor = player_new(frames_at_60_hz(FRAMES + 1, 200, 7000));
		struct invpkg_session *session = gpu_session(0);
		struct player *game = player_new(frames_at_60_hz(FRAMES, 1000, 8000));
		struct gpu_tally tally;

		player_go(compositor);
		usleep(offset_us);
		player_go(game);
		EXPECT_TRUE(player_end(game) && player_end(compositor));
		tally = tally_of(session, game->pid);
		invpkg_session_close(session);
		EXPECT_TRUE(tally_is_honest(&tally, game->pid));
	}
}

static bool has_begun(pid_t pid)
{
	return model_account(pid)->counts[MALI_GPU_ACTIVE];
}

/* One job runs, one waits in the hardware, and one in the scheduler. */
TEST_F(gpu, a_session_measures_the_jobs_that_were_queued_before_it)
{
	struct gpu_load load = load_of(3, gpu_pass_typical(0, LONG_JOB_US));
	struct invpkg_session_open request = {
		.target = INVPKG_TARGET_PROCESS,
		.flags = INVPKG_SESSION_GPU,
	};
	struct invpkg_session *session, *bystander;
	uint64_t before, left;
	struct gpu_tally tally;
	struct player *player;

	load.depth = 3;
	player = player_new(load);
	/* With the gate already in place, opening the session waits for no job. */
	bystander = gpu_session(0);
	player_go(player);
	must(eventually(has_begun(player->pid)));
	before = model_account(player->pid)->counts[MALI_GPU_ACTIVE];
	request.pid = player->pid;
	ASSERT_EQ(0, invpkg_session_open(&request, sizeof(request), &session));
	left = 3 * LONG_JOB_US * MALI_CYCLES_PER_US -
	       model_account(player->pid)->counts[MALI_GPU_ACTIVE];
	EXPECT_TRUE(player_end(player));
	tally = tally_of(session, player->pid);

	/* All that was left is in the times, and the counters start within the first job. */
	EXPECT_GE(tally.block.busy_ns, left / MALI_CYCLES_PER_US * 1000);
	EXPECT_GE(tally.own[MALI_GPU_ACTIVE], 2 * LONG_JOB_US * MALI_CYCLES_PER_US);
	EXPECT_LE(tally.own[MALI_GPU_ACTIVE], 3 * LONG_JOB_US * MALI_CYCLES_PER_US - before);
	EXPECT_NE(0U, tally.block.lost_ns[INVPKG_GPU_LOST_NOT_READY]);
	invpkg_session_close(session);
	invpkg_session_close(bystander);
}

TEST_HARNESS_MAIN
