// SPDX-License-Identifier: GPL-2.0
/*
 * Two programs that follow one display keep their phase, and still each queue is counted.
 *
 * The figures rest on both frames fitting in one period. On the debug kernel each
 * job costs so much more that they do not, so no board line names that kernel.
 *
 * board: --kernel 6.12 --icount --gpu g57
 */
#include "fixture.h"

#define FRAMES		20
#define VERTEX_US	1000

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

		/* It takes two frames to learn the period, and the counters start in the first. */
		ASSERT_GE(vertex.counted_ns, vertex.busy_ns * (FRAMES - 4) / FRAMES);
		scaled = tally.own[MALI_JS_ACTIVE(1)] * vertex.busy_ns / vertex.counted_ns;
		EXPECT_GE(scaled, truth * 97 / 100);
		EXPECT_LE(scaled, truth * 103 / 100);
		EXPECT_EQ(0U, compositor->result.missed);
		EXPECT_LE(all.block.held_ns, all.block.held_jobs * INVPKG_GPU_MAX_HOLD_NS);
	}
}

TEST_HARNESS_MAIN
