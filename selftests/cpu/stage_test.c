// SPDX-License-Identifier: GPL-2.0
/*
 * The rows that a watch gets when a process of many threads changes its name.
 *
 * board: --icount --idle
 * board-all: --cache-model --parallel
 */
#include "cpu/fixture.h"

#define NR_WORKERS	6
#define NR_STAGES	40
/* A stage's barriers and its new thread take less than half of this. */
#define JOB		100000

MODULE_FIXTURE(stage, KNOWN_BASE);

static pthread_barrier_t barrier;

static void *do_one_job(void *unused)
{
	spin(JOB);
	return NULL;
}

/* A worker waits at the first barrier, or is on its way there, whenever the name changes. */
static void *do_a_job_in_each_stage(void *unused)
{
	for (;;) {
		pthread_barrier_wait(&barrier);
		spin(JOB);
		pthread_barrier_wait(&barrier);
	}
	return NULL;
}

static void go_through_stages(void)
{
	pthread_t thread;
	char name[16];

	must(!pthread_barrier_init(&barrier, NULL, NR_WORKERS + 1));
	for (int i = 0; i < NR_WORKERS; i++)
		must(!pthread_create(&thread, NULL, do_a_job_in_each_stage, NULL));
	for (int i = 0; i < NR_STAGES; i++) {
		snprintf(name, sizeof(name), "%d", i);
		must(!prctl(PR_SET_NAME, name));
		pthread_barrier_wait(&barrier);
		must(!pthread_create(&thread, NULL, do_one_job, NULL));
		pthread_join(thread, NULL);
		pthread_barrier_wait(&barrier);
	}
	_exit(0);
}

TEST_F(stage, each_name_has_the_work_of_all_threads_once)
{
	const int64_t work = (NR_WORKERS + 1) * JOB;
	struct invpkg_watch *watch;

	ASSERT_EQ(0, invpkg_watch_open_stages(&watch));
	for (int round = 0; round < test_size(2, 100); round++) {
		pid_t pid = fork_child();
		struct tally before;

		if (!pid)
			go_through_stages();
		before = tally_row(listener_find(watch, pid), USER_INSTRUCTIONS);
		for (int i = 0; i < NR_STAGES; i++) {
			const struct invpkg_row *row = listener_find(watch, pid);
			struct tally now = tally_row(row, USER_INSTRUCTIONS);

			ASSERT_EQ(i, atoi(row->comm));
			EXPECT_BETWEEN(work, work + JOB / 2, tally_since(before, now).value);
			before = now;
		}
		ASSERT_EQ(0, wait_child(pid));
	}
	invpkg_watch_close(watch);
}

TEST_HARNESS_MAIN
