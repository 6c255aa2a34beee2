// SPDX-License-Identifier: GPL-2.0
/*
 * A member's sessions make way for root's, and say what they missed.
 *
 * board: --cache-model --icount
 */
#include <sys/stat.h>

#include "cpu/fixture.h"

#define PASSES		20000
/* Each takes the three free counters. */
#define MEMBERS_EVENTS	"r70:u,r71:u,r74:u"
#define ROOTS_EVENTS	"r75:u,r7e:u,r7d:u"

FIXTURE_VARIANT(rank) {
	const char *parameters;
};

MODULE_FIXTURE(rank, variant->parameters);
FIXTURE_VARIANT_ADD(rank, direct) { "" };
FIXTURE_VARIANT_ADD(rank, portable) { "portable=1" };

/* A member that counts a runner of its own, and runs it whenever it is told to. */
struct member {
	pid_t pid, runner;
	struct gate go, done;
	/* The SIMD operations that its session has counted. */
	struct tally simd;
};

static _Noreturn void serve(struct member *member, unsigned int nr_sessions)
{
	struct dev_session session;
	struct runner runner;

	become_user(UID_USER);
	runner = runner_start(0);
	member->runner = runner.pid;
	while (nr_sessions--)
		must(!dev_session_open(&session, INVPKG_TARGET_PROCESS, runner.pid, MEMBERS_EVENTS));
	for (;;) {
		/* A stop is reported before the task leaves its CPU, and its row grows until then. */
		must(eventually(process_number(runner.pid, "syscall", "running") < 0));
		member->simd = session_count(&session, runner.pid, 2);
		gate_open(member->done);
		gate_wait(member->go);
		runner_mix(runner, PASSES);
		runner_wait(runner);
	}
}

static struct member *member_start(unsigned int nr_sessions)
{
	struct member *member = shared_memory(sizeof(*member));
	pid_t pid;

	must(!chmod(INVPKG_DEVICE, 0666));
	member->go = gate_new();
	member->done = gate_new();
	pid = fork_child();
	if (!pid)
		serve(member, nr_sessions);
	member->pid = pid;
	gate_wait(member->done);
	return member;
}

/* What the member's session counts of one job. */
static struct tally member_run(struct member *member)
{
	struct tally before = member->simd;

	gate_open(member->go);
	gate_wait(member->done);
	return tally_since(before, member->simd);
}

static void member_stop(struct member *member)
{
	kill(member->runner, SIGKILL);
	kill_child(member->pid);
}

static void expect_absent(struct __test_metadata *_metadata, struct tally tally)
{
	EXPECT_EQ(0, tally.value);
	EXPECT_LT(PASSES * MIX_INSTRUCTIONS, tally.run_ns);
	EXPECT_BETWEEN(0, 4, tally.counted_ns);
}

TEST_F(rank, root_takes_the_counters_and_the_member_gets_them_back)
{
	struct member *member = member_start(1);
	struct dev_session root;

	EXPECT_EXACT(MIX_SIMD * PASSES, member_run(member));
	ASSERT_EQ(0, dev_session_open(&root, INVPKG_TARGET_ALL, 0, ROOTS_EVENTS));
	expect_absent(_metadata, member_run(member));
	EXPECT_EXACT(MIX_FLOATS * PASSES, session_count(&root, member->runner, 0));
	EXPECT_EXACT(MIX_DMBS * PASSES, session_count(&root, member->runner, 1));
	EXPECT_EXACT(MIX_DSBS * PASSES, session_count(&root, member->runner, 2));
	dev_session_close(&root);
	EXPECT_EXACT(MIX_SIMD * PASSES, member_run(member));
	member_stop(member);
}

TEST_F(rank, both_are_exact_if_they_fit_however_many_the_member_has)
{
	struct member *member = member_start(INVPKG_MAX_THREAD_SESSIONS);
	struct dev_session root;

	ASSERT_EQ(0, dev_session_open(&root, INVPKG_TARGET_PROCESS, member->runner, "r74:u"));
	EXPECT_EXACT(MIX_SIMD * PASSES, member_run(member));
	EXPECT_EXACT(MIX_SIMD * PASSES, session_count(&root, member->runner, 0));
	member_stop(member);
}

TEST_F(rank, counters_that_root_spares_for_sampling_come_from_the_member)
{
	struct member *member = member_start(1);
	int before = unused_counters();
	struct dev_session root;

	dev_session_prepare(&root, INVPKG_TARGET_THREAD, getpid(), "instructions");
	root.request.spare_counters = 2;
	ASSERT_EQ(0, dev_session_start(&root));
	EXPECT_EQ(before + 2, unused_counters());
	expect_absent(_metadata, member_run(member));
	dev_session_close(&root);
	EXPECT_EXACT(MIX_SIMD * PASSES, member_run(member));
	member_stop(member);
}

TEST_F(rank, refusal_names_the_holder)
{
	struct member *member = member_start(1);
	struct dev_session rival;
	pid_t pid = fork_child();

	if (!pid) {
		become_user(UID_USER);
		EXPECT_EQ(-EBUSY, dev_session_open(&rival, INVPKG_TARGET_PROCESS, member->runner,
						   ROOTS_EVENTS));
		EXPECT_EQ(member->pid, rival.request.holder_pid);
		EXPECT_EQ(UID_USER, rival.request.holder_uid);
		_exit(0);
	}
	EXPECT_EQ(0, wait_child(pid));
	member_stop(member);
}

TEST_HARNESS_MAIN
