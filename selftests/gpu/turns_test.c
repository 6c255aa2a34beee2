// SPDX-License-Identifier: GPL-2.0
/*
 * Each queue's share of the turns, and jobs that are older than their session.
 *
 * board: --kernel 6.12 --icount --gpu g57
 * board-all: --kernel debug --icount --gpu t860
 */
#include "fixture.h"

#define FRAMES		20
#define VERTEX_US	1000
#define LONG_JOB_US	100000

static struct gpu_load frames_at_60_hz(unsigned long frames, uint64_t vertex_us,
				       uint64_t fragment_us)
{
	return (struct gpu_load){
		.passes = { gpu_pass_typical(1, vertex_us), gpu_pass_typical(0, fragment_us) },
		.nr_passes = 2,
		.frames = frames,
		.rate = 60,
	};
}

/* A tally's copy of the block has no queues behind it. */
static struct invpkg_gpu_queue queue_of(struct invpkg_session *session, pid_t pid,
					unsigned int index)
{
	const struct invpkg_row *row = NULL;

	do
		row = invpkg_session_next(session, row);
	while (row && (row->kind != INVPKG_ROW_PROCESS || row->pid != pid));
	must(row && invpkg_row_gpu(row) && invpkg_gpu_queue(invpkg_row_gpu(row), index));
	return *invpkg_gpu_queue(invpkg_row_gpu(row), index);
}

/* At these offsets the vertex job comes so early in the compositor's that it cannot outwait it. */
TEST_F(gpu, a_game_in_step_with_a_compositor_has_its_vertex_work_counted)
{
	for (unsigned int offset_us = 700; offset_us < 3000; offset_us += 1000) {
		struct player *compositor = player_new(frames_at_60_hz(FRAMES + 1, 200, 7000));
		struct invpkg_session *session = gpu_session(0);
		struct player *game = player_new(frames_at_60_hz(FRAMES, VERTEX_US, 8000));
		uint64_t truth = (uint64_t)FRAMES * VERTEX_US * MALI_CYCLES_PER_US, scaled;
		struct invpkg_gpu_queue vertex;
		struct gpu_tally tally, all;

		player_go(compositor);
		usleep(offset_us);
		player_go(game);
		EXPECT_TRUE(player_end(game) && player_end(compositor));
		tally = tally_of(session, game->pid);
		vertex = queue_of(session, game->pid, 1);
		all = tally_of(session, 0);
		invpkg_session_close(session);
		EXPECT_TRUE(tally_is_honest(&tally, game->pid));
		/* There each job costs so much more that the two frames no longer fit in a period. */
		if (debug_kernel())
			continue;

		/* It takes two frames to learn the period, and the counters start in the first. */
		ASSERT_GE(vertex.counted_ns, vertex.busy_ns * (FRAMES - 4) / FRAMES);
		scaled = tally.own[MALI_JS_ACTIVE(1)] * vertex.busy_ns / vertex.counted_ns;
		EXPECT_GE(scaled, truth * 97 / 100);
		EXPECT_LE(scaled, truth * 103 / 100);
		EXPECT_EQ(0U, compositor->result.missed);
		EXPECT_LE(all.block.held_ns, all.block.held_jobs * INVPKG_GPU_MAX_HOLD_NS);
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
