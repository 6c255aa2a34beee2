// SPDX-License-Identifier: GPL-2.0
/*
 * Sessions with events of their own, against a loop with a known mix of
 * instructions. The events are the Cortex-A76's, which the model counts exactly.
 *
 * board: --icount --cache-model
 */
#include "cpu/fixture.h"

#define PASSES		MILLION

/* Like the default, but its third event is another way to count user instructions. */
#define BASE_EVENTS	"cycles,instructions,r1b:u,branch-misses"

struct event_set {
	const char *names;
	unsigned int count;
	unsigned int per_pass[5];
};

#define FIRST_FIVE	"r70:u,r71:u,r74:u,r75:u,r7e:u"
#define SECOND_FIVE	"r72:u,r78:u,r7d:u,r66:u,r79:u"

static const struct event_set first = {
	FIRST_FIVE, 5, { MIX_LOADS, MIX_STORES, MIX_SIMD, MIX_FLOATS, MIX_DMBS }
};
static const struct event_set second = {
	SECOND_FIVE, 5, { MIX_LOADS + MIX_STORES, MIX_BRANCHES, MIX_DSBS, MIX_LOADS, 0 }
};

MODULE_FIXTURE(own, "events=" BASE_EVENTS);

static int follow(struct dev_session *session, struct runner runner, const char *events)
{
	return dev_session_open(session, INVPKG_TARGET_THREAD, runner.pid, events);
}

static void mix_and_wait(struct runner runner, uint64_t passes)
{
	runner_mix(runner, passes);
	runner_wait(runner);
}

static void expect_mix(struct __test_metadata *_metadata, struct dev_session *session,
		       struct runner runner, const struct event_set *set)
{
	for (unsigned int i = 0; i < set->count; i++)
		EXPECT_EXACT(set->per_pass[i] * PASSES, session_count(session, runner.pid, i));
}

TEST_F(own, two_five_event_sessions_on_one_cpu)
{
	struct runner a = runner_start(0), b = runner_start(0), bystander = runner_start(0);
	struct dev_session of_a, of_b;

	ASSERT_EQ(0, follow(&of_a, a, first.names));
	ASSERT_EQ(0, follow(&of_b, b, second.names));
	EXPECT_EQ(1, of_a.request.rounds[0]);
	EXPECT_EQ(1, of_b.request.rounds[0]);

	start_waker(0, 500);
	runner_mix(a, PASSES);
	runner_mix(b, PASSES);
	/* Its base slots are lent out on either side of each of its turns. */
	EXPECT_EXACT(30 * MILLION, base_count_of(bystander, 30 * MILLION));
	runner_wait(a);
	runner_wait(b);

	expect_mix(_metadata, &of_a, a, &first);
	expect_mix(_metadata, &of_b, b, &second);
	EXPECT_LE(10, dev_row(&of_a.reading, INVPKG_ROW_PROCESS, a.pid)->switches);
}

/* The busy events also count the kernel, and so the switch itself. The others never happen. */
TEST_F(own, nothing_leaks_between_slots)
{
	struct runner busy = runner_start(0), quiet = runner_start(0);
	struct dev_session of_busy, of_quiet;

	ASSERT_EQ(0, follow(&of_busy, busy, "r1b,r70,r71,r73,r78"));
	ASSERT_EQ(0, follow(&of_quiet, quiet, "r77,r75,r7c:u,r7d:u,r7e:u"));
	start_waker(0, 500);
	runner_mix(busy, PASSES);
	runner_run(quiet, 30 * MILLION);
	runner_wait(busy);

	for (unsigned int i = 0; i < 5; i++) {
		EXPECT_EXACT(0, session_count(&of_quiet, quiet.pid, i));
		EXPECT_EQ(0, session_count(&of_quiet, quiet.pid, i).value);
		EXPECT_LE(PASSES, session_count(&of_busy, busy.pid, i).value);
	}
}

TEST_F(own, borrows_only_what_it_needs_and_gives_it_back)
{
	static const struct {
		const char *events;
		int borrowed;
	} cases[] = {
		{ "", 0 }, { BASE_EVENTS, 0 }, { "r11,r08", 0 }, { "r70", 1 },
		{ "{r70,r71},{r70,cycles}", 2 }, { "r70,r70:u,r70:k", 3 }, { FIRST_FIVE, 3 },
	};
	struct runner runner = runner_start(0);
	int left = dev_info().core_types[0].counters + 1 - NR_KNOWN;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct dev_session session;

		ASSERT_EQ(0, follow(&session, runner, cases[i].events));
		EXPECT_EQ(left - cases[i].borrowed, unused_counters()) {
			TH_LOG("with \"%s\"", cases[i].events);
		}
		dev_session_close(&session);
		EXPECT_EQ(left, unused_counters());
	}
}

TEST_F(own, borrowed_base_slots_lose_coverage_until_close)
{
	struct runner runner = runner_start(0);
	struct tally before[NR_KNOWN];
	struct dev_session session;

	ASSERT_EQ(0, follow(&session, runner, first.names));
	for (unsigned int i = 0; i < NR_KNOWN; i++)
		before[i] = tally_process(runner.pid, i);
	mix_and_wait(runner, PASSES);

	for (unsigned int i = 0; i < NR_KNOWN; i++) {
		struct tally counted = tally_since(before[i], tally_process(runner.pid, i));

		if (i <= INSTRUCTIONS) {
			EXPECT_BETWEEN(-4, 4, counted.run_ns - counted.counted_ns);
			EXPECT_LE(PASSES * MIX_INSTRUCTIONS, counted.value);
		} else {
			EXPECT_EQ(0, counted.counted_ns);
			EXPECT_EQ(0, counted.value);
		}
	}
	dev_session_close(&session);
	EXPECT_EXACT(MILLION, base_count_of(runner, MILLION));
}

TEST_F(own, filtered_instructions_are_borrowed_like_any_event)
{
	struct dev_session session;

	ASSERT_EQ(0, set_base_events(KNOWN_EVENTS));
	ASSERT_EQ(0, dev_session_open(&session, INVPKG_TARGET_THREAD, getpid(), first.names));
	EXPECT_EQ(1, session.request.rounds[0]);
}

TEST_F(own, two_sessions_on_a_thread_get_the_union_if_it_fits)
{
	static const struct event_set three = {
		"r70:u,r71:u,r74:u", 3, { MIX_LOADS, MIX_STORES, MIX_SIMD }
	}, overlapping = {
		"r75:u,r74:u,r7e:u", 3, { MIX_FLOATS, MIX_SIMD, MIX_DMBS }
	};
	struct runner runner = runner_start(0);
	struct dev_session a, b, c;

	ASSERT_EQ(0, follow(&a, runner, three.names));
	ASSERT_EQ(0, follow(&b, runner, overlapping.names));
	EXPECT_EQ(-EBUSY, follow(&c, runner, "r7d:u"));
	mix_and_wait(runner, PASSES);
	expect_mix(_metadata, &a, runner, &three);
	expect_mix(_metadata, &b, runner, &overlapping);

	dev_session_close(&a);
	ASSERT_EQ(0, follow(&c, runner, "r7d:u"));
	mix_and_wait(runner, PASSES);
	EXPECT_EXACT(MIX_DSBS * PASSES, session_count(&c, runner.pid, 0));
	EXPECT_BETWEEN(2 * MIX_SIMD * PASSES, 2 * MIX_SIMD * PASSES + SLACK,
		       session_count(&b, runner.pid, 1).value);
}

TEST_F(own, sessions_come_and_go_beside_a_running_one)
{
	struct runner runner = runner_start(0), other = runner_start(0);
	struct dev_session session, passing;

	ASSERT_EQ(0, follow(&session, runner, "r70:u,r74:u"));
	pin_to_cpu(1);
	runner_mix(runner, 5 * PASSES);
	do {
		ASSERT_EQ(0, follow(&passing, other, second.names));
		mix_and_wait(other, 1000);
		dev_session_close(&passing);
		ASSERT_EQ(0, follow(&passing, runner, "r71:u,r75:u"));
		dev_session_close(&passing);
	} while (!runner_done(runner));
	EXPECT_EXACT(MIX_LOADS * 5 * PASSES, session_count(&session, runner.pid, 0));
	EXPECT_EXACT(MIX_SIMD * 5 * PASSES, session_count(&session, runner.pid, 1));
}

TEST_F(own, more_events_than_counters_rotate_in_groups)
{
	const uint64_t passes = 10 * PASSES;
	struct runner runner = runner_start(0);
	struct dev_session session;
	struct tally counts[11];

	ASSERT_EQ(0, follow(&session, runner,
			    "{r70:u,r71:u},{r74:u,r75:u,r7e:u},{r72:u,r78:u},{r7d:u,r66:u,r79:u},cycles"));
	EXPECT_EQ(2, session.request.rounds[0]);
	mix_and_wait(runner, passes);

	for (unsigned int i = 0; i < ARRAY_SIZE(counts); i++)
		counts[i] = session_count(&session, runner.pid, i);
	for (unsigned int i = 0; i < 10; i++) {
		uint64_t truth = (i < 5 ? &first : &second)->per_pass[i % 5] * passes;

		ASSERT_LT(0, counts[i].counted_ns);
		EXPECT_BETWEEN(counts[i].run_ns * 3 / 10, counts[i].run_ns * 7 / 10,
			       counts[i].counted_ns);
		EXPECT_BETWEEN(truth * 95 / 100, truth * 105 / 100 + SLACK,
			       counts[i].value * counts[i].run_ns / counts[i].counted_ns);
	}
	EXPECT_EQ(counts[10].run_ns, counts[10].counted_ns);

	/* A ratio's terms share their windows, each of which may cut a pass in two. */
	EXPECT_EQ(counts[0].counted_ns, counts[1].counted_ns);
	EXPECT_EQ(counts[2].counted_ns, counts[4].counted_ns);
	EXPECT_BETWEEN(-2000, 2000, counts[0].value * MIX_STORES - counts[1].value * MIX_LOADS);
}

TEST_F(own, what_cannot_fit_is_refused_or_absent)
{
	struct runner runner = runner_start(0);
	struct dev_session session;

	dev_session_prepare(&session, INVPKG_TARGET_THREAD, runner.pid, FIRST_FIVE ",r7d:u");
	session.request.flags = INVPKG_SESSION_NO_ROTATE;
	EXPECT_EQ(-ENOSPC, dev_session_start(&session));
	EXPECT_EQ(-ENOSPC, dev_session_open(&session, INVPKG_TARGET_SELF, 0, FIRST_FIVE ",r7d:u"));

	ASSERT_EQ(0, follow(&session, runner, "r78:u,{" FIRST_FIVE ",r7d:u,r79:u},r3f"));
	mix_and_wait(runner, PASSES);
	EXPECT_EXACT(PASSES, session_count(&session, runner.pid, 0));
	EXPECT_EQ(INVPKG_ABSENT_NO_COUNTER, session.events[1].absent[0]);
	EXPECT_EQ(0, session_count(&session, runner.pid, 1).counted_ns);
	EXPECT_EQ(INVPKG_ABSENT_UNSUPPORTED, session.events[8].absent[0]);
	EXPECT_EQ(0, session_count(&session, runner.pid, 8).counted_ns);
}

TEST_F(own, spare_counters_stay_with_perf)
{
	struct runner runner = runner_start(0);
	struct dev_session session;

	dev_session_prepare(&session, INVPKG_TARGET_THREAD, runner.pid, first.names);
	session.request.spare_counters = 2;
	ASSERT_EQ(0, dev_session_start(&session));
	EXPECT_EQ(2, 7 - dev_info().core_types[0].held);
	EXPECT_EQ(2, session.request.rounds[0]);
}

TEST_F(own, perf_has_taken_the_free_counters)
{
	struct runner runner = runner_start(0);
	struct peer_hoard hoard = peer_take_counters(0);
	struct dev_session session;

	ASSERT_EQ(0, follow(&session, runner, first.names));
	mix_and_wait(runner, PASSES);
	for (unsigned int i = 0; i < first.count; i++)
		EXPECT_HONEST(first.per_pass[i] * PASSES, session_count(&session, runner.pid, i));
	/* Nor may we take a counter from under perf. */
	for (int i = 0; i < hoard.count; i++)
		EXPECT_BETWEEN(PASSES, INT64_MAX, peer_read(hoard.fd[i]));
}

MODULE_FIXTURE(portable, KNOWN_BASE " portable=1");

TEST_F(portable, conflicting_session_is_refused)
{
	static const struct event_set three = {
		"r70:u,r71:u,r74:u", 3, { MIX_LOADS, MIX_STORES, MIX_SIMD }
	};
	struct runner a = runner_start(0), b = runner_start(0);
	struct dev_session of_a, of_b;

	ASSERT_EQ(0, follow(&of_a, a, three.names));
	EXPECT_EQ(-EBUSY, follow(&of_b, b, "r75:u,r7e:u,r7d:u"));
	ASSERT_EQ(0, follow(&of_b, b, three.names));
	runner_mix(a, PASSES);
	mix_and_wait(b, PASSES);
	runner_wait(a);
	expect_mix(_metadata, &of_a, a, &three);
	expect_mix(_metadata, &of_b, b, &three);

	dev_session_close(&of_a);
	dev_session_close(&of_b);
	ASSERT_EQ(0, follow(&of_b, b, "r75:u,r7e:u,r7d:u"));
	mix_and_wait(b, PASSES);
	EXPECT_EXACT(MIX_DSBS * PASSES, session_count(&of_b, b.pid, 2));
}

TEST_HARNESS_MAIN
