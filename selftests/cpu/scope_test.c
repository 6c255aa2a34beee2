// SPDX-License-Identifier: GPL-2.0
/*
 * Sessions on a cgroup, on some CPUs, with a row for each CPU, and with a process's children.
 *
 * board: --kernel debug --icount --idle
 * board-all: --icount --big-little
 */
#include <limits.h>
#include <linux/sched.h>
#include <sys/stat.h>

#include "cpu/fixture.h"

#define ROOT		"/sys/fs/cgroup"
#define PHASE_MS	40
#define NS_PER_MS	1000000LL

static void make_cgroup(const char *path)
{
	must(!mkdir(path, 0755));
}

FIXTURE(scope) {
};

FIXTURE_SETUP(scope)
{
	ASSERT_EQ(0, load_module(KNOWN_BASE));
	make_cgroup(ROOT "/in");
	make_cgroup(ROOT "/in/below");
	make_cgroup(ROOT "/out");
}

static bool is_gone(const char *path)
{
	return !rmdir(path) || errno == ENOENT;
}

FIXTURE_TEARDOWN_PARENT(scope)
{
	EXPECT_TRUE(eventually(is_gone(ROOT "/in/below") && is_gone(ROOT "/in") && is_gone(ROOT "/out")));
	unload_after_test(_metadata);
}

static void move(pid_t pid, const char *file)
{
	char number[16];

	snprintf(number, sizeof(number), "%d", pid);
	must(!put_file(file, number));
}

#define MOVE(pid, cgroup) move(pid, ROOT cgroup "/cgroup.procs")

static int open_cgroup(struct dev_session *session, const char *path)
{
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	int err = dev_session_open(session, INVPKG_TARGET_CGROUP, fd, "instructions:u");

	close(fd);
	return err;
}

static uint64_t cgroup_id(const char *path)
{
	struct stat status;

	must(!stat(path, &status));
	return status.st_ino;
}

static const struct invpkg_row *row_of(struct dev_session *session, pid_t pid)
{
	return dev_find(dev_session_rows(session), INVPKG_ROW_PROCESS, pid);
}

TEST_F(scope, a_cgroup_has_only_what_is_done_inside)
{
	struct runner early = runner_start(0), late = runner_start(0), never = runner_start(0);
	struct dev_session session;
	uint64_t switches;

	MOVE(early.pid, "/in/below");
	runner_run(early, 64 * MILLION);
	ASSERT_EQ(0, open_cgroup(&session, ROOT "/in"));
	runner_run(never, MILLION);
	runner_run(early, MILLION);
	runner_run(late, MILLION);
	MOVE(late.pid, "/in");
	runner_run(late, 2 * MILLION);
	MOVE(late.pid, "/in/below");
	MOVE(late.pid, "/out");
	runner_run(late, 4 * MILLION);
	EXPECT_EXACT(2 * MILLION, session_count(&session, late.pid, 0));
	EXPECT_EQ(cgroup_id(ROOT "/in/below"), (unsigned long)row_of(&session, late.pid)->cgroup);
	switches = row_of(&session, late.pid)->switches;
	runner_run(late, MILLION);
	EXPECT_EQ(switches, row_of(&session, late.pid)->switches);

	MOVE(late.pid, "/in");
	runner_run(late, 8 * MILLION);
	MOVE(late.pid, "/out");
	runner_run(late, 16 * MILLION);
	runner_stop(late);
	EXPECT_BETWEEN(10 * MILLION, 10 * MILLION + 2 * SLACK, session_count(&session, late.pid, 0).value);
	EXPECT_EQ(INVPKG_ROW_FINAL, row_of(&session, late.pid)->flags & INVPKG_ROW_FINAL);
	EXPECT_EXACT(MILLION, session_count(&session, early.pid, 0));
	EXPECT_EQ(2, dev_count_rows(&session.reading, INVPKG_ROW_PROCESS));
}

/* The hog has its CPU to itself, so no context switch ends its slices. */
TEST_F(scope, a_running_thread_joins_and_leaves_at_once)
{
	pid_t hog = start_hog(1);
	uint64_t joining, joined, leaving, left;
	struct dev_session session;

	pin_to_cpu(0);
	ASSERT_EQ(0, open_cgroup(&session, ROOT "/in"));
	/* The first of a series of moves waits for a grace period. */
	MOVE(hog, "/out");
	joining = monotonic_ns();
	MOVE(hog, "/in");
	joined = monotonic_ns();
	sleep_ms(PHASE_MS);
	leaving = monotonic_ns();
	MOVE(hog, "/out");
	left = monotonic_ns();
	sleep_ms(PHASE_MS);
	EXPECT_BETWEEN(leaving - joined - PHASE_MS * NS_PER_MS / 4, left - joining + PHASE_MS * NS_PER_MS / 4,
		       session_count(&session, hog, 0).run_ns);
}

static pid_t loop_born_in(const char *cgroup, uint64_t instructions)
{
	struct clone_args args = {
		.flags = CLONE_INTO_CGROUP,
		.exit_signal = SIGCHLD,
		.cgroup = open(cgroup, O_RDONLY | O_DIRECTORY | O_CLOEXEC),
	};
	pid_t pid = (pid_t)syscall(SYS_clone3, &args, sizeof(args));

	if (!pid) {
		spin(instructions);
		syscall(SYS_exit, 0);
	}
	must(pid > 0 && !wait_child(pid));
	return pid;
}

TEST_F(scope, a_child_counts_where_it_is_born)
{
	struct dev_session session;
	pid_t inside, outside;

	ASSERT_EQ(0, open_cgroup(&session, ROOT "/in"));
	inside = loop_born_in(ROOT "/in/below", MILLION);
	EXPECT_BETWEEN(MILLION, MILLION + 100, session_count(&session, inside, 0).value);
	MOVE(0, "/in");
	outside = loop_born_in(ROOT "/out", MILLION);
	EXPECT_EQ(NULL, row_of(&session, outside));
}

static struct gate go, done;

static void *spin_when_told(void *tid)
{
	*(pid_t *)tid = gettid();
	gate_open(done);
	gate_wait(go);
	spin(MILLION);
	return NULL;
}

/* Runs a thread of a million instructions, after writing its number or 0 to @file. */
static void run_thread(const char *file, bool alone)
{
	pthread_t thread;
	pid_t tid;

	must(!pthread_create(&thread, NULL, spin_when_told, &tid));
	gate_wait(done);
	move(alone ? tid : 0, file);
	gate_open(go);
	pthread_join(thread, NULL);
}

TEST_F(scope, every_thread_of_a_process_moves)
{
	struct dev_session session;

	go = gate_new();
	done = gate_new();
	ASSERT_EQ(0, open_cgroup(&session, ROOT "/in"));
	run_thread(ROOT "/in/cgroup.procs", false);
	MOVE(0, "/out");
	EXPECT_BETWEEN(MILLION, MILLION + MILLION / 10, session_count(&session, getpid(), 0).value);
}

TEST_F(scope, threads_that_come_one_by_one_share_a_row)
{
	struct dev_session session;

	go = gate_new();
	done = gate_new();
	must(!put_file(ROOT "/in/below/cgroup.type", "threaded"));
	MOVE(0, "/in");
	ASSERT_EQ(0, open_cgroup(&session, ROOT "/in/below"));
	for (int i = 0; i < 2; i++) {
		run_thread(ROOT "/in/below/cgroup.threads", true);
		ASSERT_TRUE(eventually(!row_of(&session, getpid())->nr_threads));
		EXPECT_EQ(0, row_of(&session, getpid())->flags & INVPKG_ROW_FINAL);
	}
	EXPECT_BETWEEN(2 * MILLION, 2 * MILLION + MILLION / 10, session_count(&session, getpid(), 0).value);
	EXPECT_EQ(1, dev_count_rows(&session.reading, INVPKG_ROW_PROCESS));
}

TEST_F(scope, removing_the_cgroup_hangs_up)
{
	struct pollfd event = {};
	struct dev_session session;
	int fd = open(ROOT "/out", O_RDONLY | O_DIRECTORY);

	ASSERT_EQ(0, open_cgroup(&session, ROOT "/out"));
	event.fd = session.fd;
	EXPECT_EQ(0, poll(&event, 1, 0));
	if (!fork_child()) {
		sleep_ms(PHASE_MS);
		_exit(rmdir(ROOT "/out"));
	}
	/* A poll() that times out looks once more, so only this shows that it was woken. */
	alarm(20);
	EXPECT_EQ(1, poll(&event, 1, -1));
	alarm(0);
	EXPECT_EQ(POLLHUP, event.revents);
	EXPECT_EQ(-ESRCH, dev_session_open(&session, INVPKG_TARGET_CGROUP, fd, "instructions:u"));
}

TEST_F(scope, a_cgroup_needs_privilege)
{
	struct dev_session session;

	must(!chmod(INVPKG_DEVICE, 0666));
	become_user(UID_USER);
	EXPECT_EQ(-EPERM, open_cgroup(&session, ROOT "/in"));
}

TEST_F(scope, processes_of_other_pid_namespaces_are_summed)
{
	struct runner runner = runner_start(0);
	struct gate opened = gate_new(), ran = gate_new();
	struct dev_session session;
	pid_t reader;

	must(!unshare(CLONE_NEWPID));
	reader = fork();
	if (!reader) {
		must(!open_cgroup(&session, ROOT "/in"));
		gate_open(opened);
		gate_wait(ran);
		EXPECT_EXACT(MILLION, tally_row(dev_row(dev_session_rows(&session), INVPKG_ROW_OUTSIDE, 0), 0));
		EXPECT_EQ(0, dev_count_rows(&session.reading, INVPKG_ROW_PROCESS));
		_exit(!__test_passed(_metadata));
	}
	gate_wait(opened);
	MOVE(runner.pid, "/in");
	runner_run(runner, MILLION);
	gate_open(ran);
	EXPECT_EQ(0, wait_child(reader));
}

TEST_F(scope, sessions_come_and_go_while_processes_move)
{
	pid_t forker = fork_child();
	struct dev_session session;

	if (!forker)
		spawn_and_reap(UINT_MAX);
	if (!fork_child()) {
		for (;;) {
			MOVE(forker, "/in/below");
			MOVE(forker, "/out");
		}
	}
	for (int i = 0; i < test_size(5, 300); i++) {
		ASSERT_EQ(0, open_cgroup(&session, ROOT "/in"));
		sleep_ms(2);
		dev_session_rows(&session);
		for_each_row(row, &session.reading) {
			ASSERT_TRUE(row->pid == forker || row->ppid == forker);
			EXPECT_BETWEEN(0, MILLION, row->switches);
		}
		dev_session_close(&session);
	}
}

static void run_on_each_cpu(struct runner runner)
{
	runner_run(runner, MILLION);
	runner_move(runner, 1);
	runner_run(runner, 2 * MILLION);
	runner_move(runner, 0);
	runner_run(runner, 4 * MILLION);
}

TEST_F(scope, only_the_named_cpus_count)
{
	struct runner runner = runner_start(0);
	struct dev_session session;

	dev_session_prepare(&session, INVPKG_TARGET_ALL, 0, "instructions:u");
	session.request.cpus[0] = 1 << 1;
	ASSERT_EQ(0, dev_session_start(&session));
	run_on_each_cpu(runner);
	for (int i = 0; i < 20; i++)
		runner_run(runner, 1000);
	EXPECT_EXACT(2 * MILLION, session_count(&session, runner.pid, 0));
	EXPECT_BETWEEN(1, 15, row_of(&session, runner.pid)->switches);
}

TEST_F(scope, a_process_that_is_elsewhere_has_no_news)
{
	struct runner runner = runner_start(1);
	struct dev_session session;

	dev_session_prepare(&session, INVPKG_TARGET_PROCESS, runner.pid, "instructions:u");
	session.request.cpus[0] = 1 << 1;
	ASSERT_EQ(0, dev_session_start(&session));
	runner_run(runner, MILLION);
	runner_move(runner, 0);
	runner_run(runner, MILLION);
	must(!dev_read(session.fd, INVPKG_IOC_SESSION_READ, 0, INVPKG_READ_CHANGES, &session.reading));
	EXPECT_EXACT(MILLION, tally_all(&session.reading, 0));
	runner_run(runner, MILLION);
	must(!dev_read(session.fd, INVPKG_IOC_SESSION_READ, 0, INVPKG_READ_CHANGES, &session.reading));
	EXPECT_EQ(0, session.reading.size);
}

TEST_F(scope, each_cpu_has_its_own_row)
{
	struct runner runner = runner_start(0);
	uint64_t switches = 0, migrations = 0;
	struct dev_session session;

	dev_session_prepare(&session, INVPKG_TARGET_PROCESS, runner.pid, "instructions:u");
	session.request.flags = INVPKG_SESSION_PER_CPU;
	ASSERT_EQ(0, dev_session_start(&session));
	run_on_each_cpu(runner);
	runner_stop(runner);
	dev_session_rows(&session);
	for_each_row(row, &session.reading) {
		if (row->kind != INVPKG_ROW_CPU)
			continue;
		EXPECT_BETWEEN(0, 2 * SLACK, tally_row(row, 0).value -
			       (!row->tid ? 5 * MILLION : row->tid == 1 ? 2 * MILLION : 0));
		switches += row->switches;
		migrations += row->migrations;
	}
	EXPECT_EQ(cpu_count(), dev_count_rows(&session.reading, INVPKG_ROW_CPU));
	EXPECT_EQ(row_of(&session, runner.pid)->switches, switches);
	EXPECT_EQ(2, migrations);
}

struct family {
	pid_t parent;
	struct gate ready, go;
};

/* A process whose grandchild, as @uid, spins for a million instructions when told to. */
static struct family start_family(uid_t uid)
{
	struct family family = { .ready = gate_new(), .go = gate_new() };

	family.parent = fork_child();
	if (family.parent) {
		gate_wait(family.ready);
		gate_wait(family.ready);
		gate_wait(family.ready);
		return family;
	}
	for (int generation = 0; generation < 2; generation++) {
		pid_t child = fork_child();

		if (child) {
			become_user(UID_USER);
			gate_open(family.ready);
			_exit(wait_child(child));
		}
	}
	become_user(uid);
	gate_open(family.ready);
	gate_wait(family.go);
	spin(MILLION);
	_exit(0);
}

static int open_with_children(struct dev_session *session, pid_t pid)
{
	dev_session_prepare(session, INVPKG_TARGET_PROCESS, pid, "instructions:u");
	session->request.flags = INVPKG_SESSION_CHILDREN;
	return dev_session_start(session);
}

TEST_F(scope, existing_descendants_are_taken_in_if_they_may_be_seen)
{
	struct family own = start_family(UID_USER), mixed = start_family(UID_OTHER);
	struct dev_session with, without;

	must(!chmod(INVPKG_DEVICE, 0666));
	become_user(UID_USER);
	EXPECT_EQ(-EPERM, open_with_children(&with, mixed.parent));
	gate_open(mixed.go);
	ASSERT_EQ(0, open_with_children(&with, own.parent));
	ASSERT_EQ(0, dev_session_open(&without, INVPKG_TARGET_PROCESS, own.parent, "instructions:u"));
	gate_open(own.go);
	ASSERT_EQ(0, wait_child(own.parent));
	EXPECT_BETWEEN(MILLION, MILLION + MILLION / 10, tally_all(dev_session_rows(&with), 0).value);
	EXPECT_EQ(3, dev_count_rows(&with.reading, INVPKG_ROW_PROCESS));
	EXPECT_BETWEEN(0, MILLION / 10, tally_all(dev_session_rows(&without), 0).value);
}

TEST_HARNESS_MAIN
