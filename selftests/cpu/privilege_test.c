// SPDX-License-Identifier: GPL-2.0
/*
 * What a process counted while it was privileged stays hidden from its user.
 *
 * board: --icount --idle
 */
#include <sys/mman.h>
#include <sys/stat.h>

#include "cpu/fixture.h"

/* The work done with privilege, and more than a child does between its fork and its exec. */
#define SECRET		(20 * MILLION)
#define BEFORE_EXEC	50000
#define SETUID_COPY	"/tmp/invpkg-privilege"

MODULE_FIXTURE(past, KNOWN_BASE);

static _Noreturn void work_and_stop(void)
{
	for (;;) {
		spin(MILLION);
		raise(SIGSTOP);
	}
}

static _Noreturn void exec_role(const char *path, const char *role)
{
	execl(path, "privilege_test", "--role", role, NULL);
	_exit(127);
}

/* The tests run this program again, as a plain one or through a setuid copy. */
static void __attribute__((constructor(101))) play_role(int argc, char **argv)
{
	if (argc != 3 || strcmp(argv[1], "--role") != 0)
		return;
	if (!strcmp(argv[2], "plain"))
		work_and_stop();
	/* So short that no other slice need end before the privileges do. */
	must(!geteuid());
	spin(2 * MILLION);
	must(!unlink(SETUID_COPY) && !setresuid(UID_USER, UID_USER, UID_USER));
	exec_role(SETUID_COPY "-plain", "plain");
}

static void install_copies(void)
{
	must(!chmod(INVPKG_DEVICE, 0666));
	must(!run_shell("install -m 755 /proc/%d/exe " SETUID_COPY "-plain", getpid()));
}

static void install_setuid_copy(void)
{
	install_copies();
	must(!run_shell("install -m 4755 /proc/%d/exe " SETUID_COPY, getpid()));
}

static void wait_for_stop(pid_t pid)
{
	int status;

	must(waitpid(pid, &status, WUNTRACED) == pid && WIFSTOPPED(status));
}

static void run_again(pid_t pid)
{
	must(!kill(pid, SIGCONT));
	wait_for_stop(pid);
}

/* The user instructions of the plain program, loader and all, in a process that hides nothing. */
static int64_t plain_cost(void)
{
	pid_t pid = fork_child();
	int64_t cost;

	if (!pid)
		exec_role(SETUID_COPY "-plain", "plain");
	wait_for_stop(pid);
	cost = tally_process(pid, USER_INSTRUCTIONS).value;
	kill_child(pid);
	return cost;
}

static uint64_t count_in_text(pid_t pid)
{
	FILE *file = fdopen(dev_open(), "r");
	uint64_t value = UINT64_MAX;
	char line[1024];

	/* Six columns come before the events. */
	while (fgets(line, sizeof(line), file))
		if (strtol(line, NULL, 10) == pid)
			must(sscanf(line, "%*s %*s %*s %*s %*s %*s %*s %*s %" SCNu64, &value) == 1);
	fclose(file);
	return value;
}

/* Of the user instructions of @pid, its user sees from @low to @high in every kind of row. */
static void expect_shown(struct __test_metadata *_metadata, pid_t pid, int64_t low, int64_t high)
{
	struct reading reading = { 0 };

	EXPECT_BETWEEN(low, high, count_in_text(pid));
	ASSERT_EQ(0, dev_read_base(pid, INVPKG_READ_THREADS, &reading));
	EXPECT_EQ(2, dev_count_rows(&reading, INVPKG_ROW_PROCESS) +
		     dev_count_rows(&reading, INVPKG_ROW_THREAD));
	for_each_row(row, &reading) {
		EXPECT_BETWEEN(low, high, tally_row(row, USER_INSTRUCTIONS).value);
		EXPECT_TRUE(row->flags & INVPKG_ROW_WITHHELD);
		EXPECT_LT(0, row->withheld_ns);
	}
}

TEST_F(past, is_left_out_from_the_exec_that_ends_it)
{
	pid_t pid, reader;
	int64_t cost;

	install_copies();
	cost = plain_cost();
	pid = fork_child();
	if (!pid) {
		spin(SECRET);
		become_user(UID_USER);
		exec_role(SETUID_COPY "-plain", "plain");
	}
	wait_for_stop(pid);
	EXPECT_LT(SECRET + MILLION, tally_process(pid, USER_INSTRUCTIONS).value);
	/* An event that stays in the base set keeps its baseline, wherever it moves. */
	ASSERT_EQ(0, set_base_events("instructions:u"));
	ASSERT_EQ(0, set_base_events(KNOWN_EVENTS));
	reader = fork_child();
	if (!reader) {
		become_user(UID_USER);
		expect_shown(_metadata, pid, cost - BEFORE_EXEC, cost + 1000);
		_exit(0);
	}
	EXPECT_EQ(0, wait_child(reader));
	EXPECT_LT(SECRET + MILLION, tally_process(pid, USER_INSTRUCTIONS).value);
	kill_child(pid);
}

static void *spin_in_secret(void *unused)
{
	spin(SECRET);
	return NULL;
}

TEST_F(past, is_left_out_without_an_exec_and_for_threads_that_have_exited)
{
	pid_t pid;

	install_copies();
	pid = fork_child();
	if (!pid) {
		pthread_t thread;

		must(!pthread_create(&thread, NULL, spin_in_secret, NULL));
		must(!pthread_join(thread, NULL));
		spin(SECRET);
		become_user(UID_USER);
		work_and_stop();
	}
	wait_for_stop(pid);
	become_user(UID_USER);
	expect_shown(_metadata, pid, 0, 0);
	run_again(pid);
	expect_shown(_metadata, pid, MILLION, MILLION + 1000);
	kill_child(pid);
}

static _Noreturn void work_undumpable(void)
{
	must(!prctl(PR_SET_DUMPABLE, 0));
	spin(SECRET);
	must(!prctl(PR_SET_DUMPABLE, 1));
	work_and_stop();
}

TEST_F(past, is_left_out_if_it_was_undumpable_from_birth)
{
	pid_t pid;

	install_copies();
	become_user(UID_USER);
	must(!prctl(PR_SET_DUMPABLE, 0));
	pid = fork_child();
	if (!pid)
		work_undumpable();
	wait_for_stop(pid);
	expect_shown(_metadata, pid, 0, 0);
	kill_child(pid);
}

/* The kernel is the judge of what a user may know of a process that was the user's before. */
TEST_F(past, is_no_more_than_the_user_gets_from_perf)
{
	pid_t user;

	install_copies();
	must(!run_shell("cd /proc/sys/kernel && cp perf_event_paranoid /tmp && echo 2 > perf_event_paranoid"));
	user = fork_child();
	if (!user) {
		int64_t before;
		pid_t pid;
		int peer;

		become_user(UID_USER);
		pid = fork_child();
		if (!pid) {
			raise(SIGSTOP);
			work_undumpable();
		}
		wait_for_stop(pid);
		before = tally_process(pid, USER_INSTRUCTIONS).value;
		peer = peer_user_instructions(pid, 0);
		run_again(pid);
		EXPECT_BETWEEN(SECRET + MILLION, peer_read(peer) + SLACK,
			       tally_process(pid, USER_INSTRUCTIONS).value - before);
		kill_child(pid);
		_exit(!__test_passed(_metadata));
	}
	EXPECT_EQ(0, wait_child(user));
	must(!run_shell("cp /tmp/perf_event_paranoid /proc/sys/kernel"));
}

static pid_t start_setuid(struct gate go)
{
	pid_t pid = fork_child();

	if (!pid) {
		gate_wait(go);
		exec_role(SETUID_COPY, "setuid");
	}
	return pid;
}

TEST_F(past, is_left_out_between_two_plain_programs)
{
	struct gate go = gate_new();
	struct reading reading = { 0 };
	int64_t cost;
	pid_t pid;

	install_setuid_copy();
	become_user(UID_USER);
	cost = plain_cost();
	pid = start_setuid(go);
	ASSERT_EQ(0, dev_read_base(pid, 0, &reading));
	EXPECT_EQ(0, dev_row(&reading, INVPKG_ROW_PROCESS, pid)->flags);
	gate_open(go);
	wait_for_stop(pid);
	expect_shown(_metadata, pid, cost - BEFORE_EXEC, cost + 1000);
	kill_child(pid);
}

/* The target may have run up to the exec, and the session then loses it. */
static void expect_lost_at_exec(struct __test_metadata *_metadata, struct dev_session *session,
				pid_t pid)
{
	const struct invpkg_row *row = dev_row(dev_session_rows(session), INVPKG_ROW_PROCESS, pid);
	struct tally tally = tally_row(row, 0);

	EXPECT_TRUE(row->flags & INVPKG_ROW_DENIED);
	EXPECT_BETWEEN(0, BEFORE_EXEC, tally.value);
	EXPECT_LT(tally.counted_ns, tally.run_ns);
}

TEST_F(past, is_not_in_a_session_that_starts_at_its_exec)
{
	struct gate go = gate_new();
	struct dev_session session;
	pid_t pid;

	install_setuid_copy();
	become_user(UID_USER);
	pid = start_setuid(go);
	ASSERT_EQ(0, dev_session_open(&session, INVPKG_TARGET_EXEC, pid, "instructions:u"));
	gate_open(go);
	wait_for_stop(pid);
	expect_lost_at_exec(_metadata, &session, pid);
	/* Even the loader is the privileged program's. */
	EXPECT_EQ(0, session_count(&session, pid, 0).value);
	kill_child(pid);
}

TEST_F(past, is_not_in_a_session_that_the_thread_opened_on_itself)
{
	struct dev_session session;
	pid_t pid;

	install_setuid_copy();
	become_user(UID_USER);
	dev_session_prepare(&session, INVPKG_TARGET_SELF, 0, "instructions:u");
	session.fd = dev_open();
	pid = fork_child();
	if (!pid) {
		must(!try_ioctl(session.fd, INVPKG_IOC_SESSION_OPEN, &session.request));
		exec_role(SETUID_COPY, "setuid");
	}
	wait_for_stop(pid);
	expect_lost_at_exec(_metadata, &session, pid);
	kill_child(pid);
}

TEST_F(past, mapped_page_is_not_inherited)
{
	struct invpkg_self *counter;
	struct dev_session session;
	unsigned char resident;
	uint64_t value;
	void *page;
	pid_t pid;

	ASSERT_EQ(0, invpkg_self_open("instructions:u", &counter));
	ASSERT_EQ(self_reads_are_direct(), invpkg_self_is_direct(counter));
	ASSERT_EQ(0, dev_session_open(&session, INVPKG_TARGET_SELF, 0, "instructions:u"));
	page = map_self_page(session.fd);
	EXPECT_EQ(-1, madvise(page, getpagesize(), MADV_DOFORK));

	/* This fork runs none of the C library's handlers. */
	pid = _Fork();
	if (!pid) {
		must(mincore(page, getpagesize(), &resident) && errno == ENOMEM);
		must(invpkg_self_read(counter, &value) == -ESRCH);
		invpkg_self_close(counter);
		must(!invpkg_self_open("instructions:u", &counter));
		must(invpkg_self_is_direct(counter) == self_reads_are_direct());
		spin(MILLION);
		_exit(invpkg_self_read(counter, &value) || value < MILLION || value > MILLION + 20000);
	}
	EXPECT_EQ(0, wait_child(pid));
	EXPECT_EQ(self_reads_are_direct(), invpkg_self_is_direct(counter));
	EXPECT_EQ(0, invpkg_self_read(counter, &value));
}

TEST_HARNESS_MAIN
