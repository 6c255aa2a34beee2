// SPDX-License-Identifier: GPL-2.0
/*
 * Where silicon is unknown, the module must be right or refuse.
 *
 * board: --kernel 6.12 --icount --gpu g57
 * board: --kernel debug --icount --gpu t860
 * board-all: --kernel debug --icount --gpu g52
 * board-all: --kernel debug --icount --gpu g57
 * board-all: --kernel 6.1 --icount --gpu g57-2l2
 * board-all: --kernel latest --icount --gpu g57,aarch64=on
 * board-all: --kernel rt --icount --gpu t860
 */
#include "fixture.h"

static bool a_step_failed(void)
{
	struct invpkg_gpu_check check = { .flags = INVPKG_GPU_CHECK_RUN };
	struct invpkg *device;

	must(!invpkg_open(&device) && !invpkg_check_gpu(device, &check, sizeof(check)));
	invpkg_close(device);
	for (unsigned int i = 0; i < check.nr_steps; i++) {
		if (check.steps[i].verdict == INVPKG_GPU_STEP_FAILED) {
			printf("# %s: %s\n", check.steps[i].name, check.steps[i].detail);
			return strstr(gpu_info().reason, check.steps[i].name);
		}
	}
	return false;
}

/* A client holds address space 0, which is where a zeroed JS_CONFIG points. */
static int count_beside_a_client(void)
{
	struct player *client = player_new(load_typical(0, 1500));
	struct invpkg_session *session;
	int error;

	player_go(client);
	must(eventually(model_account(client->pid)->chains));
	error = gpu_session_try(INVPKG_SESSION_GPU_EXCLUSIVE, &session);
	if (!error) {
		error = session_counts_exactly(session) ? 0 : -EDOM;
		/* Beside a busy client, the self-check waits for the target's first job. */
		if (error && gpu_info().absent == INVPKG_GPU_ABSENT_SELF_CHECK)
			error = -ENODEV;
		invpkg_session_close(session);
	}
	must(player_end(client));
	return error;
}

static int count_with(enum mali_setting setting, uint32_t value)
{
	printf("# %s=%u\n", mali_settings[setting].name, value);
	model_defaults();
	model_set(setting, value);
	/* Neither the driver nor the module may remember the GPU as it was. */
	driver_rebind();
	return count_beside_a_client();
}

TEST_F(gpu, counts_either_way)
{
	EXPECT_EQ(0, count_with(MALI_SET_ZERO_JS_AS, 1));
	EXPECT_EQ(0, count_with(MALI_SET_JUNK_HOLES, 0));
	EXPECT_EQ(0, count_with(MALI_SET_BUSY_US, 300));
	EXPECT_EQ(0, count_with(MALI_SET_FROZEN_TIMESTAMPS, 0));
	EXPECT_EQ(0, count_with(MALI_SET_COUNT_NULL, 0));
	EXPECT_EQ(0, count_with(MALI_SET_STRICT_V9_HEADER, 1));
	EXPECT_EQ(0, count_with(MALI_SET_LATCH_ENABLES, 0));
}

static bool counted_or_refused(int error)
{
	return !error || (error == -ENODEV && a_step_failed());
}

TEST_F(gpu, counts_or_refuses_and_names_the_step)
{
	EXPECT_TRUE(counted_or_refused(count_with(MALI_SET_COUNT_WRITE_VALUE, 0)));
	EXPECT_TRUE(counted_or_refused(count_with(MALI_SET_SLOT0_NULL, 0)));
	EXPECT_TRUE(counted_or_refused(count_with(MALI_SET_DUMP_CLEARS, 0)));
}

TEST_F(gpu, the_self_check_passes_and_catches_a_lost_dump)
{
	EXPECT_FALSE(a_step_failed());
	EXPECT_EQ(INVPKG_GPU_PRESENT, gpu_info().absent);
	model_set(MALI_SET_DUMP_LOST, 1);
	EXPECT_TRUE(a_step_failed());
	EXPECT_EQ(INVPKG_GPU_ABSENT_SELF_CHECK, gpu_info().absent);
	EXPECT_TRUE(session_counts_exactly(gpu_session(0)));
}

/* No gate can keep out another process's map and unmap calls. */
TEST_F(gpu, mmu_flushes_are_all_that_leaks_in)
{
	struct invpkg_session *session;
	struct player *player;
	struct gpu_client mapper;
	const uint64_t *truth;
	uint64_t most[MALI_COUNTERS];

	model_set(MALI_SET_FLUSH_COUNTS, 1);
	session = gpu_session(INVPKG_SESSION_GPU_EXCLUSIVE);
	player = player_new(load_typical(0, 1000));
	gpu_client_open(&mapper, GPU_CANARY_SIZE);
	player_go(player);
	for (int i = 0; i < 10; i++) {
		gpu_pass_submit(&mapper, &(struct gpu_pass){ .us = 10 }, 1);
		sleep_ms(3);
		gpu_buffer_create(mapper.fd, 4096);
	}
	EXPECT_TRUE(player_end(player));
	EXPECT_NE(0U, tally_of(session, player->pid).block.counted_ns);
	truth = model_account(player->pid)->counts;
	for (int i = 0; i < MALI_COUNTERS; i++)
		most[i] = truth[i] + model_account(MALI_OWNER_FLUSHES)->counts[i];
	EXPECT_TRUE(counts_between("own", truth, tally_of(session, player->pid).own, most));
}

TEST_HARNESS_MAIN
