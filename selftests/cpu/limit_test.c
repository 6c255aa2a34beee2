// SPDX-License-Identifier: GPL-2.0
/*
 * The stated limits hold. Reaching them takes tens of thousands of processes.
 *
 * board-all: --kernel 6.12 --icount --idle
 */
#include <sys/resource.h>
#include <sys/stat.h>

#include "cpu/fixture.h"

MODULE_FIXTURE(limit, KNOWN_BASE);

static void become_user_with_device(uid_t uid)
{
	must(!setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 4096, 4096 }));
	must(!chmod(INVPKG_DEVICE, 0666));
	become_user(uid);
}

static int fill_thread(struct dev_session *session, pid_t pid)
{
	int err = 0;

	for (int i = 0; i < INVPKG_MAX_THREAD_SESSIONS && !err; i++)
		err = dev_session_open(session, INVPKG_TARGET_THREAD, pid, "");
	return err;
}

TEST_F(limit, sessions_on_a_thread)
{
	struct dev_session last, extra;

	ASSERT_EQ(0, fill_thread(&last, getpid()));
	EXPECT_EQ(-EDQUOT, dev_session_open(&extra, INVPKG_TARGET_SELF, 0, ""));
	dev_session_close(&last);
	EXPECT_EQ(0, dev_session_open(&extra, INVPKG_TARGET_SELF, 0, ""));
}

TEST_F(limit, events_in_a_session)
{
	struct dev_session session;

	dev_session_prepare(&session, INVPKG_TARGET_THREAD, getpid(), "");
	for (int i = 0; i < INVPKG_MAX_EVENTS; i++) {
		snprintf(session.events[i].name, INVPKG_NAME_LEN, "r%x", 0x100 + i);
		/* Two groups of three do not fit at once, so these need 43 rounds. */
		session.events[i].group = 1 + i / 3;
	}
	session.request.nr_events = INVPKG_MAX_EVENTS;
	EXPECT_EQ(-E2BIG, dev_session_start(&session));

	for (int i = 0; i < INVPKG_MAX_EVENTS; i++)
		session.events[i].group = 0;
	EXPECT_EQ(0, dev_session_start(&session));
	EXPECT_BETWEEN(2, INVPKG_MAX_ROUNDS, session.request.rounds[0]);
}

/* A mapping keeps its session, so this limits mapped pages too. */
TEST_F(limit, sessions_of_a_user)
{
	struct dev_session last, extra;

	become_user_with_device(UID_USER);
	for (int i = 0; i < INVPKG_MAX_USER_SESSIONS / INVPKG_MAX_THREAD_SESSIONS; i++)
		ASSERT_EQ(0, fill_thread(&last, runner_start(0).pid));
	EXPECT_EQ(-EDQUOT, dev_session_open(&extra, INVPKG_TARGET_SELF, 0, ""));
	dev_session_close(&last);
	EXPECT_EQ(0, dev_session_open(&extra, INVPKG_TARGET_SELF, 0, ""));
}

/* Past the limit, processes lose their rows but not their counts. */
TEST_F(limit, records_of_a_user)
{
	const unsigned int count = INVPKG_MAX_USER_RECORDS + 2000;
	struct dev_session session;
	const struct reading *rows;

	become_user_with_device(UID_USER);
	ASSERT_EQ(0, dev_session_open(&session, INVPKG_TARGET_EXEC, 0, "instructions:u"));
	for (unsigned int i = 0; i < count; i++)
		must(!wait_child(spawn_loop(1000)));

	rows = dev_session_rows(&session);
	EXPECT_BETWEEN(INVPKG_MAX_USER_RECORDS / 2, INVPKG_MAX_USER_RECORDS,
		       dev_count_rows(rows, INVPKG_ROW_PROCESS));
	EXPECT_EQ(1, dev_count_rows(rows, INVPKG_ROW_EXITED));
	EXPECT_EQ(count * 1000ULL, tally_all(rows, 0).value);
}

TEST_HARNESS_MAIN
