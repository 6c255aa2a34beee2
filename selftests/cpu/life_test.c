// SPDX-License-Identifier: GPL-2.0
/*
 * Packages through the life of threads and processes.
 *
 * board: --icount --idle --kmemleak
 * board-all: --cache-model --parallel
 */
#include <glob.h>
#include <linux/io_uring.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "cpu/fixture.h"
#include "lib/crowd.h"

/* More than the C library takes to start and end a thread or a child. */
#define LIBC_SLACK	30000

MODULE_FIXTURE(life, KNOWN_BASE);

static void *spin_thread(void *instructions)
{
	spin((uintptr_t)instructions);
	return NULL;
}

static void run_thread(void *(*function)(void *), uintptr_t argument)
{
	pthread_t thread;

	must(!pthread_create(&thread, NULL, function, (void *)argument));
	must(!pthread_join(thread, NULL));
}

static void expect_rows_for_all_threads(struct __test_metadata *_metadata, pid_t pid,
					size_t nr_threads)
{
	struct reading reading = { 0 };
	char pattern[32];
	glob_t tasks;

	snprintf(pattern, sizeof(pattern), "/proc/%d/task/*", pid);
	ASSERT_EQ(0, glob(pattern, 0, NULL, &tasks));
	ASSERT_EQ(nr_threads, tasks.gl_pathc);
	ASSERT_EQ(0, dev_read_base(pid, INVPKG_READ_THREADS, &reading));

	EXPECT_EQ(nr_threads, dev_row(&reading, INVPKG_ROW_PROCESS, pid)->nr_threads);
	EXPECT_EQ(nr_threads, dev_count_rows(&reading, INVPKG_ROW_THREAD));
	for (char **path = tasks.gl_pathv; *path; path++) {
		pid_t tid = (pid_t)strtol(strrchr(*path, '/') + 1, NULL, 10);

		EXPECT_EQ(pid, dev_row(&reading, INVPKG_ROW_THREAD, tid)->pid);
	}
}

TEST_F(life, threads_alive_at_load)
{
	struct runner old = runner_start(0), young;
	pid_t crowd = crowd_start(20, CROWD_THREADS);
	struct reading reading = { 0 };

	runner_run(old, MILLION);
	ASSERT_EQ(0, load_module(KNOWN_BASE));
	young = runner_start(0);

	runner_run(old, 3 * MILLION);
	EXPECT_EXACT(3 * MILLION, tally_process(old.pid, USER_INSTRUCTIONS));
	expect_rows_for_all_threads(_metadata, crowd, 21);

	ASSERT_EQ(0, dev_read_base(0, 0, &reading));
	EXPECT_EQ(INVPKG_ROW_BEFORE_LOAD, dev_row(&reading, INVPKG_ROW_PROCESS, old.pid)->flags);
	EXPECT_EQ(0, dev_row(&reading, INVPKG_ROW_PROCESS, young.pid)->flags);
	EXPECT_EQ(INVPKG_ROW_BEFORE_LOAD | INVPKG_ROW_KERNEL,
		  dev_row(&reading, INVPKG_ROW_PROCESS, 2)->flags);
	/* The kernel's own figures start at load too. */
	EXPECT_EQ(0, dev_row(&reading, INVPKG_ROW_PROCESS, crowd)->faults);
	EXPECT_EQ(0, dev_info().untracked);
}

/* The kernel makes this thread without passing through sched_process_fork. */
TEST_F(life, io_uring_thread_has_a_package)
{
	struct io_uring_params params = { .flags = IORING_SETUP_SQPOLL, .sq_thread_idle = 1 };

	ASSERT_LE(0, syscall(SYS_io_uring_setup, 1, &params));
	expect_rows_for_all_threads(_metadata, getpid(), 2);
}

TEST_F(life, process_includes_exited_threads)
{
	struct tally before = tally_process(getpid(), USER_INSTRUCTIONS), counted;

	for (int i = 0; i < 5; i++)
		run_thread(spin_thread, 10 * MILLION);
	counted = tally_since(before, tally_process(getpid(), USER_INSTRUCTIONS));
	EXPECT_BETWEEN(50 * MILLION, 50 * MILLION + 5 * LIBC_SLACK, counted.value);
	EXPECT_BETWEEN(-4, 4, counted.run_ns - counted.counted_ns);
}

static void *spin_and_exec(void *unused)
{
	spin(20 * MILLION);
	exec_loop(3 * MILLION);
}

/* The thread takes over the leader's pid, and the leader dies under the thread's. */
TEST_F(life, exec_from_a_thread_that_is_not_the_leader)
{
	struct invpkg_watch *watch = listener_open();
	const struct invpkg_row *row;
	struct dev_session session;
	pid_t pid;

	ASSERT_EQ(0, dev_session_open(&session, INVPKG_TARGET_EXEC, 0, "instructions:u"));
	pid = fork_child();
	if (!pid) {
		spin(100 * MILLION);
		run_thread(spin_and_exec, 0);
	}
	ASSERT_EQ(0, wait_child(pid));

	EXPECT_EXACT(3 * MILLION, session_count(&session, pid, 0));
	EXPECT_EQ(1, dev_count_rows(&session.reading, INVPKG_ROW_PROCESS));

	row = listener_find(watch, pid);
	EXPECT_BETWEEN(123 * MILLION, 123 * MILLION + 3 * LIBC_SLACK,
		       tally_row(row, USER_INSTRUCTIONS).value);
	EXPECT_STREQ("loop", row->comm);
	EXPECT_EQ(0, row->exit_status);
}

static struct gate go_on;

static void *spin_after_gate(void *unused)
{
	gate_wait(go_on);
	spin(5 * MILLION);
	_exit(7);
}

static int live_threads(pid_t pid)
{
	static struct reading reading;

	must(!dev_read_base(pid, 0, &reading));
	return (int)dev_row(&reading, INVPKG_ROW_PROCESS, pid)->nr_threads;
}

TEST_F(life, process_outlives_its_leader)
{
	struct invpkg_watch *watch = listener_open();
	struct gate started = gate_new();
	const struct invpkg_row *row;
	pthread_t thread;
	pid_t pid;

	go_on = gate_new();
	pid = fork_child();
	if (!pid) {
		spin(MILLION);
		must(!pthread_create(&thread, NULL, spin_after_gate, NULL));
		gate_open(started);
		syscall(SYS_exit, 0);
	}
	gate_wait(started);
	ASSERT_TRUE(eventually(live_threads(pid) == 1));
	gate_open(go_on);
	ASSERT_EQ(7, wait_child(pid));

	row = listener_find(watch, pid);
	EXPECT_BETWEEN(6 * MILLION, 6 * MILLION + 2 * LIBC_SLACK,
		       tally_row(row, USER_INSTRUCTIONS).value);
	EXPECT_EQ(7 << 8, row->exit_status);
}

TEST_F(life, reused_pid_starts_from_nothing)
{
	struct dev_session session;
	uint64_t ids[2], values[2];
	unsigned int found = 0;
	pid_t pid;

	ASSERT_EQ(0, dev_session_open(&session, INVPKG_TARGET_EXEC, 0, "instructions:u"));
	pid = start_loop(MILLION, -1);
	ASSERT_EQ(0, wait_child(pid));
	next_pid_is(pid);
	ASSERT_EQ(pid, start_loop(2 * MILLION, -1));
	ASSERT_EQ(0, wait_child(pid));

	for_each_row(row, dev_session_rows(&session)) {
		if (row->kind != INVPKG_ROW_PROCESS)
			continue;
		ASSERT_GT(2, found);
		EXPECT_EQ(pid, row->pid);
		ids[found] = row->id;
		values[found++] = tally_row(row, 0).value;
	}
	ASSERT_EQ(2, found);
	EXPECT_NE(ids[0], ids[1]);
	EXPECT_BETWEEN(MILLION, MILLION + SLACK, values[ids[0] > ids[1]]);
	EXPECT_BETWEEN(2 * MILLION, 2 * MILLION + SLACK, values[ids[0] < ids[1]]);

	next_pid_is(pid);
	ASSERT_EQ(pid, runner_start(0).pid);
	EXPECT_BETWEEN(1000, LIBC_SLACK, tally_process(pid, USER_INSTRUCTIONS).value);
}

static void fault_and_move(int pages)
{
	char *memory = mmap(NULL, (size_t)pages * getpagesize(), PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	must(memory != MAP_FAILED);
	for (int i = 0; i < pages; i++) {
		memory[(size_t)i * getpagesize()] = 1;
		pin_to_cpu(i % 2);
	}
}

static long long switches_of(pid_t pid)
{
	return process_number(pid, "status", "voluntary_ctxt_switches") +
	       process_number(pid, "status", "nonvoluntary_ctxt_switches");
}

TEST_F(life, switches_migrations_and_faults_agree_with_the_kernel)
{
	struct invpkg_watch *watch = listener_open();
	struct reading reading = { 0 };
	const struct invpkg_row *row;
	struct rusage usage;
	int status;
	pid_t pid;

	pid = fork_child();
	if (!pid) {
		fault_and_move(30);
		raise(SIGSTOP);
	}
	ASSERT_EQ(pid, waitpid(pid, &status, WUNTRACED));
	/* The stop is reported just before the task's switch. */
	EXPECT_TRUE(eventually(!dev_read_base(pid, 0, &reading) &&
			       dev_row(&reading, INVPKG_ROW_PROCESS, pid)->switches ==
			       switches_of(pid)));
	row = dev_row(&reading, INVPKG_ROW_PROCESS, pid);
	EXPECT_BETWEEN(29, 33, row->migrations);
	EXPECT_LE(29, row->switches);

	kill(pid, SIGKILL);
	ASSERT_EQ(pid, wait4(pid, &status, 0, &usage));
	row = listener_find(watch, pid);
	EXPECT_EQ(usage.ru_minflt + usage.ru_majflt, row->faults);
	EXPECT_LE(30, row->faults);
	EXPECT_EQ(SIGKILL, row->exit_status);
}

#define CGROUP	"/sys/fs/cgroup/invpkg-test"

static void expect_identity(struct __test_metadata *_metadata, const struct invpkg_row *row,
			    uint64_t cgroup, uint64_t earliest_ns)
{
	EXPECT_STREQ("renamed", row->comm);
	EXPECT_EQ(UID_USER, row->uid);
	EXPECT_EQ(getpid(), row->ppid);
	EXPECT_EQ(cgroup, row->cgroup);
	EXPECT_BETWEEN(earliest_ns, monotonic_ns(), row->start_ns);
}

TEST_F(life, live_and_final_rows_say_who_it_is)
{
	struct gate changed = gate_new(), leave = gate_new();
	struct invpkg_watch *watch = listener_open();
	uint64_t start_ns = monotonic_ns();
	const struct invpkg_row *live, *final;
	struct reading reading = { 0 };
	struct stat cgroup;
	pid_t pid;

	mkdir(CGROUP, 0755);
	ASSERT_EQ(0, stat(CGROUP, &cgroup));
	pid = fork_child();
	if (!pid) {
		must(!put_file(CGROUP "/cgroup.procs", "0") && !prctl(PR_SET_NAME, "renamed"));
		become_user(UID_USER);
		gate_open(changed);
		gate_wait(leave);
		_exit(3);
	}
	gate_wait(changed);
	ASSERT_EQ(0, dev_read_base(pid, 0, &reading));
	live = dev_row(&reading, INVPKG_ROW_PROCESS, pid);
	expect_identity(_metadata, live, cgroup.st_ino, start_ns);

	gate_open(leave);
	ASSERT_EQ(3, wait_child(pid));
	final = listener_find(watch, pid);
	expect_identity(_metadata, final, cgroup.st_ino, start_ns);
	EXPECT_EQ(live->id, final->id);
	EXPECT_EQ(INVPKG_ROW_FINAL, final->flags);
	EXPECT_EQ(0, final->nr_threads);
	EXPECT_EQ(-ESRCH, dev_read_base(pid, 0, &reading));
	EXPECT_TRUE(eventually(!rmdir(CGROUP)));
}

TEST_HARNESS_MAIN
