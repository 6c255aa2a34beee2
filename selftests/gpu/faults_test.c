// SPDX-License-Identifier: GPL-2.0
/*
 * Under each fault a count is exact or flagged, and counting resumes.
 *
 * board-all: --kernel 6.12 --icount --gpu g57
 * board: --kernel debug --icount --gpu t860
 * board-all: --kernel debug --icount --gpu g52
 * board-all: --kernel debug --icount --gpu g57
 * board-all: --kernel 6.1 --icount --gpu g57-2l2
 * board-all: --kernel latest --icount --gpu g57,aarch64=on
 * board-all: --kernel rt --icount --gpu t860
 */
#include "fixture.h"

#define LOSS(name) (1U << INVPKG_GPU_LOST_##name)

/* Ends @player, checks its counts, and returns the reasons for its losses. */
static unsigned int losses_of(struct invpkg_session *session, struct player *player)
{
	unsigned int reasons = 0;
	struct gpu_tally tally;

	must(player_end(player));
	tally = tally_of(session, player->pid);
	must(tally_is_honest(&tally, player->pid));
	for (int i = 0; i < INVPKG_GPU_LOSSES; i++)
		if (tally.block.lost_ns[i])
			reasons |= 1U << i;
	return reasons;
}

static struct player *start(struct gpu_load load)
{
	struct player *player = player_new(load);

	player_go(player);
	return player;
}

static void await_more_jobs(const struct player *player)
{
	uint32_t chains = model_account(player->pid)->chains;

	must(eventually(model_account(player->pid)->chains > chains + 4));
}

/* Arms @fault while two processes take turns, and lets them run on after it. */
static unsigned int losses_from(struct invpkg_session *session, enum mali_setting fault,
				uint32_t nth)
{
	struct player *a = start(load_typical(0, 900)), *b = start(load_typical(0, 1300));

	await_more_jobs(b);
	model_set(fault, nth);
	must(eventually(!model_get(fault)));
	await_more_jobs(a);
	await_more_jobs(b);
	return losses_of(session, a) | losses_of(session, b);
}

/* A fault that may end a session must not outlast a reset of the GPU. */
static bool recovers(struct invpkg_session *session)
{
	invpkg_session_close(session);
	driver_power_cycle();
	session = gpu_session(0);
	return session_counts_exactly(session);
}

TEST_F(gpu, saturation_is_flagged)
{
	struct invpkg_session *session = gpu_session(0);
	struct gpu_pass flood = { .us = 100, .cost[MALI_COST_TEXTURE] = 1ULL << 40 };

	EXPECT_EQ(LOSS(SATURATED), losses_of(session, start(load_of(2, flood))));
	EXPECT_TRUE(session_counts_exactly(session));
}

TEST_F(gpu, a_hang_and_its_reset_are_flagged)
{
	struct invpkg_session *session = gpu_session(0);
	struct player *bystander = start(load_of(0, gpu_pass_typical(0, 8000)));
	struct player *culprit = start(load_of(1, (struct gpu_pass){ .slot = 1, .hangs = true }));

	losses_of(session, culprit);
	await_more_jobs(bystander);
	losses_of(session, bystander);
	EXPECT_EQ(LOSS(RESET),
		  losses_of(session, start(load_of(1, (struct gpu_pass){ .hangs = true }))));
	EXPECT_TRUE(session_counts_exactly(session));
}

TEST_F(gpu, a_hang_does_not_wedge_an_exclusive_gate)
{
	struct invpkg_session *session = gpu_session(INVPKG_SESSION_GPU_EXCLUSIVE);
	struct player *bystander = start(load_typical(0, 2000));

	losses_of(session, start(load_of(1, (struct gpu_pass){ .hangs = true })));
	await_more_jobs(bystander);
	losses_of(session, bystander);
	EXPECT_TRUE(session_counts_exactly(session));
}

TEST_F(gpu, a_lost_job_interrupt)
{
	struct invpkg_session *session = gpu_session(INVPKG_SESSION_GPU_EXCLUSIVE);

	/* Some of these hit the module's own jobs. */
	for (uint32_t nth = 1; nth <= (full_size() ? 8 : 2); nth++)
		losses_from(session, MALI_SET_LOST_IRQ, nth);
	EXPECT_TRUE(session_counts_exactly(session));
}

/* Two in a row, as the module may take dumps that no process has a share in. */
static unsigned int losses_from_dumps(struct invpkg_session *session, enum mali_setting fault)
{
	return losses_from(session, fault, 1) | losses_from(session, fault, 2);
}

TEST_F(gpu, a_dump_that_faults_or_does_not_arrive_is_flagged)
{
	struct invpkg_session *session = gpu_session(INVPKG_SESSION_GPU_EXCLUSIVE);

	EXPECT_TRUE(losses_from_dumps(session, MALI_SET_DUMP_FAULT) & LOSS(DUMP_FAULT));
	model_set(MALI_SET_FAULT_BLOCK, 0);
	EXPECT_TRUE(losses_from_dumps(session, MALI_SET_DUMP_LOST) & LOSS(DUMP_FAULT));
	/* Only the last core's block is missing. */
	model_set(MALI_SET_FAULT_BLOCK,
		  2 + model_shape()->slices + 31 - __builtin_clz(model_shape()->cores));
	EXPECT_TRUE(losses_from_dumps(session, MALI_SET_DUMP_LOST) & LOSS(DUMP_FAULT));
	EXPECT_TRUE(session_counts_exactly(session));
}

/* The crowd would take the dump's address space, were it let in. */
TEST_F(gpu, a_late_dump_reaches_no_client)
{
	struct invpkg_session *session;
	struct player *crowd[10];

	for (int i = 0; i < 10; i++)
		crowd[i] = start(load_of(0, gpu_pass_typical(i % 2, 2000)));
	session = gpu_session(INVPKG_SESSION_GPU_EXCLUSIVE);
	losses_from(session, MALI_SET_DUMP_LATE, 1);
	for (int i = 0; i < 10; i++)
		EXPECT_TRUE(player_end(crowd[i]));
	EXPECT_TRUE(recovers(session));
}

/* Jobs run uncounted for 100 ms after each. */
TEST_F(gpu, counting_goes_on_after_a_late_or_a_hung_dump)
{
	struct invpkg_session *session = gpu_session(0);

	EXPECT_TRUE(losses_from(session, MALI_SET_DUMP_LATE, 1) & LOSS(DUMP_HUNG));
	EXPECT_TRUE(eventually(!losses_of(session, start(load_of(2, gpu_pass_typical(0, 5000))))));
	EXPECT_TRUE(session_counts_exactly(session));
	EXPECT_TRUE(losses_from(session, MALI_SET_DUMP_HANG, 1) & LOSS(DUMP_HUNG));
	EXPECT_TRUE(eventually(!losses_of(session, start(load_of(2, gpu_pass_typical(0, 5000))))));
	EXPECT_TRUE(session_counts_exactly(session));
}

TEST_F(gpu, a_hung_dump_is_flagged_and_jobs_go_on)
{
	struct invpkg_session *session = gpu_session(0);

	EXPECT_TRUE(losses_from(session, MALI_SET_DUMP_HANG, 1) & LOSS(DUMP_HUNG));
	EXPECT_TRUE(recovers(session));
}

TEST_F(gpu, a_gpu_fault_during_a_command)
{
	for (uint32_t nth = 1; nth <= 2; nth++) {
		struct invpkg_session *session = gpu_session(INVPKG_SESSION_GPU_EXCLUSIVE);

		losses_from(session, MALI_SET_GPU_FAULT, nth);
		invpkg_session_close(session);
		driver_power_cycle();
	}
	EXPECT_TRUE(session_counts_exactly(gpu_session(0)));
}

TEST_F(gpu, a_profiler_that_came_first_is_left_alone)
{
	static uint32_t dump[32 * MALI_BLOCK_WORDS];
	struct invpkg_session *session;
	struct gpu_client profiler;

	gpu_client_open(&profiler, GPU_CANARY_SIZE);
	ASSERT_EQ(0, driver_profiler_start(&profiler));
	EXPECT_EQ(-ENODEV, gpu_session_try(0, &session));
	EXPECT_EQ(INVPKG_GPU_ABSENT_PROFILER, gpu_info().absent);
	/* With the parameter off again, only the registers tell. */
	driver_allow_profilers(false);
	EXPECT_EQ(-ENODEV, gpu_session_try(0, &session));
	EXPECT_TRUE(player_end(start(load_of(6, gpu_pass_typical(0, 100)))));
	driver_allow_profilers(true);
	ASSERT_EQ(0, driver_profiler_dump(&profiler, dump));
	EXPECT_EQ(6U, dump[MALI_JS_JOBS(0)]);
	driver_profiler_stop(&profiler);
	EXPECT_TRUE(session_counts_exactly(gpu_session(0)));
}

TEST_F(gpu, a_profiler_that_comes_later_lowers_coverage)
{
	static uint32_t dump[32 * MALI_BLOCK_WORDS];
	struct invpkg_session *session = gpu_session(0);
	struct player *player = start(load_typical(0, 1000));
	struct gpu_client profiler;

	gpu_client_open(&profiler, GPU_CANARY_SIZE);
	await_more_jobs(player);
	ASSERT_EQ(0, driver_profiler_start(&profiler));
	for (int i = 0; i < 3; i++) {
		await_more_jobs(player);
		tally_of(session, player->pid);
		ASSERT_EQ(0, driver_profiler_dump(&profiler, dump));
		EXPECT_NE(0U, dump[MALI_JS_JOBS(0)]);
	}
	driver_profiler_stop(&profiler);
	EXPECT_TRUE(losses_of(session, player) & LOSS(PROFILER));
	EXPECT_TRUE(gpu_canary_intact(&profiler.canary));
	EXPECT_TRUE(recovers(session));
}

TEST_F(gpu, a_profiler_at_each_step_of_a_turn)
{
	struct invpkg_session *session = gpu_session(INVPKG_SESSION_GPU_EXCLUSIVE);

	/* It leaves the counters on, so each round needs a reset. */
	for (uint32_t step = 1; step <= 32; step += full_size() ? 1 : 3) {
		losses_from(session, MALI_SET_PROFILER, step);
		driver_power_cycle();
	}
	EXPECT_TRUE(recovers(session));
}

TEST_F(gpu, neighbours_killed_at_any_moment)
{
	struct invpkg_session *session = gpu_session(INVPKG_SESSION_GPU_EXCLUSIVE);
	struct player *survivor = start(load_typical(0, 1500));

	for (int i = 0; i < (full_size() ? 40 : 8); i++) {
		struct player *victim = start(load_typical(0, 2000));
		struct gpu_tally tally;

		usleep(3000 + 731 * i % 9000);
		kill_child(victim->pid);
		await_more_jobs(survivor);
		tally = tally_of(session, victim->pid);
		EXPECT_TRUE(tally_is_honest(&tally, victim->pid));
	}
	EXPECT_EQ(0U, losses_of(session, survivor));
}

TEST_F(gpu, a_killed_session_owner_frees_the_held_jobs)
{
	struct player *player = start(load_typical(0, 1000));
	pid_t owner = fork_child();

	if (!owner) {
		gpu_session(INVPKG_SESSION_GPU_EXCLUSIVE);
		start(load_of(0, gpu_pass_typical(1, 100000)));
		pause();
	}
	ASSERT_TRUE(eventually(model_log()->total[MALI_JS_ACTIVE(1)] >
			       model_account(player->pid)->counts[MALI_JS_ACTIVE(1)] + 10000000));
	kill_child(owner);
	await_more_jobs(player);
	EXPECT_TRUE(eventually(!(gpu_info().flags & INVPKG_GPU_INFO_SESSION)));
	EXPECT_TRUE(player_end(player));
}

/*
 * Reclaim can stop the sampler until a job that it holds has ended. A deadline
 * budget that its first waking overspends stops it in the same place.
 */
TEST_F(gpu, jobs_go_on_while_the_sampler_is_stuck)
{
	struct invpkg_session *session = gpu_session(INVPKG_SESSION_GPU_EXCLUSIVE);
	struct player *a, *b;

	ASSERT_EQ(0, run_shell("chrt -d -T 1024 -P 4000000000 -p 0 $(pgrep -x invpkg-gpu)"));
	a = start(load_typical(10, 900));
	b = start(load_typical(10, 1300));
	EXPECT_TRUE(eventually(a->done && b->done));
	ASSERT_EQ(0, run_shell("chrt -f -p 1 $(pgrep -x invpkg-gpu)"));
	EXPECT_EQ(LOSS(NOT_READY), losses_of(session, a) | losses_of(session, b));
	EXPECT_TRUE(recovers(session));
}

TEST_F(gpu, the_gpu_suspends_during_a_session)
{
	struct invpkg_session *session = gpu_session(0);

	for (int i = 0; i < 3; i++) {
		EXPECT_TRUE(session_counts_exactly(session));
		driver_power_cycle();
		sleep_ms(2);
		tally_of(session, 0);
		EXPECT_TRUE(driver_is_suspended());
	}
	EXPECT_NE(0U, tally_of(session, 0).block.off_ns);
}

TEST_F(gpu, the_system_suspends_while_jobs_are_held)
{
	struct invpkg_session *session = gpu_session(INVPKG_SESSION_GPU_EXCLUSIVE);
	struct player *a = start(load_typical(0, 900)), *b = start(load_typical(0, 1300));
	uint64_t suspends = model_log()->suspends;

	/* Every device suspends, and resumes at once. */
	ASSERT_EQ(0, put_file("/sys/power/pm_test", "devices"));
	for (int i = 0; i < 2; i++) {
		await_more_jobs(a);
		/* panfrost itself refuses while a job is on the GPU. */
		EXPECT_TRUE(eventually(!put_file("/sys/power/state", "freeze")));
	}
	EXPECT_EQ(0, put_file("/sys/power/pm_test", "none"));
	EXPECT_GE(model_log()->suspends, suspends + 2);
	await_more_jobs(b);
	losses_of(session, a);
	losses_of(session, b);
	EXPECT_TRUE(session_counts_exactly(session));
}

TEST_HARNESS_MAIN
