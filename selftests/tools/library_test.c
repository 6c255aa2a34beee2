// SPDX-License-Identifier: GPL-2.0
/*
 * libinvpkg's sessions and watches, under more exits than the module keeps.
 *
 * board: --kernel 6.12 --icount --big-little
 */
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <invpkg.h>

#include "kselftest_harness.h"
#include "lib/module.h"
#include "lib/process.h"

#define TIMEOUT_S	1800
#define MARK		42

struct tally {
	uint64_t run_ns;
	unsigned int final, threads;
};

FIXTURE(library) {
	struct invpkg_session *session;
	struct invpkg_watch *watch;
};

FIXTURE_SETUP(library)
{
	ASSERT_EQ(0, load_module(""));
}

FIXTURE_TEARDOWN(library)
{
	invpkg_session_close(self->session);
	invpkg_watch_close(self->watch);
	unload_module();
}

static void have_children(unsigned int count)
{
	while (count--) {
		pid_t pid = fork();

		if (!pid)
			_exit(MARK);
		must(wait_child(pid) == MARK);
	}
}

static uint64_t run_ns(const struct invpkg_row *row)
{
	uint64_t ns = 0;

	for (unsigned int type = 0; row && type < row->nr_core_types; type++)
		ns += invpkg_row_counts(row, type)->run_ns;
	return ns;
}

static bool is_marked(const struct invpkg_row *row)
{
	return row->kind == INVPKG_ROW_PROCESS && row->flags & INVPKG_ROW_FINAL &&
	       WEXITSTATUS(row->exit_status) == MARK;
}

static void add_change(const struct invpkg_row *before, const struct invpkg_row *row, void **cookie,
		       void *data)
{
	struct tally *tally = data;

	if (row->kind != INVPKG_ROW_THREAD)
		tally->run_ns += run_ns(row) - run_ns(before);
	tally->final += is_marked(row);
	tally->threads += row->kind == INVPKG_ROW_THREAD && !before;
}

static struct tally walk(const struct invpkg_session *session)
{
	struct tally tally = {};

	for (const struct invpkg_row *row = NULL; (row = invpkg_session_next(session, row));)
		add_change(NULL, row, NULL, &tally);
	return tally;
}

/* Follows a process that has @count children, reading only when the module asks. */
static struct tally follow(struct invpkg_session **session, unsigned int count, unsigned int flags)
{
	struct invpkg_session_open request = { .target = INVPKG_TARGET_PROCESS };
	struct pollfd event = { .events = POLLIN };
	struct gate gate = gate_new();
	struct tally tally = {};

	request.pid = fork_child();
	if (!request.pid) {
		gate_wait(gate);
		have_children(count);
		_exit(0);
	}
	must(!invpkg_session_open(&request, sizeof(request), session));
	event.fd = invpkg_session_fd(*session);
	gate_open(gate);
	do {
		must(poll(&event, 1, -1) == 1);
		must(!invpkg_session_update(*session, flags | INVPKG_READ_THREADS, add_change, &tally));
	} while (!(event.revents & POLLHUP));
	must(!wait_child(request.pid));
	return tally;
}

TEST_F_TIMEOUT(library, a_session_keeps_every_child, TIMEOUT_S)
{
	unsigned int count = full_size() ? 100000 : 1500;
	struct tally changes = follow(&self->session, count, 0), state = walk(self->session);

	EXPECT_EQ(count, state.final);
	EXPECT_EQ(count + 1, state.threads);
	EXPECT_EQ(count, changes.final);
	EXPECT_EQ(state.run_ns, changes.run_ns);
	EXPECT_GT(state.run_ns, 0);
}

TEST_F_TIMEOUT(library, a_session_can_forget_final_rows, TIMEOUT_S)
{
	struct tally changes = follow(&self->session, 100, INVPKG_UPDATE_FORGET), state;

	state = walk(self->session);
	EXPECT_EQ(100, changes.final);
	EXPECT_EQ(0, state.final);
	EXPECT_EQ(0, state.threads);
}

static unsigned int drain(struct invpkg_watch *watch)
{
	const struct invpkg_row *row;
	unsigned int count = 0;
	int err;

	must(!invpkg_watch_stop(watch));
	while (!(err = invpkg_watch_next(watch, &row)))
		count += is_marked(row);
	must(err == -EAGAIN);
	return count;
}

TEST_F_TIMEOUT(library, a_watch_that_is_held_up_loses_nothing, TIMEOUT_S)
{
	unsigned int count = full_size() ? 10000 : 500;

	ASSERT_EQ(0, invpkg_watch_open(&self->watch));
	have_children(count);
	EXPECT_EQ(count, drain(self->watch));
	EXPECT_EQ(0, invpkg_watch_lost(self->watch));
}

TEST_F_TIMEOUT(library, a_full_watch_counts_what_it_lost, TIMEOUT_S)
{
	unsigned int seen;
	int size = 16384;

	ASSERT_EQ(0, invpkg_watch_open(&self->watch));
	ASSERT_EQ(0, setsockopt(invpkg_watch_fd(self->watch), SOL_SOCKET, SO_RCVBUF, &size,
				sizeof(size)));
	have_children(300);
	seen = drain(self->watch);
	EXPECT_LT(seen, 300);
	/* A kernel thread may end meanwhile, and be lost too. */
	EXPECT_GE(seen + invpkg_watch_lost(self->watch), 300);
	EXPECT_LE(seen + invpkg_watch_lost(self->watch), 310);
}

TEST(without_the_module)
{
	struct invpkg_rows *rows = NULL;
	struct invpkg_watch *watch;
	struct invpkg *device;

	ASSERT_EQ(0, unload_module());
	EXPECT_EQ(-ENODEV, invpkg_open(&device));
	EXPECT_EQ(-ENODEV, invpkg_watch_open(&watch));
	EXPECT_EQ(-ENODEV, invpkg_dump(0, 0, &rows));
	invpkg_rows_free(rows);
}

TEST_HARNESS_MAIN
