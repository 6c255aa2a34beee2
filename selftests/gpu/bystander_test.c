// SPDX-License-Identifier: GPL-2.0
/*
 * A session costs the GPU's other users nothing unless its target has jobs, and
 * only those who may use the GPU can open one.
 *
 * board: --kernel debug --icount --gpu t860
 * board: --kernel 6.12 --icount --gpu g57
 * board-all: --kernel 6.1 --icount --gpu g57-2l2
 * board-all: --kernel latest --icount --gpu g57,aarch64=on
 */
#include <fcntl.h>
#include <sys/stat.h>

#include "fixture.h"

#define NODE	"/dev/dri/renderD128"

/* One has long jobs, so that any wait for an empty GPU holds the other's short ones. */
struct bystanders {
	struct player *slow, *quick;
};

static struct bystanders start_bystanders(void)
{
	struct bystanders them = {
		player_new(load_of(0, gpu_pass_typical(1, 30000))),
		player_new(load_of(0, gpu_pass_typical(0, 2000))),
	};

	player_go(them.slow);
	player_go(them.quick);
	must(eventually(model_account(them.slow->pid)->chains));
	return them;
}

static void let_them_run(struct bystanders them)
{
	uint32_t chains = model_account(them.slow->pid)->chains;

	must(eventually(model_account(them.slow->pid)->chains > chains + 1));
}

static bool end_bystanders(struct bystanders them)
{
	return player_end(them.slow) && player_end(them.quick);
}

/* Since the module loaded, so that a session's own opening and closing count too. */
static uint64_t jobs_held(void)
{
	const struct invpkg_row *row = NULL;
	struct invpkg_rows *rows = NULL;
	struct invpkg *device;
	uint64_t held;

	must(!invpkg_open(&device) && !invpkg_read(device, 0, 0, &rows));
	do
		row = invpkg_rows_next(rows, row);
	while (row && row->kind != INVPKG_ROW_GPU_SHARED);
	must(row);
	held = invpkg_row_gpu(row)->held_jobs;
	invpkg_rows_free(rows);
	invpkg_close(device);
	return held;
}

static int run_self_check(struct invpkg_gpu_check *check)
{
	struct invpkg *device;
	int error;

	must(!invpkg_open(&device));
	error = invpkg_check_gpu(device, check, sizeof(*check));
	invpkg_close(device);
	return error;
}

TEST_F(gpu, a_target_without_jobs_holds_nobody)
{
	struct bystanders them = start_bystanders();

	for (int i = 0; i < 4; i++) {
		struct invpkg_session *session = gpu_session(i % 2 * INVPKG_SESSION_GPU_EXCLUSIVE);

		let_them_run(them);
		invpkg_session_close(session);
	}
	EXPECT_EQ(0U, jobs_held());
	EXPECT_TRUE(end_bystanders(them));
}

/* The first round has the self-check before its first job, and the second has none. */
TEST_F(gpu, a_target_that_has_stopped_holds_nobody)
{
	struct bystanders them = start_bystanders();

	for (int i = 0; i < 2; i++) {
		struct invpkg_session *session = gpu_session(INVPKG_SESSION_GPU_EXCLUSIVE);
		struct player *target = player_new(load_typical(2, 500));
		struct gpu_tally tally;
		uint64_t held, dumps;

		player_go(target);
		player_finish(target);
		tally = tally_of(session, target->pid);
		EXPECT_TRUE(tally_is_exact(&tally, target->pid));
		let_them_run(them);
		let_them_run(them);
		held = jobs_held();
		dumps = model_log()->dumps;
		EXPECT_NE(0U, held);
		let_them_run(them);
		invpkg_session_close(session);
		EXPECT_EQ(held, jobs_held());
		EXPECT_EQ(dumps, model_log()->dumps);
		EXPECT_TRUE(player_end(target));
	}
	EXPECT_TRUE(end_bystanders(them));
}

/* With no self-check, nothing drains the GPU, and this job never came through the gate. */
TEST_F(gpu, a_job_older_than_the_gate_is_not_the_targets)
{
	struct player *early = player_new(load_of(1, gpu_pass_typical(1, 200000)));

	invpkg_session_close(gpu_session(0));
	player_go(early);
	sleep_ms(20);
	EXPECT_TRUE(session_counts_exactly(gpu_session(0)));
	EXPECT_TRUE(player_end(early));
}

TEST_F(gpu, a_self_check_that_fails_late_loses_the_counts_by_name)
{
	struct bystanders them = start_bystanders();
	struct invpkg_session *session, *second;
	struct player *target;
	struct gpu_tally tally;

	model_set(MALI_SET_DUMP_CLEARS, 0);
	session = gpu_session(0);
	target = player_new(load_typical(3, 500));
	player_go(target);
	EXPECT_TRUE(player_end(target));
	tally = tally_of(session, target->pid);
	EXPECT_NE(0U, tally.block.busy_ns);
	EXPECT_EQ(tally.block.busy_ns, tally.block.lost_ns[INVPKG_GPU_LOST_SELF_CHECK]);
	EXPECT_NE(NULL, strstr(gpu_info().reason, "clearing"));
	EXPECT_EQ(-ENODEV, gpu_session_try(0, &second));
	EXPECT_TRUE(end_bystanders(them));
}

/* Returns 0, or the number of the check that failed. */
static int try_without_access(void)
{
	struct invpkg_gpu_check check;
	struct invpkg_session *session;

	become_user(UID_USER);
	must(open(NODE, O_PATH) >= 0);
	if (gpu_session_try(0, &session) != -ENODEV)
		return 1;
	if (gpu_info().absent != INVPKG_GPU_ABSENT_NO_ACCESS || !strstr(gpu_info().reason, NODE))
		return 2;
	return run_self_check(&check) || check.absent != INVPKG_GPU_ABSENT_NO_ACCESS ? 3 : 0;
}

static int try_with_access(void)
{
	struct invpkg_gpu_check check;
	struct invpkg_session *session;

	become_user(UID_USER);
	if (run_self_check(&check) != -EBUSY)
		return 1;
	return gpu_session_try(0, &session) ? 2 : 0;
}

static int try_with_mode(mode_t mode, int (*attempt)(void))
{
	struct stat before;
	pid_t pid;
	int result;

	must(!chmod(INVPKG_DEVICE, 0666) && !stat(NODE, &before) && !chmod(NODE, mode));
	pid = fork_child();
	if (!pid)
		_exit(attempt());
	result = wait_child(pid);
	must(!chmod(NODE, before.st_mode & ALLPERMS));
	return result;
}

TEST_F(gpu, a_user_without_the_render_node_cannot_touch_the_gpu)
{
	EXPECT_EQ(0, try_with_mode(0660, try_without_access));
	EXPECT_EQ(0, try_with_mode(0664, try_without_access));
	EXPECT_EQ(0U, model_log()->dumps);
}

TEST_F(gpu, a_users_self_check_holds_nobody)
{
	struct bystanders them = start_bystanders();

	EXPECT_EQ(0, try_with_mode(0666, try_with_access));
	EXPECT_EQ(0U, jobs_held());
	EXPECT_TRUE(end_bystanders(them));
}

TEST_HARNESS_MAIN
