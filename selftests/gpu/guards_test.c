// SPDX-License-Identifier: GPL-2.0
/*
 * Checks around a dump that a healthy GPU never needs. Each test makes one of
 * them the only thing between the module and a wrong count or a stray write.
 *
 * board: --kernel 6.12 --icount --gpu g31,dvfs=on
 * board: --kernel debug --icount --gpu t860
 * board-all: --kernel debug --icount --gpu g31
 * board-all: --kernel debug --icount --gpu g57
 * board-all: --kernel latest --icount --gpu g57,aarch64=on
 */
#include "fixture.h"

#define CROWD 10

/* A G31 says that its addresses have 33 bits, yet its tables have four levels. */
TEST_F(gpu, the_module_finds_its_table_and_its_jobs_can_run)
{
	EXPECT_TRUE(session_counts_exactly(gpu_session(0)));
	EXPECT_EQ(0U, model_log()->violations);
}

/* The crowd runs out of patience during a long job, and takes every address space. */
TEST_F(gpu, no_dump_follows_an_eviction)
{
	struct player *crowd[CROWD], *target;
	struct invpkg_session *session;
	struct gpu_tally tally;

	for (int i = 0; i < CROWD; i++)
		crowd[i] = player_new(load_of(0, gpu_pass_typical(1, 500)));
	session = gpu_session(0);
	target = player_new(load_of(3, gpu_pass_typical(0, 60000)));
	player_go(target);
	must(eventually(model_account(target->pid)->counts[MALI_GPU_ACTIVE]));
	for (int i = 0; i < CROWD; i++)
		player_go(crowd[i]);
	EXPECT_TRUE(player_end(target));
	tally = tally_of(session, target->pid);
	for (int i = 0; i < CROWD; i++)
		EXPECT_TRUE(player_end(crowd[i]));
	EXPECT_EQ(0U, model_log()->violations) TH_LOG("%s", model_log()->last_violation);
	EXPECT_NE(0U, tally.block.lost_ns[INVPKG_GPU_LOST_EVICTED]);
	EXPECT_TRUE(tally_is_honest(&tally, target->pid));
}

/* The counters stop when the GPU sleeps, so each round starts with a clear. */
TEST_F(gpu, no_job_starts_before_a_clear_has_ended)
{
	struct invpkg_session *session = gpu_session(0);

	model_set(MALI_SET_BUSY_US, 3000);
	for (int i = 0; i < 4; i++) {
		driver_power_cycle();
		EXPECT_TRUE(session_counts_exactly(session));
	}
}

/* Runs a process while @setting spoils the last core's counts, and returns its tally. */
static struct gpu_tally count_with_a_bad_core(struct invpkg_session *session,
					      enum mali_setting setting)
{
	struct player *player = player_new(load_typical(0, 500));
	struct gpu_tally tally;

	player_go(player);
	must(eventually(model_account(player->pid)->chains > 2));
	model_set(setting, 1);
	must(player_end(player));
	tally = tally_of(session, player->pid);
	model_set(setting, 0);
	must(tally_is_honest(&tally, player->pid));
	return tally;
}

TEST_F(gpu, a_core_without_power_is_flagged)
{
	struct invpkg_session *session = gpu_session(0);
	struct gpu_tally tally = count_with_a_bad_core(session, MALI_SET_CORE_OFF);

	EXPECT_NE(0U, tally.block.lost_ns[INVPKG_GPU_LOST_RESET]);
	EXPECT_TRUE(session_counts_exactly(session));
}

TEST_F(gpu, a_blank_block_is_flagged)
{
	struct invpkg_session *session = gpu_session(0);
	struct gpu_tally tally = count_with_a_bad_core(session, MALI_SET_CORE_BLANK);

	EXPECT_NE(0U, tally.block.lost_ns[INVPKG_GPU_LOST_DUMP_FAULT]);
	EXPECT_TRUE(session_counts_exactly(session));
}

TEST_HARNESS_MAIN
