// SPDX-License-Identifier: GPL-2.0
/*
 * Which threads a session follows, and how its rows come out.
 *
 * board: --icount --idle
 * board-all: --cache-model --parallel
 */
#include "cpu/fixture.h"

#define MOST_CHILDREN	500
#define NR_CHILDREN	test_size(200, MOST_CHILDREN)

MODULE_FIXTURE(tree, KNOWN_BASE);

static bool hung_up(struct dev_session *session, int timeout_ms)
{
	struct pollfd event = { .fd = session->fd };

	return poll(&event, 1, timeout_ms) == 1 && event.revents & POLLHUP;
}

/* On a board with a GPU, every process's row also says that its jobs are counted. */
static unsigned int cpu_flags(const struct invpkg_row *row)
{
	return row->flags & ~INVPKG_ROW_GPU_JOBS;
}

static uint64_t child_length(int child)
{
	return 1000 + 50 * child;
}

/* As "perf stat" counts a tree. */
static int perf_count_tree(pid_t pid)
{
	struct perf_event_attr attr = peer_event(0, ARM_INSTRUCTIONS);

	attr.exclude_kernel = 1;
	attr.exclude_hv = 1;
	attr.inherit = 1;
	return peer_open(&attr, pid, -1, -1);
}

/* Returns it stopped. When it goes on, it runs the children and lists them in @pids. */
static pid_t start_parent(pid_t *pids)
{
	pid_t pid = fork_child();
	int status;

	if (pid) {
		must(waitpid(pid, &status, WUNTRACED) == pid && WIFSTOPPED(status));
		return pid;
	}
	/* One perf event serves one kind of core. */
	if (dev_info().nr_core_types > 1)
		pin_to_cpu(0);
	raise(SIGSTOP);
	for (int i = 0; i < NR_CHILDREN; i++)
		pids[i] = spawn_loop(child_length(i));
	for (int i = 0; i < NR_CHILDREN; i++)
		must(!wait_child(pids[i]));
	_exit(0);
}

static void expect_each_final_once(struct __test_metadata *_metadata, struct invpkg_watch *watch,
				   const struct reading *session, pid_t parent)
{
	static bool seen[MOST_CHILDREN];

	for (int left = NR_CHILDREN; left;) {
		const struct invpkg_row *row = listener_next(watch, 60000), *same;
		uint64_t length;

		ASSERT_NE(NULL, row);
		if (row->ppid != parent)
			continue;
		same = dev_row(session, INVPKG_ROW_PROCESS, row->pid);
		length = tally_row(same, 0).value;
		EXPECT_EQ(same->id, row->id);
		/* The base set also has what came before the exec. */
		EXPECT_BETWEEN(length, length + 30000, tally_row(row, USER_INSTRUCTIONS).value);
		ASSERT_GT(NR_CHILDREN, (length - 1000) / 50);
		EXPECT_FALSE(seen[(length - 1000) / 50]);
		seen[(length - 1000) / 50] = true;
		left--;
	}
	EXPECT_EQ(0, invpkg_watch_lost(watch));
}

TEST_F(tree, hundreds_of_children)
{
	pid_t *pids = shared_memory(NR_CHILDREN * sizeof(*pids)), parent = start_parent(pids);
	struct invpkg_watch *watch = listener_open();
	int perf = perf_count_tree(parent);
	struct dev_session session, whole;
	const struct reading *rows;
	uint64_t total = 0;

	ASSERT_EQ(0, dev_session_open(&session, INVPKG_TARGET_EXEC, parent, "instructions:u"));
	ASSERT_EQ(0, dev_session_open(&whole, INVPKG_TARGET_PROCESS, parent, "instructions:u"));
	kill(parent, SIGCONT);
	ASSERT_EQ(0, wait_child(parent));

	rows = dev_session_rows(&session);
	EXPECT_EQ(NR_CHILDREN, dev_count_rows(rows, INVPKG_ROW_PROCESS));
	for (int i = 0; i < NR_CHILDREN; i++) {
		const struct invpkg_row *row = dev_row(rows, INVPKG_ROW_PROCESS, pids[i]);

		EXPECT_EQ(INVPKG_ROW_FINAL, cpu_flags(row));
		EXPECT_EXACT(child_length(i), tally_row(row, 0));
		total += child_length(i);
	}
	EXPECT_BETWEEN(total, total + NR_CHILDREN * SLACK, tally_all(rows, 0).value);
	EXPECT_EQ(peer_read(perf), tally_all(dev_session_rows(&whole), 0).value);
	expect_each_final_once(_metadata, watch, rows, parent);
}

TEST_F(tree, orphan_is_followed_until_it_ends)
{
	pid_t *orphan = shared_memory(sizeof(*orphan));
	struct gate start = gate_new(), orphaned = gate_new();
	struct dev_session session;
	pid_t parent = fork_child();

	if (!parent) {
		pid_t pid;

		gate_wait(start);
		pid = fork();
		if (!pid) {
			gate_wait(orphaned);
			spin(MILLION);
			exec_loop(7 * MILLION);
		}
		*orphan = pid;
		exec_loop(2 * MILLION);
	}
	ASSERT_EQ(0, dev_session_open(&session, INVPKG_TARGET_EXEC, parent, "instructions:u"));
	gate_open(start);
	ASSERT_EQ(0, wait_child(parent));
	EXPECT_EXACT(2 * MILLION, session_count(&session, parent, 0));
	EXPECT_FALSE(hung_up(&session, 0));

	gate_open(orphaned);
	EXPECT_TRUE(hung_up(&session, 60000));
	EXPECT_EXACT(7 * MILLION, session_count(&session, *orphan, 0));
	EXPECT_EQ(parent, dev_row(&session.reading, INVPKG_ROW_PROCESS, *orphan)->ppid);
}

static struct gate thread_go;

static void *second_thread(void *unused)
{
	gate_wait(thread_go);
	spin(20 * MILLION);
	return NULL;
}

/* Its first thread runs 1 million instructions, its second 20, and a later child 300. */
static pid_t start_family(struct gate go)
{
	struct gate ready = gate_new();
	pthread_t thread;
	pid_t pid = fork_child();

	if (pid) {
		gate_wait(ready);
		return pid;
	}
	thread_go = gate_new();
	must(!pthread_create(&thread, NULL, second_thread, NULL));
	gate_open(ready);
	gate_wait(go);
	spin(MILLION);
	gate_open(thread_go);
	pthread_join(thread, NULL);
	_exit(wait_child(start_loop(300 * MILLION, -1)));
}

TEST_F(tree, each_target_takes_the_right_threads)
{
	static const struct {
		unsigned int target, flags, millions, threads;
	} cases[] = {
		{ INVPKG_TARGET_PROCESS, 0, 321, 3 },
		{ INVPKG_TARGET_PROCESS, INVPKG_SESSION_NO_INHERIT, 21, 2 },
		{ INVPKG_TARGET_THREAD, 0, 301, 2 },
		{ INVPKG_TARGET_THREAD, INVPKG_SESSION_NO_INHERIT, 1, 1 },
		{ INVPKG_TARGET_EXEC, 0, 300, 1 },
	};
	static struct dev_session sessions[ARRAY_SIZE(cases)];
	struct gate go = gate_new();
	pid_t pid = start_family(go);

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		dev_session_prepare(&sessions[i], cases[i].target, pid, "instructions:u");
		sessions[i].request.flags = cases[i].flags;
		ASSERT_EQ(0, dev_session_start(&sessions[i]));
	}
	gate_open(go);
	ASSERT_EQ(0, wait_child(pid));

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct reading *rows = dev_session_rows(&sessions[i]);
		uint64_t threads = 0;

		EXPECT_BETWEEN(cases[i].millions * MILLION, cases[i].millions * MILLION + 100000,
			       tally_all(rows, 0).value);
		EXPECT_EQ(cases[i].threads, dev_count_rows(rows, INVPKG_ROW_THREAD));
		for_each_row(row, rows)
			threads += row->kind == INVPKG_ROW_THREAD ? tally_row(row, 0).value : 0;
		EXPECT_EQ(tally_all(rows, 0).value, threads);
		EXPECT_TRUE(hung_up(&sessions[i], 60000));
	}
}

static const struct reading *changes(struct dev_session *session)
{
	must(!dev_read(session->fd, INVPKG_IOC_SESSION_READ, 0,
		       INVPKG_READ_CHANGES | INVPKG_READ_SETTLE, &session->reading));
	return &session->reading;
}

TEST_F(tree, changes_show_each_row_when_it_moves)
{
	struct runner runner = runner_start(0);
	struct invpkg_read no_room = { .flags = INVPKG_READ_CHANGES };
	const struct invpkg_row *row;
	struct dev_session session;

	ASSERT_EQ(0, dev_session_open(&session, INVPKG_TARGET_PROCESS, runner.pid,
				      "instructions:u"));
	runner_run(runner, MILLION);
	/* A read that fails has shown nothing. */
	EXPECT_EQ(-ENOSPC, try_ioctl(session.fd, INVPKG_IOC_SESSION_READ, &no_room));
	EXPECT_EXACT(MILLION, tally_all(changes(&session), 0));
	EXPECT_TRUE(eventually(!changes(&session)->size));

	runner_stop(runner);
	row = dev_row(changes(&session), INVPKG_ROW_PROCESS, runner.pid);
	EXPECT_EQ(INVPKG_ROW_FINAL, cpu_flags(row));
	EXPECT_EXACT(MILLION, tally_row(row, 0));
	EXPECT_EQ(NULL, dev_find(changes(&session), INVPKG_ROW_PROCESS, runner.pid));
}

TEST_HARNESS_MAIN
