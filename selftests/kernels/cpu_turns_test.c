// SPDX-License-Identifier: GPL-2.0
/*
 * The board's CPUs take turns on one host thread, and none may starve another:
 * the kernel would report a stall that looks like the module's.
 *
 * board: --kernel 6.12 --icount --big-little
 */
#include <unistd.h>

#include "kselftest_harness.h"
#include "lib/peer.h"
#include "lib/process.h"
#include "lib/spin.h"

#define MILLISECOND	1000000

/* A counter that is about to overflow keeps one of QEMU's timers close. */
TEST(a_busy_cpu_leaves_time_to_one_that_is_sampled)
{
	uint64_t *progress = shared_memory(sizeof(*progress));
	int stalled = 0, longest = 0;
	pid_t pid = fork_child();

	if (!pid) {
		pin_to_cpu(1);
		for (;;) {
			__atomic_store_n(progress, *progress + 1, __ATOMIC_RELAXED);
			usleep(50);
		}
	}
	pin_to_cpu(0);
	ASSERT_TRUE(eventually(__atomic_load_n(progress, __ATOMIC_RELAXED)));
	peer_sample(0, 400009);
	peer_sample(1, 40009);

	for (int i = 0; i < 1000; i++) {
		uint64_t before = __atomic_load_n(progress, __ATOMIC_RELAXED);

		spin(MILLISECOND);
		stalled = __atomic_load_n(progress, __ATOMIC_RELAXED) == before ? stalled + 1 : 0;
		longest = stalled > longest ? stalled : longest;
	}
	kill_child(pid);
	EXPECT_GT(10, longest);
}

TEST_HARNESS_MAIN
