// SPDX-License-Identifier: GPL-2.0
/*
 * Reloads, kills, hotplug and suspend, with a loop of known length running throughout.
 *
 * board: --icount --idle
 * board-all: --cache-model --parallel
 * board-all: --no-pmu --icount --idle
 * board-all: --no-pmu --cache-model --parallel
 */
#include "cpu/fixture.h"

#define JOB	(5 * MILLION)

MODULE_FIXTURE(stress, KNOWN_BASE);

/* Its exec stressor will not run as root. */
static pid_t start_stress_ng(void)
{
	pid_t pid = fork_child();

	if (!pid) {
		become_user(UID_USER);
		must(!chdir("/tmp"));
		execlp("stress-ng", "stress-ng", "--quiet", "--timeout", "1d", "--fork", "1",
		       "--clone", "1", "--clone-max", "8", "--exec", "1", "--exec-max", "2",
		       "--pthread", "1", "--pthread-max", "8", "--io-uring", "1", NULL);
		_exit(127);
	}
	return pid;
}

static void *do_nothing(void *unused)
{
	return NULL;
}

/* A lighter stand-in, which starts at once. */
static pid_t start_churn(void)
{
	pid_t pid = fork_child();

	if (pid)
		return pid;
	for (;;) {
		pthread_t thread;

		must(!pthread_create(&thread, NULL, do_nothing, NULL));
		must(!wait_child(spawn_loop(1000)));
		pthread_join(thread, NULL);
	}
}

static long long forks_so_far(void)
{
	return file_number("/proc/stat", "processes");
}

TEST_F(stress, reloads_beside_forks_and_exits)
{
	struct runner runner = runner_start(0), throughout = runner_start(1);
	pid_t stressor = full_size() ? start_stress_ng() : start_churn();
	long long forks = forks_so_far();
	int status;

	ASSERT_TRUE(eventually(forks_so_far() > forks + 20));
	runner_spin(throughout, UINT64_MAX);
	for (int i = 0; i < (full_size() ? 200 : 2); i++) {
		ASSERT_EQ(0, load_module(i % 4 == 1 ? KNOWN_BASE " portable=1" : KNOWN_BASE));
		EXPECT_EXACT(MILLION, base_count_of(runner, MILLION));
		if (i % 20 == 19)
			TH_LOG("%d reloads so far", i + 1);
	}

	ASSERT_EQ(0, waitpid(stressor, &status, WNOHANG));
	kill(stressor, SIGINT);
	wait_child(stressor);
	runner_stop(throughout);
	EXPECT_TRUE(eventually(packages_match_threads()));
}

/* Flexible events on a task, for which sessions have to give their counters up. */
static void compete_on(pid_t pid)
{
	struct perf_event_attr attr = peer_event(1, 0x40);
	struct peer_hoard group = { 0 };

	for (; group.count < 3 && peer_has_pmu(); group.count++)
		group.fd[group.count] = peer_open(&attr, pid, -1, group.count ? group.fd[0] : -1);
	usleep(random() % 20000);
	peer_release_counters(&group);
}

static void use_the_module(pid_t target)
{
	static const char *const sets[] = {
		"instructions:u", "r40,r41", "r42,r43,r50,r51,r70", "r40,r41,r42,r43,r50,r51,r70,r71",
	};
	struct invpkg_rows *rows = NULL;
	struct invpkg_watch *watch;
	struct dev_session session;
	struct invpkg_self *counter;
	uint64_t values[2];

	/* Any of these may be refused, since other users hold the counters. */
	if (!dev_session_open(&session, random() % INVPKG_TARGET_SELF, random() % 2 ? target : getpid(),
			      sets[random() % ARRAY_SIZE(sets)])) {
		must(!wait_child(spawn_loop(1000)));
		dev_session_rows(&session);
		dev_session_close(&session);
	}
	if (!invpkg_self_open("cycles,r40", &counter)) {
		invpkg_self_read(counter, values);
		invpkg_self_close(counter);
	}
	if (!(random() % 4))
		compete_on(random() % 2 ? target : 0);
	watch = listener_open();
	must(!invpkg_dump(0, 0, &rows));
	invpkg_rows_free(rows);
	invpkg_watch_close(watch);
}

static pid_t start_user(pid_t target)
{
	long seed = random();
	pid_t pid = fork_child();

	if (pid)
		return pid;
	srandom(seed);
	for (;;)
		use_the_module(target);
}

TEST_F(stress, users_killed_at_random_moments)
{
	struct runner runner = runner_start(0);
	int free_counters = unused_counters();
	pid_t users[3];

	srandom(test_seed());
	listener_open();	/* and never read */
	for (size_t i = 0; i < ARRAY_SIZE(users); i++)
		users[i] = start_user(runner.pid);

	for (int i = 0; i < (full_size() ? 500 : 10); i++) {
		struct tally before = tally_process(runner.pid, USER_INSTRUCTIONS);
		pid_t *user = &users[random() % ARRAY_SIZE(users)];

		runner_spin(runner, JOB);
		usleep(random() % 50000);
		kill(*user, SIGKILL);
		EXPECT_EQ(128 + SIGKILL, wait_child(*user));
		*user = start_user(runner.pid);
		runner_wait(runner);
		EXPECT_HONEST(JOB, tally_since(before, tally_process(runner.pid, USER_INSTRUCTIONS)));
	}

	for (size_t i = 0; i < ARRAY_SIZE(users); i++)
		kill_child(users[i]);
	EXPECT_TRUE(eventually(unused_counters() == free_counters));
	EXPECT_EXACT(JOB, base_count_of(runner, JOB));
	EXPECT_TRUE(eventually(packages_match_threads()));
}

static void suspend_and_resume(void)
{
	long long before = file_number("/sys/power/suspend_stats/success", "");

	/* The kernel goes through every step, and wakes by itself before the last. */
	must(!put_file("/sys/power/pm_test", "platform"));
	must(!put_file("/sys/power/state", "freeze"));
	must(!put_file("/sys/power/pm_test", "none"));
	must(file_number("/sys/power/suspend_stats/success", "") == before + 1);
}

static void upset_the_counters(pid_t pid)
{
	struct peer_hoard hoard;

	switch (random() % 5) {
	case 0:
		set_cpu_online(1, false);
		set_cpu_online(1, true);
		/* fall through */
	case 1:
		hoard = peer_take_counters(1);
		sleep_ms(2);
		peer_release_counters(&hoard);
		break;
	case 2:
		suspend_and_resume();
		break;
	case 3:
		compete_on(pid);
		break;
	default:
		sleep_ms(30);
	}
}

TEST_F(stress, hotplug_suspend_and_perf_in_any_order)
{
	struct runner runner = runner_start(1);

	srandom(test_seed());
	pin_to_cpu(0);
	for (int i = 0; i < (full_size() ? 100 : 6); i++) {
		struct tally before = tally_process(runner.pid, USER_INSTRUCTIONS);
		struct dev_session session;

		ASSERT_EQ(0, dev_session_open(&session, INVPKG_TARGET_THREAD, runner.pid,
					      "instructions:u,r40,r41"));
		runner_move(runner, 1);
		runner_spin(runner, 10 * JOB);
		upset_the_counters(runner.pid);
		runner_wait(runner);
		EXPECT_HONEST(10 * JOB, session_count(&session, runner.pid, 0));
		EXPECT_HONEST(10 * JOB,
			      tally_since(before, tally_process(runner.pid, USER_INSTRUCTIONS)));
		dev_session_close(&session);
	}
	ASSERT_TRUE(eventually(all_counters_held()));
	EXPECT_EXACT(JOB, base_count_of(runner, JOB));
}

TEST_HARNESS_MAIN
