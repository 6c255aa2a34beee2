// SPDX-License-Identifier: GPL-2.0
/*
 * The job hook on drivers other than panfrost: drm-sim, shaped like v3d and like panthor.
 *
 * board: --kernel debug --icount --gpu t860
 * board-all: --kernel rt --icount --gpu t860
 */
#include "fixture.h"
#include "lib/drm-sim.h"

#define HOUR_US	3600000000U

FIXTURE(sim)
{
	bool loaded;
};

FIXTURE_SETUP(sim)
{
	if (!model_name())
		SKIP(return, "not the emulated board");
	ASSERT_EQ(0, load_module(""));
	self->loaded = true;
}

FIXTURE_TEARDOWN(sim)
{
	if (!self->loaded)
		return;
	closefrom(3);
	EXPECT_TRUE(eventually(!run_shell("modprobe -r drm-sim")));
	EXPECT_EQ(0, unload_module());
	EXPECT_EQ(0, run_shell("modprobe panfrost"));
	driver_power_cycle();
}

static void load_sim(const char *shape)
{
	must(!run_shell("modprobe drm-sim shape=%s", shape));
}

static struct invpkg_gpu_block jobs_of(pid_t pid)
{
	struct invpkg_rows *rows = NULL;
	struct invpkg_gpu_block block;
	struct invpkg *device;

	must(!invpkg_open(&device) && !invpkg_read(device, pid, 0, &rows));
	block = tally_of_row(invpkg_rows_next(rows, NULL)).block;
	invpkg_rows_free(rows);
	invpkg_close(device);
	return block;
}

static struct invpkg_gpu_block final_jobs_of(struct invpkg_watch *watch, pid_t pid)
{
	const struct invpkg_row *row;

	must(eventually(!invpkg_watch_next(watch, &row) && row->pid == pid));
	return tally_of_row(row).block;
}

#define EXPECT_JOBS(block, all, bad) do {		\
	struct invpkg_gpu_block block_ = (block);	\
							\
	EXPECT_EQ(all, block_.submitted);		\
	EXPECT_EQ(all, block_.jobs);			\
	EXPECT_EQ(bad, block_.failed);			\
} while (0)

TEST_F(sim, shared_queues_keep_processes_apart_and_leave_out_cpu_jobs)
{
	struct invpkg_watch *watch;
	uint64_t start_ns = monotonic_ns();
	pid_t child;
	int fd;

	load_sim("v3d");
	ASSERT_EQ(0, invpkg_watch_open(&watch));
	child = fork_child();
	fd = sim_open();
	sim_submit(fd, 0, child ? 5 : 3, 1000);
	sim_submit(fd, 1, child ? 6 : 4, 2000);
	sim_submit(fd, SIM_CPU_QUEUE, 2, 100);
	sim_wait(fd);
	if (!child)
		_exit(0);
	ASSERT_EQ(0, wait_child(child));
	EXPECT_JOBS(final_jobs_of(watch, child), 7U, 0U);
	EXPECT_JOBS(jobs_of(getpid()), 11U, 0U);
	EXPECT_GE(jobs_of(getpid()).latency_ns, 17000000U);
	EXPECT_LE(jobs_of(getpid()).latency_ns, 11 * (monotonic_ns() - start_ns));
}

/* Some of the ten are in the ring, and the scheduler still has the rest. */
TEST_F(sim, a_scheduler_may_be_destroyed_with_jobs_pending)
{
	int fd;

	load_sim("panthor");
	fd = sim_open();
	for (int i = 0; i < 20; i++) {
		sim_submit(fd, 0, 10, HOUR_US);
		sim_submit(fd, 1, 1, 100);
		sim_submit(fd, SIM_BIND_QUEUE, 1, 100);
		sim_destroy(fd, 0, SIM_CANCEL);
	}
	sim_wait(fd);
	EXPECT_JOBS(jobs_of(getpid()), 220U, 200U);
}

TEST_F(sim, a_killed_process_takes_its_schedulers_with_it)
{
	struct gate submitted = gate_new();
	struct invpkg_watch *watch;
	pid_t child;

	load_sim("panthor");
	ASSERT_EQ(0, invpkg_watch_open(&watch));
	child = fork_child();
	if (!child) {
		int fd = sim_open();

		sim_submit(fd, 0, 300, HOUR_US);
		sim_submit(fd, 1, 2, HOUR_US);
		gate_open(submitted);
		pause();
	}
	gate_wait(submitted);
	kill_child(child);
	EXPECT_JOBS(final_jobs_of(watch, child), 302U, 302U);
}

static void drop_a_ring(int fd)
{
	sim_submit(fd, 0, SIM_RING_JOBS, HOUR_US);
	sim_destroy(fd, 0, SIM_DROP);
}

TEST_F(sim, jobs_that_their_driver_drops_end_as_failed)
{
	struct invpkg_watch *watch;
	pid_t child;
	int fd;

	load_sim("panthor");
	fd = sim_open();
	sim_submit(fd, 1, 1, HOUR_US);
	drop_a_ring(fd);
	EXPECT_TRUE(eventually(jobs_of(getpid()).failed >= SIM_RING_JOBS));
	/* The job that is only slow is left alone. */
	EXPECT_EQ(4U, jobs_of(getpid()).jobs);

	ASSERT_EQ(0, invpkg_watch_open(&watch));
	sim_destroy(fd, 1, SIM_CANCEL);
	sleep_ms(3000);
	child = fork_child();
	if (!child) {
		drop_a_ring(sim_open());
		_exit(0);
	}
	ASSERT_EQ(0, wait_child(child));
	EXPECT_JOBS(final_jobs_of(watch, child), 4U, 4U);
}

/* The scheduler's cache of fences goes with it, and the kernel warns if we still hold one. */
TEST_F(sim, the_scheduler_may_be_unloaded_right_after_jobs_were_dropped)
{
	int fd;

	ASSERT_EQ(0, run_shell("rmmod panfrost"));
	load_sim("panthor");
	fd = sim_open();
	drop_a_ring(fd);
	close(fd);
	ASSERT_EQ(0, run_shell("rmmod drm_sim gpu_sched"));
	EXPECT_JOBS(jobs_of(getpid()), 4U, 4U);
}

TEST_F(sim, the_module_may_come_and_go_with_jobs_pending)
{
	int fd;

	load_sim("panthor");
	fd = sim_open();
	sim_submit(fd, 1, 10, HOUR_US);
	drop_a_ring(fd);
	ASSERT_EQ(0, load_module(""));
	sim_destroy(fd, 1, SIM_CANCEL);
	sim_submit(fd, 0, 3, 100);
	sim_wait(fd);
	EXPECT_JOBS(jobs_of(getpid()), 3U, 0U);
}

TEST_F(sim, a_session_on_the_mali_neither_holds_nor_counts_another_gpus_jobs)
{
	struct invpkg_session *session = gpu_session(INVPKG_SESSION_GPU_EXCLUSIVE);
	struct gpu_tally tally;
	int fd;

	load_sim("v3d");
	model_clear_log();
	fd = sim_open();
	sim_submit(fd, 0, 50, 1000);
	EXPECT_TRUE(session_counts_exactly(session));
	sim_wait(fd);
	tally = tally_of(session, getpid());
	EXPECT_JOBS(tally.block, 50U, 0U);
	EXPECT_EQ(0U, tally.block.busy_ns);
	EXPECT_EQ(0U, tally.block.held_jobs);
}

TEST_HARNESS_MAIN
